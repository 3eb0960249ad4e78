"""What a loop is asked to do: the study as it was last edited, and any reason to stop short of its end."""

import asyncio
import contextlib

from halvard.api.cause import Cause
from halvard.api.study import Study
from halvard.control import status

INTERRUPTED = Cause("Interrupted", "The run was stopped, and can be carried on.")


class Mandate:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.interrupted = False
        self.refusal: Cause | None = None  # why the study cannot go on
        self.wake = asyncio.Event()  # set by whatever the loop should look at before its next tick

    def update(self, study: Study) -> None:
        if study.spec.trial != self.study.spec.trial:
            self.refusal = None
        self.study = study
        self.wake.set()

    def interrupt(self) -> None:
        self.interrupted = True
        self.wake.set()

    def refuse(self, cause: Cause) -> None:
        self.refusal = cause

    def stoppage(self) -> Cause | None:
        if self.refusal:
            return self.refusal
        if self.interrupted:
            return INTERRUPTED
        return status.SUSPENDED if self.study.spec.suspend else None


async def within(timeout: float, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()
    return event.is_set()
