"""One study, from wherever its stored Trials leave it until it ends or is suspended.

Cancelling the loop leaves the workers running, and the next loop takes over their runs.
"""

import asyncio
import time
from functools import partial

from halvard.api.study import Study, StudyPhase, StudyStatus
from halvard.control import status, waiting
from halvard.control.chore_driver import ChoreDriver
from halvard.control.mandate import INTERRUPTED, Mandate, within
from halvard.control.ports import Archive, Launcher, Store
from halvard.control.publisher import Publisher
from halvard.control.state import State
from halvard.control.trial_driver import TrialDriver
from halvard.search.endings import Ending

TICK = 0.25  # seconds
STATUS_INTERVALS = (1, 10)  # the shortest and the longest
STATUS_SHARE = 0.01  # of the time, so that the status is written less often when the store is busy


class StudyLoop:
    def __init__(self, study: Study, store: Store, launcher: Launcher, archive: Archive) -> None:
        self._store, self._launcher, self._archive = store, launcher, archive
        self._mandate, self._publisher = Mandate(study), Publisher(store, study.status)

    def update(self, study: Study) -> None:
        """Takes an edit to the fields that may change while trials run: see `edits.is_live`."""
        self._mandate.update(study)

    def interrupt(self) -> None:
        self._mandate.interrupt()

    async def run(self) -> StudyStatus:
        mandate, store, launcher, publisher = self._mandate, self._store, self._launcher, self._publisher
        stored_trials = await store.trials()
        begun = bool(stored_trials or publisher.stored.next_trial)
        if (earlier := await waiting.for_sources(mandate, self._archive, publisher, begun)) is None:
            await publisher.declare(mandate.study.metadata.generation, *_paused(mandate.study))
            return publisher.stored
        async with asyncio.TaskGroup() as tasks:
            state = State(mandate, store, launcher, publisher, tasks)
            trials, chores = TrialDriver(mandate, state, store, launcher), ChoreDriver(mandate, state, store, launcher)
            for number, worker in (await state.recover(stored_trials, earlier)).items():
                trials.begin(number, worker, adopted=True)
            del stored_trials  # the search keeps them in less memory
            over = asyncio.Event()
            tasks.create_task(_keep_records(state, over))
            while await self._step(state, trials, chores):
                await within(TICK, mandate.wake)
            if state.adviser:
                state.adviser.dismiss()
            # The last status speaks of the spec as it is now, even if that is edited while it is written.
            study, ending = mandate.study, state.ending()
            over.set()
        await state.ledger.catch_up()
        await self._conclude(state, study, ending)
        return publisher.stored

    async def _step(self, state: State, trials: TrialDriver, chores: ChoreDriver) -> bool:
        """Starts and stops what the state calls for. False once nothing is left running or to run."""
        mandate = self._mandate
        mandate.wake.clear()
        if state.adviser and not mandate.refusal:
            mandate.refusal = state.adviser.obstacle
        if not chores.under_way and (mandate.stoppage() or not state.chores.before_trials(mandate.study.spec)):
            chores.place(None)
            await trials.start_and_stop()
            if mandate.stoppage() or not state.chore_due():
                return trials.staff()
        chores.step()
        return True

    async def _conclude(self, state: State, study: Study, ending: Ending | None) -> None:
        """A study is complete only once its result is published. An edit while it waits for that needs a new loop."""
        report = partial(self._publisher.report, study, state.search, state.revision.number, state.clock.active_seconds)
        succeeded = ending and not ending.failed
        if not succeeded or await waiting.for_publication(self._mandate, study, state, self._store, report):
            await report(status.ended(ending) if ending else _paused(study), last=True)


async def _keep_records(state: State, over: asyncio.Event) -> None:
    due = 0.0
    while not await within(TICK, over):
        await state.ledger.catch_up()
        if (began := time.monotonic()) >= due:
            await state.publish()
            shortest, longest = STATUS_INTERVALS
            due = began + min(max(shortest, (time.monotonic() - began) / STATUS_SHARE), longest)


def _paused(study: Study) -> tuple[StudyPhase, status.Facts]:
    return status.suspended() if study.spec.suspend else ("Pending", {"Ready": (False, INTERRUPTED)})
