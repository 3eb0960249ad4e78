"""What the operator and a worker say to each other, over HTTP.

    GET  /metrics                 the latest values, for any Prometheus server
    GET  /metrics?after=N&wait=S  an Update with the points numbered above N; waits up to S seconds for news
    POST /run                     an Assignment as JSON; 409 while another run is under way
    POST /stop?run=ID             ends that run, if it is the current one

All but the first need `Authorization: Bearer TOKEN`, and all can be repeated safely. A poll also tells the worker that
the points up to N have been judged, which lets a function that waits at a rung go on. A new assignment tells it that
the previous result is stored.

An elected operator also sends `Halvard-Term: N`, which rises with each leader. A term lower than one that the worker
has seen gets 412, so nothing that a deposed leader had sent takes effect once its successor has called.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

PORT = 8479
OLD_PYTHON = 86  # the worker's exit code where Python is too old for it
TERM_HEADER = "Halvard-Term"
TOKEN_HASH_VARIABLE = "HALVARD_TOKEN_SHA256"
TRAINING_JOULES = "training_joules"  # a metric that Halvard supplies, and no program need
ESTIMATE = "estimate"  # the source of energy that no counter gave
WATTS_A_CORE = 10  # for the estimate: a server's rated power, divided by its cores
WATTS_A_GPU = 300

Value = bool | int | float | str


@dataclass(frozen=True)
class Assignment:
    """One run of one trial. `$(name)` in `command` and `env` is left for the worker to fill in."""

    run: str
    study: str
    number: int
    params: dict[str, Value]
    inactive: list[str]  # conditional parameters that this trial lacks
    objectives: list[str]  # the first is what a function's bare number means
    directory: str  # the trial's own, kept between its runs; the worker creates it
    name: str = ""  # the Trial's
    log_directory: str | None = None  # where output.log goes, if not in `directory`
    snapshots: str | None = None  # where to keep the state at a pause, for other trials to start from
    origin: str | None = None  # the `snapshots`, its own or its parent's, that hold the state at `start`
    function: str | None = None
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    source: dict[str, Any] = field(default_factory=dict)  # `spec.trial.metrics`, as the manifest has it
    working_dir: str | None = None
    timeout: float | None = None
    fresh: bool = False  # use a process that has run no other trial
    fidelity: str | None = None
    start: int = 0  # where a command was paused; a function's start is its last checkpoint
    resource: int | float | None = None
    pauses: bool = False  # `resource` is short of a full training
    restores: bool = True  # checkpoints made for a smaller `resource` still hold
    rungs: list[int | float] = field(default_factory=list)  # a function waits for a verdict at these
    count_reports: bool = False
    grace: float | None = None  # seconds that it has to end in once it is asked to, if not the usual five
    task: dict[str, Any] = field(default_factory=dict)  # for a built-in trainer
    prints_per_step: int | None = None  # how often earlier trials printed the objective in each step
    has_gpus: bool = False  # the study asks for some, so those in sight are its own
    watts_a_core: float = WATTS_A_CORE
    watts_a_gpu: float = WATTS_A_GPU
    reports_energy: bool = False  # add TRAINING_JOULES, for this run so far, to each point with the first objective


@dataclass(frozen=True)
class Point:
    """Metrics that were reported together. A later point with the same step replaces or adds to them."""

    sequence: int  # from 1 in each run
    step: int | float | None
    metrics: dict[str, float]
    settled: bool = True  # False: a glimpse of a step that may not be over


@dataclass(frozen=True)
class Result:
    """How a run ended.

    finished: it returned or exited 0, or the worker ended it at a `resource` that it pauses at.
    stopped: the operator asked. interrupted: the worker is shutting down, which is not the trial's fault.
    """

    outcome: Literal["finished", "stopped", "interrupted", "failed"]
    reason: str = ""  # for a failure: Crashed, OOMKilled, TimedOut, NoCheckpoint or UnreadableMetrics
    message: str = ""
    output: str = ""  # the last lines, as plain text of at most 2,000 characters
    seconds: float = 0.0
    used: bool = False  # its process (for a command, its worker) had run another trial before
    prints_per_step: int | None = None
    findings: str = ""  # from a built-in trainer: JSON for what is not a number
    joules: float = 0.0
    energy_source: str = ""  # any of NVML, RAPL and estimate, joined by +; empty if no worker measured the run
    outgrew_disk: bool = False  # for DiskFull: there was room, but not for what this trial writes

    def spoils_worker(self, function: bool) -> bool:
        """A function's process is replaced after a failure. What a command left behind goes only with its worker."""
        return self.outcome == "interrupted" or (self.outcome == "failed" and self.used and not function)


@dataclass(frozen=True)
class Update:
    run: str | None  # None until the first assignment
    points: list[Point] = field(default_factory=list)
    result: Result | None = None  # sent only with the run's last point, or after it


def banner(number: int) -> str:
    """The line that comes before each run's output in a worker's log, without its line break."""
    return f"--- halvard: trial {number} ---"
