"""What a trial runs."""

from typing import Any

from halvard.api.base import Model


class EnvVar(Model):
    """An environment variable, as a container has."""

    name: str
    """The variable's name."""
    value: str | None = None
    """Its value, in which `$(name)` stands for a parameter."""
    value_from: dict[str, Any] | None = None
    """A Secret, ConfigMap or field to take it from. `halvard run` takes it from its own environment instead."""


class TrialTemplate(Model):
    """What each trial runs: a `command` or a `function`."""

    image: str | None = None
    """An image with Python 3.10 or later as `python3`. Needed on a cluster only."""
    command: list[str] | None = None
    """A program whose metrics are read from its output. `$(name)` stands for a parameter or the fidelity."""
    args: list[str] | None = None
    """More arguments for `command`."""
    function: str | None = None
    """`module:function`, called with a `halvard_trial.Trial`. The working directory is importable."""
    working_dir: str | None = None
    """Where it runs. The default is the image's working directory, or locally the manifest's folder."""
    env: list[EnvVar] | None = None
    """Environment variables."""
    gpus: int = 0
    """How many `nvidia.com/gpu` each trial requests."""
    resources: dict[str, Any] | None = None
    """Requests and limits, as a container has."""
    timeout: str | None = None
    """A run that lasts longer fails, such as `30m`."""
    reuse: bool | None = None
    """Whether one worker runs trial after trial. Functions do by default; commands start clean."""
    pod_template: dict[str, Any] | None = None
    """Anything else that a pod can say. The container named `trial` is the one that trains."""

    @property
    def argv(self) -> list[str]:
        return [*(self.command or []), *(self.args or [])]

    @property
    def reuses_workers(self) -> bool:
        return self.function is not None if self.reuse is None else self.reuse
