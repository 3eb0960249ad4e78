"""Gives each idle worker a trial, and sees that run through until its result is stored."""

from halvard.control import status
from halvard.control.assignment import assign
from halvard.control.mandate import Mandate
from halvard.control.ports import Launcher, Store, Worker, WorkerLostError
from halvard.control.run import Run
from halvard.control.state import State

LINGER = 15  # seconds that an idle worker waits for a promotion


class TrialDriver:
    def __init__(self, mandate: Mandate, state: State, store: Store, launcher: Launcher) -> None:
        self._mandate, self._state, self._store, self._launcher = mandate, state, store, launcher
        self._veterans: set[str] = set()  # workers that have run a trial
        self._prints_per_step: int | None = None

    async def start_and_stop(self) -> None:
        mandate, state = self._mandate, self._state
        state.clock.inform(state.search, state.chores.searched(mandate.study))
        while not state.recall() and state.pool.idle and len(state.runs) < mandate.study.spec.parallelism:
            if not (job := await state.thinker.next_job()):
                break
            self.begin(job.trial, state.pool.take())
            state.clock.inform(state.search, state.chores.searched(mandate.study))
        if recall := state.recall():
            for run in state.runs:
                run.recall(recall, state.tasks)

    def staff(self) -> bool:
        """Asks for the workers that the next trials need. False once nothing is left running or to run."""
        state, recall = self._state, self._state.recall()
        room = 0 if recall else max(0, self._mandate.study.spec.parallelism - len(state.runs))
        if not (recall or room):
            state.thinker.prepare()
        wanted = state.search.openings(room) if room else 0
        state.pool.resize(wanted, room, LINGER if state.runs and state.search.history.phases["Paused"] else 0)
        return bool(state.runs or len(state.pool) or wanted)

    def begin(self, number: int, worker: Worker, adopted: bool = False) -> None:
        state = self._state
        run = Run(state.search, state.search.history.records[number], worker)
        state.runs.append(run)
        state.tasks.create_task(self._see_through(run, adopted))

    async def _see_through(self, run: Run, adopted: bool) -> None:
        state, trial, worker = self._state, run.trial, run.worker
        if not adopted:
            if not state.publisher.stored.next_trial or state.publisher.stored.revision != state.revision.number:
                await state.publish()  # this locks the fields that the first trial depends on, and its clock
            await state.ledger.begin(trial, worker.name)
        keep = await self._carry_out(run)
        news = status.trial_news(trial)
        await state.ledger.save(trial)  # the worker holds the result until now
        state.runs.remove(run)
        self._veterans.discard(worker.name)
        if keep:
            self._veterans.add(worker.name)
        (state.pool.offer if keep else state.pool.dismiss)(worker)
        self._mandate.wake.set()
        if news:
            await self._store.announce(news, warning=True)

    async def _carry_out(self, run: Run) -> bool:
        """Whether its worker may take another."""
        state, trial, worker = self._state, run.trial, run.worker
        entry = state.ledger.entries[trial.number]
        try:
            async with self._launcher.workspace(trial.number) as workspace:
                assignment = assign(self._mandate.study, state.search, trial, workspace, self._prints_per_step)
                assignment = state.chores.instruct(assignment, self._mandate.study, state.clock.active_seconds)
                await worker.start(assignment)
                result = await run.follow(entry)
        except WorkerLostError as loss:
            run.abandon(loss, entry, used=worker.name in self._veterans)
            return False
        run.conclude(result, entry)
        state.clock.note_run((trial.resource or 0) - trial.start, result.seconds)
        state.pool.hold_back(run.setback)
        state.thinker.note_run(result.seconds)
        self._prints_per_step = result.prints_per_step or self._prints_per_step
        return not result.spoils_worker(bool(assignment.function)) and self._launcher.reusable(worker)
