"""Finds a worker for the chore that is due, on the right hardware and with no trial beside it."""

from halvard.api.cause import Cause
from halvard.api.tasks import serving_hardware
from halvard.api.tasks.architecture import Hardware
from halvard.control.chores import Chore
from halvard.control.mandate import Mandate
from halvard.control.ports import Launcher, Store, Worker, WorkerLostError
from halvard.control.state import State


class ChoreDriver:
    def __init__(self, mandate: Mandate, state: State, store: Store, launcher: Launcher) -> None:
        self._mandate, self._state, self._store, self._launcher = mandate, state, store, launcher
        self.under_way: Chore | None = None
        self._hardware: Hardware | None = None  # where workers start, if not where trials run
        self._caveat: Cause | None = None  # how that differs from what was asked for

    def step(self) -> None:
        """The other workers start during the survey, unless a measurement follows it, and go during the finish."""
        state, spec = self._state, self._mandate.study.spec
        chore, hardware = self.under_way or state.chore_due(), serving_hardware(spec)
        if not state.runs:
            self.place(hardware if chore == "measure" else None)
        if chore and not self.under_way and not state.runs and state.pool.idle:
            self.under_way = chore
            state.tasks.create_task(self._see_through(chore, state.pool.take()))
        workers = spec.parallelism if chore == "survey" and not hardware else 1
        room = 0 if state.runs else workers - bool(self.under_way)
        state.pool.resize(room, room, 0)

    def place(self, hardware: Hardware | None) -> None:
        if hardware != self._hardware:
            self._hardware, self._caveat = hardware, self._launcher.place(hardware)
            self._state.pool.keep_only(self._launcher.reusable)

    async def _see_through(self, chore: Chore, worker: Worker) -> None:
        mandate, state = self._mandate, self._state
        study, elapsed = mandate.study, state.clock.active_seconds
        if self._caveat:
            await self._store.announce(self._caveat, warning=True)
        try:
            async with self._launcher.workspace(0) as space:
                failure = await state.chores.do(chore, study, state.search, worker, space, elapsed, mandate.stoppage)
        except WorkerLostError:
            state.pool.dismiss(worker)
        else:
            mandate.refusal = mandate.refusal or failure
            if chore != "finish" and state.chores.status:
                await state.heed_survey()
            (state.pool.offer if self._launcher.reusable(worker) else state.pool.dismiss)(worker)
        state.publisher.task, self.under_way = state.chores.status, None
        mandate.wake.set()
