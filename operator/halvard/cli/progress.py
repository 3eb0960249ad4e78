"""What `halvard run` shows while it works: a live table on a terminal, and plain lines anywhere else."""

import heapq
import textwrap
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from halvard.api import results
from halvard.api.cause import Cause
from halvard.api.revisions import Revision
from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus, TrialCounts
from halvard.api.trial import Trial
from halvard.cli import text
from halvard.cli.tables import trial_table
from halvard.cli.terminal import Terminal
from halvard.local.store import Observer
from halvard_trial.duration import seconds

LEADERS, MOST_ROWS = 5, 20


@contextmanager
def progress(terminal: Terminal, study: Study, earlier: list[Trial], *, brief: bool = False) -> Iterator[Observer]:
    """If it is `brief`, only notes, warnings and the first failure of each kind stay behind."""
    if not (terminal.is_interactive and terminal.file.isatty()):
        yield (Brief if brief else Lines)(terminal, study, earlier)
        return
    board = Board(terminal, study, earlier)
    with Live(board, console=terminal, refresh_per_second=4, transient=brief):
        yield board
        board.most_rows = LEADERS  # the last frame stays, and the conclusion should fit below it
    terminal.say()


class Lines:
    """A line for each trial that ends, pauses or has to run again."""

    def __init__(self, terminal: Terminal, study: Study, earlier: list[Trial]) -> None:
        self._terminal, self._spec, self._status = terminal, study.spec, study.status
        self._noted = ""
        self._phases = {trial.spec.number: trial.status.phase for trial in earlier}

    def trial_changed(self, trial: Trial) -> None:
        before = self._phases.get(trial.spec.number)
        self._phases[trial.spec.number] = trial.status.phase
        if self._deserves_line(trial) and before != trial.status.phase:
            self._terminal.say(self._line(trial))

    def status_changed(self, status: StudyStatus) -> None:
        if status.task and (notes := (status.task.notes or "").strip()) != self._noted:
            self._terminal.say(notes.removeprefix(self._noted).strip())
            self._noted = notes
        self._status = status

    def spec_changed(self, spec: StudySpec) -> None:
        self._spec = spec

    def announced(self, cause: Cause, *, warning: bool) -> None:
        # A failed trial has a line already, and a failed study has the conclusion.
        if warning and cause.reason not in ("TrialFailed", "TrialRepeated") and self._status.phase != "Failed":
            self._terminal.say(f"Warning: {cause.message}", "yellow")

    def _deserves_line(self, trial: Trial) -> bool:
        if trial.status.phase == "Pending":
            return trial.status.reason not in (None, "Interrupted")
        return trial.status.phase != "Running"

    def _line(self, trial: Trial) -> str:
        status = trial.status
        start, settings = f"Trial {trial.spec.number} {status.phase.lower()}", text.pairs(trial.spec.params)
        if status.phase == "Pending":
            return f"Trial {trial.spec.number} will run again: {text.single_line(status.message or '')}"
        if status.phase == "Failed":
            return f"{start}: {status.reason}, with {settings}\n{textwrap.indent(status.message or '', '    ')}"
        if results.is_infeasible(self._spec, trial):
            start = f"Trial {trial.spec.number} is infeasible"
        values = {metric: text.result(self._spec, trial, metric) for metric in self._spec.judged_metrics}
        given = ", ".join(f"{metric} {value}" for metric, value in values.items() if value)
        return f"{start}: {given}, with {settings}" if given else f"{start}, with {settings}"


class Brief(Lines):
    """Of the trials, only the first failure of each kind."""

    def __init__(self, terminal: Terminal, study: Study, earlier: list[Trial]) -> None:
        super().__init__(terminal, study, earlier)
        self._explained: set[str | None] = set()

    def _deserves_line(self, trial: Trial) -> bool:
        if trial.status.phase != "Failed" or trial.status.reason in self._explained:
            return False
        self._explained.add(trial.status.reason)
        return True


class Board(Brief):
    """The leaders and the latest trials, below the lines."""

    def __init__(self, terminal: Terminal, study: Study, earlier: list[Trial]) -> None:
        super().__init__(terminal, study, earlier)
        self._revision = Revision.of(study.spec, earlier)
        earlier = [*filter(self._revision.holds, earlier)]
        self._started = time.monotonic() - study.status.seconds_spent(self._revision.number)
        self._running_since: dict[int, float] = {}
        self._trials = {trial.spec.number: trial for trial in earlier}
        self._unranked = deque(earlier)
        self._contenders: dict[int, Trial] = {}
        self.most_rows = MOST_ROWS

    def trial_changed(self, trial: Trial) -> None:
        if not self._revision.holds(trial):
            return
        if trial.status.phase == "Running":
            self._running_since.setdefault(trial.spec.number, time.monotonic())
        else:
            self._running_since.pop(trial.spec.number, None)
        self._trials[trial.spec.number] = trial
        self._unranked.append(trial)
        super().trial_changed(trial)

    def spec_changed(self, spec: StudySpec) -> None:
        super().spec_changed(spec)
        revision = Revision.of(spec, [*self._trials.values()]) if self._trials else self._revision
        if revision != self._revision:
            self._revision, self._started, self._trials, self._contenders = revision, time.monotonic(), {}, {}
            self._unranked.clear()

    def __rich__(self) -> RenderableType:
        trials = list(self._trials.values())  # this runs in another thread
        counts = TrialCounts(**Counter(trial.status.phase.lower() for trial in trials))
        contenders = self._rank()
        front = [trial.spec.number for trial in contenders] if len(self._spec.objectives) > 1 else []
        leaders = contenders[:LEADERS]
        room = max(0, min(self.most_rows, self._terminal.height - 6) - len(leaders))
        latest = heapq.nsmallest(room + len(leaders), trials, key=_urgency)
        others = [trial for trial in latest if trial not in leaders][:room]
        rows = [*leaders, *map(self._with_time_so_far, others)]
        table = trial_table(self._spec, rows, leaders[0].spec.number if leaders else None, front, crop=True)
        return Group(Text(), table, Text(), self._summary(counts))

    def _rank(self) -> list[Trial]:
        """The front, or else the leaders. A trial that has fallen out never comes back, so each is ranked only once."""
        while self._unranked:
            trial = self._unranked.popleft()
            self._contenders[trial.spec.number] = trial
        ranked = results.ranked(self._spec, self._contenders.values())
        kept = results.front(self._spec, ranked) or ranked[:LEADERS]
        self._contenders = {result.trial: self._contenders[result.trial] for result in kept}
        return list(self._contenders.values())

    def _with_time_so_far(self, trial: Trial) -> Trial:
        if since := self._running_since.get(trial.spec.number):
            trial = trial.model_copy(deep=True)
            trial.status.seconds += time.monotonic() - since
        return trial

    def _summary(self, counts: TrialCounts) -> Table:
        elapsed, budget = time.monotonic() - self._started, self._spec.budget
        spent = max(
            (counts.succeeded + counts.pruned + counts.failed) / budget.trials if budget.trials else 0,
            self._status.full_trainings / budget.full_trainings if budget.full_trainings else 0,
            self._status.energy.joules / budget.joules if budget.joules and self._status.energy else 0,
            elapsed / seconds(budget.duration) if budget.duration else 0,
        )
        spent = 1 if self._status.phase == "Succeeded" else min(spent, 1)
        summary = Table.grid(padding=(0, 2))
        bar = ProgressBar(total=1, completed=spent, width=16, complete_style="cyan", finished_style="green")
        summary.add_row(bar, f"{spent:4.0%}", text.duration(elapsed), text.counts(counts))
        return summary


def _urgency(trial: Trial) -> tuple[bool, int]:
    return trial.status.phase != "Running", -trial.spec.number
