"""What `auto` stands for."""

from dataclasses import dataclass

from halvard.api.spec import StudySpec


@dataclass(frozen=True)
class Choice:
    sampler: str
    scheduler: str
    why: str | None = None


def choose(spec: StudySpec) -> Choice:
    sampler, scheduler = spec.search.sampler, spec.search.scheduler
    return Choice(
        sampler="tpe" if sampler == "auto" else sampler,
        scheduler=("asha" if spec.fidelity else "none") if scheduler == "auto" else scheduler,
    )
