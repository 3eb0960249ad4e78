"""All the trials of a study, indexed so that no decision has to go through them all."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import get_args

import numpy as np

from halvard.api.base import Number, Params
from halvard.api.spec import StudySpec
from halvard.api.trial import Phase
from halvard.search.record import Metrics, Record
from halvard.search.space import Space, fingerprint
from halvard.search.table import Table

Ranking = list[tuple[float, int]]  # loss and trial number, best first


class History:
    def __init__(self, spec: StudySpec, levels: list[Number]) -> None:
        self.space, self.levels, self.objective = Space(spec.parameters), levels, spec.objectives[0]
        self.fidelity, self.promotion = spec.fidelity, spec.promotion
        self.records: dict[int, Record] = {}
        self.phases: dict[Phase, dict[int, Record]] = {phase: {} for phase in get_args(Phase)}
        self.brackets: dict[int, list[Record]] = defaultdict(list)
        self.rungs: dict[Number, Ranking] = defaultdict(list)
        self.waiting: dict[Number, Ranking] = defaultdict(list)  # the paused part of each rung
        self.finished: Ranking = []
        self.spent: float = 0
        self.changed: set[int] = set()
        self._tried: set[Hashable] = set()
        self._table = Table.empty(len(self.space), max(1, len(levels)))
        self._lines: dict[int, int] = {}
        self._stale: set[int] = set()

    def __len__(self) -> int:
        return len(self.records)

    def loss(self, metrics: Metrics) -> float:
        """The search always minimises."""
        return self.signed(metrics[self.objective.metric])

    def signed(self, value: float) -> float:
        return value if self.objective.direction == "minimize" else -value

    def tried(self, params: Params) -> bool:
        return fingerprint(params) in self._tried

    def active(self) -> list[Record]:
        return [*self.phases["Pending"].values(), *self.phases["Running"].values()]

    def table(self) -> Table:
        if len(self._table) < len(self):
            self._table = self._table.resized(2 * len(self))
        table = self._table
        for number in sorted(self._stale):
            trial = self.records[number]
            if number not in self._lines:
                table.rows[len(self._lines)] = self.space.encode(trial.params)
            line = self._lines.setdefault(number, len(self._lines))
            results = [trial.rungs.get(level) for level in self.levels[:-1]]
            results.append(trial.metrics if trial.phase == "Succeeded" else None)
            table.losses[line] = [self.loss(metrics) if metrics else np.nan for metrics in results]
            table.failed[line], table.active[line] = trial.phase == "Failed", trial.active
        self._stale.clear()
        return table.resized(len(self))

    def cost(self, trial: Record) -> float:
        """The resource that a trial has used. A rerun is the machine's fault, and is not charged."""
        if self.fidelity is None or trial.target is None:
            return 1
        if self.promotion == "restart":
            return sum(level for level in trial.rungs if level < trial.target) + trial.target
        return max(trial.resource or 0, self.fidelity.min)

    def add(self, trial: Record) -> None:
        self.records[trial.number] = trial
        self._tried.add(fingerprint(trial.params))
        if trial.bracket is not None:
            self.brackets[trial.bracket].append(trial)
        self._index(trial)

    @contextmanager
    def editing(self, trial: Record) -> Iterator[None]:
        """Every change to a record happens inside this, which keeps the indexes true."""
        del self.phases[trial.phase][trial.number]
        self.spent -= self.cost(trial)
        for ranking, loss in self._places(trial):
            del ranking[bisect_left(ranking, (loss, trial.number))]
        try:
            yield
        finally:
            self._index(trial)

    def _index(self, trial: Record) -> None:
        self.phases[trial.phase][trial.number] = trial
        self.spent += self.cost(trial)
        self.changed.add(trial.number)
        self._stale.add(trial.number)
        for ranking, loss in self._places(trial):
            insort(ranking, (loss, trial.number))

    def _places(self, trial: Record) -> Iterator[tuple[Ranking, float]]:
        for level, metrics in trial.rungs.items():
            yield self.rungs[level], self.loss(metrics)
            if trial.phase == "Paused" and level == trial.target:
                yield self.waiting[level], self.loss(metrics)
        if trial.phase == "Succeeded":
            yield self.finished, self.loss(trial.metrics)
