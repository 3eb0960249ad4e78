"""One study, from wherever its stored Trials leave it until it ends or is suspended.

Cancelling the loop leaves the workers running, and the next loop takes over their runs.
"""

import asyncio
import contextlib
import time
from collections.abc import Collection
from functools import partial

from halvard.api.base import Params
from halvard.api.cause import Cause
from halvard.api.revisions import Revision
from halvard.api.study import Study, StudyPhase, StudyStatus
from halvard.api.tasks import serving_hardware
from halvard.api.tasks.architecture import Hardware
from halvard.api.trial import Trial
from halvard.control import past, publication, recovery, status, succession
from halvard.control.assignment import assign
from halvard.control.chores import Chore, Chores
from halvard.control.clock import Clock
from halvard.control.ledger import Ledger, write_all
from halvard.control.pool import Pool
from halvard.control.ports import Archive, CannotPublishError, Launcher, NoSourceError, Store, Worker, WorkerLostError
from halvard.control.publisher import Publisher
from halvard.control.run import Run
from halvard.control.thinker import Thinker
from halvard.control.threads import in_thread
from halvard.language.adviser import Adviser
from halvard.search import Search
from halvard.search.endings import Ending

TICK = 0.25  # seconds
STATUS_INTERVALS = (1, 10)  # the shortest and the longest
STATUS_SHARE = 0.01  # of the time, so that the status is written less often when the store is busy
SOURCE_INTERVAL = 3  # between looks at a study that this one waits for
PUBLISH_INTERVAL = 10  # between tries at a ConfigMap that was refused
LINGER = 15  # how long an idle worker waits for a promotion
INTERRUPTED = Cause("Interrupted", "The run was stopped, and can be carried on.")


class StudyLoop:
    def __init__(self, study: Study, store: Store, launcher: Launcher, archive: Archive) -> None:
        self._study, self._store, self._launcher, self._archive = study, store, launcher, archive
        self._publisher = Publisher(store, study.status)
        self._runs: list[Run] = []
        self._chore: Chore | None = None  # the one that is under way
        self._hardware: Hardware | None = None  # where workers start, if not where trials run
        self._caveat: Cause | None = None  # how that differs from what was asked for
        self._veterans: set[str] = set()  # workers that have run a trial
        self._wake = asyncio.Event()
        self._interrupted = False
        self._refusal: Cause | None = None  # why no worker can start
        self._prints_per_step: int | None = None
        self._adviser: Adviser | None = None

    def update(self, study: Study) -> None:
        """Takes an edit to the fields that may change while trials run: see `edits.is_live`."""
        if study.spec.trial != self._study.spec.trial:
            self._refusal = None
        self._study = study
        self._wake.set()

    def interrupt(self) -> None:
        self._interrupted = True
        self._wake.set()

    async def run(self) -> StudyStatus:
        trials = await self._store.trials()
        if (earlier := await self._await_past(begun=bool(trials or self._publisher.stored.next_trial))) is None:
            await self._publisher.declare(self._study.metadata.generation, *self._paused(self._study))
            return self._publisher.stored
        async with asyncio.TaskGroup() as self._tasks:
            self._pool = Pool(self._launcher, self._tasks, self._wake.set, self._refuse)
            await self._recover(trials, earlier)
            del trials  # the search keeps them in less memory
            over = asyncio.Event()
            self._tasks.create_task(self._keep_records(over))
            while await self._step():
                await _within(TICK, self._wake)
            if self._adviser:
                self._adviser.dismiss()
            # The last status speaks of the spec as it is now, even if that is edited while it is written.
            study, ending = self._study, self._ending()
            over.set()
        await self._ledger.catch_up()
        await self._conclude(study, ending)
        return self._publisher.stored

    async def _conclude(self, study: Study, ending: Ending | None) -> None:
        """A study is complete only once its result is published. An edit while it waits for that needs a new loop."""
        search, revision = self._search, self._revision.number
        report = partial(self._publisher.report, study, search, revision, self._clock.active_seconds)
        while ending and not ending.failed and study.spec.publish and search.best:
            self._wake.clear()
            try:
                await self._store.publish(study.spec.publish.config_map, publication.data(search.best, revision))
                break
            except CannotPublishError as error:
                await report(status.waiting(error.cause, "Running"))
            if self._study is not study or self._interrupted:
                return
            await _within(PUBLISH_INTERVAL, self._wake)
        await report(status.ended(ending) if ending else self._paused(study), last=True)

    async def _await_past(self, begun: bool) -> list[list[Params]] | None:
        """The settings of each warm start's source. None if the study is stopped while it waits for one."""
        sources = self._study.spec.warm_start or []
        found: list[list[Params]] = []
        while len(found) < len(sources):
            self._wake.clear()
            try:
                found.append(await past.settings(self._study.spec, sources[len(found)], self._archive, begun=begun))
            except NoSourceError as error:
                if self._interrupted or self._study.spec.suspend:
                    return None
                await self._publisher.declare(self._study.metadata.generation, *status.waiting(error.cause))
                await _within(SOURCE_INTERVAL, self._wake)
        return found

    @staticmethod
    def _paused(study: Study) -> tuple[StudyPhase, status.Facts]:
        return status.suspended() if study.spec.suspend else ("Pending", {"Ready": (False, INTERRUPTED)})

    async def _recover(self, trials: list[Trial], earlier: list[list[Params]]) -> None:
        spec, stored = self._study.spec, self._publisher.stored
        self._revision = revision = Revision.of(spec, trials)
        await write_all(self._store.update_trial, succession.end_obsolete(spec, revision, trials))
        current = [*filter(revision.holds, trials)]
        # Until it has a trial, an edit may be what mends it, and so gives it back the time that it waited.
        mended = not current and stored.observed_generation != self._study.metadata.generation
        self._clock = Clock(0 if mended else stored.seconds_spent(revision.number))
        self._chores = Chores(revision, stored.task)
        self._publisher.task = self._chores.status
        earlier_trials = len(trials) - len(current)
        # After an edit is undone there may be trials but no survey, and only that can say what they searched.
        self._unsurveyed, current = (current, []) if spec.task and not self._chores.status else ([], current)
        workers = await self._launcher.existing()
        adopted = await recovery.adopt(workers, current)
        next_trial = max([stored.next_trial, *(trial.spec.number + 1 for trial in trials)])

        self._known = [*await in_thread(partial(succession.legacy, spec, revision, trials)), *earlier]
        self._new_search = partial(Search, next_trial=next_trial, earlier=earlier_trials)
        await self._build(current, adopted)
        for number, worker in adopted.items():
            self._begin(number, worker, adopted=True)
        for worker in workers:
            if worker not in adopted.values():
                self._pool.dismiss(worker)

    async def _build(self, trials: list[Trial], adopted: Collection[int] = ()) -> None:
        # Each screened design goes in as a source of its own, so that all are proposed, and none must train in full.
        screened = self._chores.status.screened_settings if self._chores.status else []
        spec, known = self._chores.searched(self._study), [*self._known, *([design] for design in screened)]
        search = await in_thread(partial(self._new_search, spec, trials, past=known))
        for number in search.history.phases["Running"].keys() - adopted:
            search.repeat(number, Cause("WorkerGone", "Its worker was gone when the study was taken up again."))
        if spec.search.sampler == "llm":
            self._adviser = Adviser(search, self._tasks, self._wake.set, self._store.announce)
        self._search, self._thinker = search, Thinker(search, self._tasks, self._adviser)
        self._ledger = Ledger(self._study.metadata, self._revision, search.history, self._store, trials)

    async def _step(self) -> bool:
        """Starts and stops what the state calls for. False once nothing is left running or to run."""
        self._wake.clear()
        if self._adviser and not self._refusal:
            self._refusal = self._adviser.obstacle
        if self._chore or (not self._stoppage() and self._chores.before_trials(self._study.spec)):
            return self._step_with_chore()
        self._place(None)
        search, pool = self._search, self._pool
        self._clock.inform(search, self._chores.searched(self._study))
        while not self._recall() and pool.idle and len(self._runs) < self._study.spec.parallelism:
            if not (job := await self._thinker.next_job()):
                break
            self._begin(job.trial, pool.take())
            self._clock.inform(search, self._chores.searched(self._study))
        if recall := self._recall():
            for run in self._runs:
                run.recall(recall, self._tasks)
        if not self._stoppage() and self._chores.due(self._study, search):
            return self._step_with_chore()
        room = 0 if recall else max(0, self._study.spec.parallelism - len(self._runs))
        if not (recall or room):
            self._thinker.prepare()
        wanted = search.openings(room) if room else 0
        pool.resize(wanted, room, LINGER if self._runs and search.history.phases["Paused"] else 0)
        return bool(self._runs or len(pool) or wanted)

    def _step_with_chore(self) -> bool:
        """The other workers start during the survey, unless a measurement follows it, and go during the finish."""
        chore, hardware = self._chore or self._chores.due(self._study, self._search), serving_hardware(self._study.spec)
        if not self._runs:
            self._place(hardware if chore == "measure" else None)
        if not self._chore and not self._runs and self._pool.idle:
            self._chore = chore
            self._tasks.create_task(self._do_chore(self._pool.take()))
        workers = self._study.spec.parallelism if chore == "survey" and not hardware else 1
        room = 0 if self._runs else workers - bool(self._chore)
        self._pool.resize(room, room, 0)
        return True

    def _place(self, hardware: Hardware | None) -> None:
        if hardware != self._hardware:
            self._hardware, self._caveat = hardware, self._launcher.place(hardware)
            self._pool.keep_only(self._launcher.reusable)

    async def _do_chore(self, worker: Worker) -> None:
        assert self._chore
        study, elapsed = self._study, self._clock.active_seconds
        if self._caveat:
            await self._store.announce(self._caveat, warning=True)
        try:
            async with self._launcher.workspace(0) as workspace:
                failure = await self._chores.do(
                    self._chore, study, self._search, worker, workspace, elapsed, self._stoppage
                )
        except WorkerLostError:
            self._pool.dismiss(worker)
        else:
            self._refusal = self._refusal or failure
            if self._chore != "finish" and self._chores.status and not self._search.history.started:
                await self._build(self._unsurveyed)
            if self._chore != "finish" and self._chores.status:
                self._publisher.task = self._chores.status
                await self._publish_progress()  # so that a study with trials is never surveyed or measured again
            (self._pool.offer if self._launcher.reusable(worker) else self._pool.dismiss)(worker)
        self._publisher.task, self._chore = self._chores.status, None
        self._wake.set()

    def _refuse(self, cause: Cause) -> None:
        self._refusal = cause

    def _recall(self) -> Cause | None:
        """Why running trials must stop now."""
        return self._stoppage() or self._search.halted

    def _stoppage(self) -> Cause | None:
        if self._refusal:
            return self._refusal
        if self._interrupted:
            return INTERRUPTED
        return status.SUSPENDED if self._study.spec.suspend else None

    def _ending(self) -> Ending | None:
        if self._refusal:
            return Ending(self._refusal.reason, self._refusal.message, failed=True)
        return None if self._chores.due(self._study, self._search) else self._search.ending

    def _begin(self, number: int, worker: Worker, adopted: bool = False) -> None:
        run = Run(self._search, self._search.history.records[number], worker)
        self._runs.append(run)
        self._tasks.create_task(self._see_through(run, adopted))

    async def _see_through(self, run: Run, adopted: bool) -> None:
        trial, worker, keep = run.trial, run.worker, False
        if not adopted:
            if not self._publisher.stored.next_trial or self._publisher.stored.revision != self._revision.number:
                await self._publish_progress()  # this locks the fields that the first trial depends on, and its clock
            await self._ledger.begin(trial, worker.name)
        entry = self._ledger.entries[trial.number]
        try:
            async with self._launcher.workspace(trial.number) as workspace:
                assignment = assign(self._study, self._search, trial, workspace, self._prints_per_step)
                assignment = self._chores.instruct(assignment, self._study, self._clock.active_seconds)
                await worker.start(assignment)
                result = await run.follow(entry)
        except WorkerLostError as loss:
            run.abandon(loss, entry, used=worker.name in self._veterans)
        else:
            run.conclude(result, entry)
            self._clock.note_run((trial.resource or 0) - trial.start, result.seconds)
            self._pool.hold_back(run.setback)
            self._thinker.note_run(result.seconds)
            self._prints_per_step = result.prints_per_step or self._prints_per_step
            # A function's process is replaced after a failure. What a command left behind goes only with its worker.
            soiled = result.outcome == "failed" and result.used and not assignment.function
            keep = result.outcome != "interrupted" and not soiled and self._launcher.reusable(worker)
        news = status.trial_news(trial)
        await self._ledger.save(trial)  # the worker holds the result until now
        self._runs.remove(run)
        self._veterans.discard(worker.name)
        if keep:
            self._veterans.add(worker.name)
        (self._pool.offer if keep else self._pool.dismiss)(worker)
        self._wake.set()
        if news:
            await self._store.announce(news, warning=True)

    async def _keep_records(self, over: asyncio.Event) -> None:
        due = 0.0
        while not await _within(TICK, over):
            await self._ledger.catch_up()
            if (began := time.monotonic()) >= due:
                await self._publish_progress()
                shortest, longest = STATUS_INTERVALS
                due = began + min(max(shortest, (time.monotonic() - began) / STATUS_SHARE), longest)

    async def _publish_progress(self) -> None:
        # Its pods are on their way out, and "Running" would be a step back for a study that had ended before.
        if self._publisher.stored.phase not in ("Succeeded", "Failed") or not self._ending():
            held = sum(bool(run.worker.held) and run.trial.phase == "Running" for run in self._runs)
            state = status.going(self._search, self._pool.obstacle(), held)
            seconds = self._clock.active_seconds
            await self._publisher.report(self._study, self._search, self._revision.number, seconds, state, held)


async def _within(timeout: float, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await event.wait()
    return event.is_set()
