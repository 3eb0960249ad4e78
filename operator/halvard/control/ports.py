"""What the study loop needs from the place where it runs."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from halvard.api.cause import Cause
from halvard.api.knowledge import WarmStart
from halvard.api.study import Study, StudyStatus
from halvard.api.tasks.architecture import Hardware
from halvard.api.trial import Trial
from halvard_trial.protocol import Assignment, Update


class PortError(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause.message)
        self.cause = cause


class WorkerLostError(PortError):
    """The worker is gone. Its trial runs again, unless the trial itself is to blame."""

    def __init__(self, cause: Cause, *, blame_trial: bool = False) -> None:
        super().__init__(cause)
        self.blame_trial = blame_trial


class CannotRunError(PortError):
    """No worker can ever start with this spec, so the study fails until it is edited."""


class NoSourceError(PortError):
    """An earlier study cannot be started from, at least for now."""


class CannotPublishError(PortError):
    """The best settings cannot be written where the study wants them, at least for now."""


class Archive(Protocol):
    """Holds the studies that a warm start may name. Each call may raise NoSourceError."""

    async def study(self, source: WarmStart, *, ended: bool) -> Study:
        """With `ended`, one that is still to end will not do."""

    def trials(self, source: WarmStart, study: Study) -> AsyncIterator[Trial]: ...


class Store(Protocol):
    """Holds a study's state. A call returns once its change would survive a crash."""

    async def trials(self) -> list[Trial]: ...

    async def create_trial(self, trial: Trial) -> None: ...

    async def update_trial(self, trial: Trial) -> None: ...

    async def update_status(self, status: StudyStatus) -> None: ...

    async def publish(self, name: str, data: dict[str, str]) -> None:
        """Makes this the whole content of the study's ConfigMap. May raise CannotPublishError."""

    async def announce(self, cause: Cause, *, warning: bool = False) -> None:
        """Tells the user of something that has happened. This may be lost."""


class Worker(Protocol):
    """Runs one trial at a time. Each call but `close` may raise WorkerLostError."""

    name: str

    @property
    def held(self) -> Cause | None:
        """What keeps the run that it was given from starting, such as a queue."""

    async def start(self, assignment: Assignment) -> None:
        """A worker that holds this run already carries on with it."""

    async def poll(self, after: int, wait: float) -> Update: ...

    async def stop(self, run: str) -> None: ...

    async def close(self) -> None:
        """Ends the worker and whatever it runs, and returns once they are gone."""


@dataclass(frozen=True)
class Workspace:
    directory: str
    working_dir: str | None = None


class Launcher(Protocol):
    """Provides workers for the study as its spec now stands."""

    async def existing(self) -> list[Worker]:
        """The workers that an earlier loop left running."""

    async def launch(self) -> Worker:
        """Waits, however long it takes, for a new worker. May raise CannotRunError. Cancelling it leaves nothing."""

    def place(self, hardware: Hardware | None) -> Cause | None:
        """From now on workers start on this, or with None where trials run. Gives how it falls short, if it does."""

    def reusable(self, worker: Worker) -> bool:
        """Whether a worker that has run a trial may run another."""

    def obstacle(self) -> Cause | None:
        """What keeps a launch waiting."""

    def workspace(self, number: int) -> AbstractAsyncContextManager[Workspace]:
        """Where one run of this trial works."""
