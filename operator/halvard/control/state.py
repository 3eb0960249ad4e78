"""Where a study stands. It is rebuilt from the stored Trials, and written back as the Study's status."""

import asyncio
from collections.abc import Collection
from functools import partial

from halvard.api.base import Params
from halvard.api.cause import Cause
from halvard.api.revisions import Revision
from halvard.api.trial import Trial
from halvard.control import recovery, status, succession
from halvard.control.chores import Chore, Chores
from halvard.control.clock import Clock
from halvard.control.ledger import Ledger, write_all
from halvard.control.mandate import Mandate
from halvard.control.pool import Pool
from halvard.control.ports import Launcher, Store, Worker
from halvard.control.publisher import Publisher
from halvard.control.run import Run
from halvard.control.thinker import Thinker
from halvard.control.threads import in_thread
from halvard.language.adviser import Adviser
from halvard.search import Search
from halvard.search.endings import Ending


class State:
    """Usable once it has recovered. A chore may replace its search, thinker and ledger until there is a trial."""

    def __init__(
        self, mandate: Mandate, store: Store, launcher: Launcher, publisher: Publisher, tasks: asyncio.TaskGroup
    ) -> None:
        self._mandate, self._store, self._launcher = mandate, store, launcher
        self.publisher, self.tasks = publisher, tasks
        self.pool = Pool(launcher, tasks, mandate.wake.set, mandate.refuse)
        self.runs: list[Run] = []
        self.adviser: Adviser | None = None

    async def recover(self, trials: list[Trial], earlier: list[list[Params]]) -> dict[int, Worker]:
        """Gives the workers that still hold a trial's run, by its number, and dismisses the others."""
        spec, stored = self._mandate.study.spec, self.publisher.stored
        self.revision = revision = Revision.of(spec, trials)
        await write_all(self._store.update_trial, succession.end_obsolete(spec, revision, trials))
        current = [*filter(revision.holds, trials)]
        # Until it has a trial, an edit may be what mends it, and so gives it back the time that it waited.
        mended = not current and stored.observed_generation != self._mandate.study.metadata.generation
        self.clock = Clock(0 if mended else stored.seconds_spent(revision.number))
        self.chores = Chores(revision, stored.task)
        self.publisher.task = self.chores.status
        earlier_trials = len(trials) - len(current)
        # After an edit is undone there may be trials but no survey, and only that can say what they searched.
        self._unsurveyed, current = (current, []) if spec.task and not self.chores.status else ([], current)
        workers = await self._launcher.existing()
        adopted = await recovery.adopt(workers, current)
        next_trial = max([stored.next_trial, *(trial.spec.number + 1 for trial in trials)])

        self._known = [*await in_thread(partial(succession.legacy, spec, revision, trials)), *earlier]
        self._new_search = partial(Search, next_trial=next_trial, earlier=earlier_trials)
        await self._build(current, adopted)
        for worker in workers:
            if worker not in adopted.values():
                self.pool.dismiss(worker)
        return adopted

    async def heed_survey(self) -> None:
        """Takes in what a survey or a measurement has found."""
        if not self.search.history.started:
            await self._build(self._unsurveyed)
        self.publisher.task = self.chores.status
        await self.publish()  # so that a study with trials is never surveyed or measured again

    def chore_due(self) -> Chore | None:
        return self.chores.due(self._mandate.study, self.search)

    def recall(self) -> Cause | None:
        """Why running trials must stop now."""
        return self._mandate.stoppage() or self.search.halted

    def ending(self) -> Ending | None:
        if refusal := self._mandate.refusal:
            return Ending(refusal.reason, refusal.message, failed=True)
        return None if self.chore_due() else self.search.ending

    async def publish(self) -> None:
        # Its pods are on their way out, and "Running" would be a step back for a study that had ended before.
        if self.publisher.stored.phase not in ("Succeeded", "Failed") or not self.ending():
            held = sum(bool(run.worker.held) and run.trial.phase == "Running" for run in self.runs)
            going, seconds = status.going(self.search, self.pool.obstacle(), held), self.clock.active_seconds
            await self.publisher.report(self._mandate.study, self.search, self.revision.number, seconds, going, held)

    async def _build(self, trials: list[Trial], adopted: Collection[int] = ()) -> None:
        # Each screened design goes in as a source of its own, so that all are proposed, and none must train in full.
        screened = self.chores.status.screened_settings if self.chores.status else []
        spec, known = self.chores.searched(self._mandate.study), [*self._known, *([design] for design in screened)]
        search = await in_thread(partial(self._new_search, spec, trials, past=known))
        for number in search.history.phases["Running"].keys() - adopted:
            search.repeat(number, Cause("WorkerGone", "Its worker was gone when the study was taken up again."))
        if spec.search.sampler == "llm":
            self.adviser = Adviser(search, self.tasks, self._mandate.wake.set, self._store.announce)
        self.search, self.thinker = search, Thinker(search, self.tasks, self.adviser)
        self.ledger = Ledger(self._mandate.study.metadata, self.revision, search.history, self._store, trials)
