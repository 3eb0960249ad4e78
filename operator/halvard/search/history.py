"""All the trials of a study, indexed so that no decision has to go through them all."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import get_args

import numpy as np

from halvard.api.base import Number, Params, in_bulk
from halvard.api.energy import joined
from halvard.api.fit import fit_test
from halvard.api.spec import StudySpec
from halvard.api.trial import Phase, Trial
from halvard.search.goals import Goals, Metrics
from halvard.search.ranking import ParetoRanking, Ranking
from halvard.search.record import Record
from halvard.search.space import Space, fingerprint
from halvard.search.table import Table


class History:
    def __init__(
        self,
        spec: StudySpec,
        levels: list[Number],
        ranking: Callable[[Goals, Ranking], Ranking] = lambda goals, _: Ranking(goals),
    ) -> None:
        """`ranking` makes a rung's order, given the goals and the finished trials."""
        self.spec = spec
        self.space, self.goals = Space(spec.parameters, spec.forbidden or []), Goals(spec)
        self.levels, self.fidelity, self.promotion = levels, spec.fidelity, spec.promotion
        self.records: dict[int, Record] = {}
        self.phases: dict[Phase, dict[int, Record]] = {phase: {} for phase in get_args(Phase)}
        self.brackets: dict[int, list[Record]] = defaultdict(list)
        self.finished = Ranking(self.goals)  # those that succeeded within the limits
        self.rungs: dict[Number, Ranking] = defaultdict(lambda: ranking(self.goals, self.finished))
        self.waiting: dict[Number, Ranking] = defaultdict(lambda: Ranking(self.goals))  # the paused part of each rung
        self.spent: float = 0
        self.joules: float = 0
        self.energy_source: str | None = None
        self.aside: Counter[Phase] = Counter()  # trials that no longer fit, of which only the cost is kept
        self.earlier = 0  # trials of earlier revisions
        self.changed: set[int] = set()
        self._tried: set[Hashable] = set()
        self._table = Table.empty(len(self.space), max(1, len(levels)), len(spec.objectives), len(self.goals.limits))
        self._lines: dict[int, int] = {}
        self._stale: set[int] = set()

    def __len__(self) -> int:
        return len(self.records)

    @property
    def started(self) -> int:
        """The trials that count against the budget."""
        return len(self) + self.aside.total()

    @in_bulk()
    def restore(self, trials: Iterable[Trial], earlier: int) -> int:
        """Takes in stored trials, and returns the number after the last."""
        self.earlier, fits, number = earlier, fit_test(self.spec), -1
        for trial in sorted(trials, key=lambda trial: trial.spec.number):
            record, number = Record.of(trial, self.space.fit(trial.spec.params)), trial.spec.number
            if fits(trial):
                self.add(record)
            else:
                self.aside[record.phase] += 1
                self._count_energy(record.joules, record.energy_source)
                self.spent += self.cost(record)
        self.changed.clear()
        return number + 1

    def tried(self, params: Params) -> bool:
        return fingerprint(params) in self._tried

    def active(self) -> list[Record]:
        return [*self.phases["Pending"].values(), *self.phases["Running"].values()]

    def paused(self, level: Number, places: int) -> Iterator[Record]:
        """The trials that wait at this rung and are within its best `places`, best first."""
        rung, waiting = self.rungs[level], self.waiting[level]
        if isinstance(rung, ParetoRanking) and waiting:
            numbers: Iterable[int] = filter(waiting.numbers.__contains__, islice(rung, places))
        else:
            numbers = takewhile(lambda number: rung.place(number, self.records[number].rungs[level]) < places, waiting)
        return (self.records[number] for number in numbers)

    def table(self) -> Table:
        if len(self._table) < len(self):
            self._table = self._table.padded(len(self))
        for number in sorted(self._stale):
            if number not in self._lines:
                self._table.rows[len(self._lines)] = self.space.encode(self.records[number].params)
            self._tabulate(self.records[number], self._lines.setdefault(number, len(self._lines)))
        self._stale.clear()
        return self._table[: len(self)]

    def noise(self) -> float | None:
        """The standard error of the best trial's mean over the instances.

        It allows for folds that share their training data (Makarova 2022), so it is too high for independent seeds.
        """
        best = next((self.records[number] for number in self.finished), None)
        if best is None or (count := len(best.instances)) < 2:
            return None
        return math.sqrt((1 / count + 1 / (count - 1)) * np.var([*map(self.goals.loss, best.instances)]))

    def cost(self, trial: Record) -> float:
        """The resource that a trial has used. A rerun is the machine's fault, and is not charged."""
        if self.spec.instances:
            return max(1, len(trial.instances) + (trial.phase == "Failed"))
        if self.fidelity is None or trial.target is None:
            return 1
        if self.promotion == "restart":
            return sum(level for level in trial.rungs if level < trial.target) + trial.target
        least = min(trial.inherited + self.fidelity.min, trial.target)
        return max(trial.resource or 0, least) - trial.inherited

    def add(self, trial: Record) -> None:
        self.records[trial.number] = trial
        self._count_energy(trial.joules, trial.energy_source)
        self._tried.add(fingerprint(trial.params))
        if trial.bracket is not None:
            self.brackets[trial.bracket].append(trial)
        self._index(trial)

    def charge_energy(self, trial: Record, joules: float, source: str) -> None:
        """Says what a run has used, before it is ended."""
        trial.joules, trial.energy_source = trial.joules + joules, joined([trial.energy_source, source])
        self._count_energy(joules, source)
        self.changed.add(trial.number)

    @contextmanager
    def editing(self, trial: Record) -> Iterator[None]:
        """Every other change to a record happens inside this, which keeps the indexes true."""
        del self.phases[trial.phase][trial.number]
        self.spent -= self.cost(trial)
        for ranking, metrics in self._places(trial):
            ranking.remove(trial.number, metrics)
        try:
            yield
        finally:
            self._index(trial)

    def _count_energy(self, joules: float, source: str | None) -> None:
        self.joules += joules
        if source != self.energy_source:
            self.energy_source = joined([self.energy_source, source])

    def _index(self, trial: Record) -> None:
        self.phases[trial.phase][trial.number] = trial
        self.spent += self.cost(trial)
        self.changed.add(trial.number)
        self._stale.add(trial.number)
        for ranking, metrics in self._places(trial):
            ranking.add(trial.number, metrics)

    def _places(self, trial: Record) -> Iterator[tuple[Ranking, Metrics]]:
        for level, metrics in trial.rungs.items():
            yield self.rungs[level], metrics
            if trial.phase == "Paused" and level == trial.target:
                yield self.waiting[level], metrics
        if trial.phase == "Succeeded" and not self.goals.violation(trial.metrics):
            yield self.finished, trial.metrics

    def _tabulate(self, trial: Record, line: int) -> None:
        table, results = self._table, [trial.rungs.get(level, {}) for level in self.levels[:-1]]
        results.append(trial.metrics if trial.phase == "Succeeded" else {})
        table.losses[line] = [self.goals.losses(metrics) for metrics in results]
        table.excesses[line] = self.goals.excesses(trial.metrics or next(reversed(trial.rungs.values()), {}))
        table.paces[line] = trial.seconds / self.cost(trial) if trial.seconds and not trial.active else np.nan
        sure = trial.target if trial.floor is None else max(trial.floor, (trial.resource or 0) + 1)
        table.targets[line] = bisect_left(self.levels[:-1], sure or 0)
        table.failed[line], table.active[line] = trial.phase == "Failed", trial.active
