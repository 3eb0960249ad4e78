"""What the search asks its caller to run."""

from dataclasses import dataclass

from halvard.api.base import Number, Params


@dataclass(frozen=True)
class Job:
    """One run: train with `params` from step `start` to `resource`, which is None in a study with no fidelity."""

    trial: int
    params: Params
    start: int
    resource: Number | None
    instance: int | None = None  # the place among the study's instances of the one that `params` names
    parent: int | None = None  # the trial whose checkpoint at `start` it begins from, if not its own
