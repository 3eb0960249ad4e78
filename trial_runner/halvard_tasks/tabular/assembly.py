"""From the trials' results to one model, which keeps to the limits as a whole."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from halvard_tasks.contract import Facts, TaskError
from halvard_tasks.tabular import costs, scores, selection
from halvard_tasks.tabular.model import TabularModel
from halvard_tasks.tabular.pipeline import Pipeline
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.store import Result
from halvard_tasks.tabular.survey import TIMED_ROWS, Rest, Table

TRIES = 8


def limited_metrics(table: Table, pipelines: list[Pipeline], guess: Array, limits: Facts) -> Facts:
    """A trial's costs are those of one fold's pipeline, which is the least of it that can be deployed."""
    found = _gap(table, guess)
    if limits.keys() & costs.NAMES:
        sample = table.frame.iloc[np.arange(TIMED_ROWS) % len(table.frame)]
        found |= costs.measure(pipelines[0], lambda: pipelines[0].predict(sample, {}))
    return found


def _gap(table: Table, guess: Array) -> Facts:
    if table.sensitive is None:
        return {}
    return {"fairness_gap": scores.fairness_gap(table.y[table.judged], guess, table.sensitive[table.judged])}


@dataclass(frozen=True)
class Ensemble:
    model: TabularModel
    members: list[tuple[float, Result]]
    metrics: Facts  # in validation, and the costs


@dataclass(frozen=True)
class Assembly:
    table: Table
    rest: Rest
    results: list[Result]  # best first
    limits: Facts
    rounds: int

    def build(self) -> Ensemble:
        truth, guesses = self.table.y[self.table.judged], [result.guess for result in self.results]
        if not self.limits:
            return self._ensemble(selection.select(truth, guesses, self.rounds, self.table.seed), None)
        lines, least = selection.error_lines(truth, guesses), self._least()
        room = {name: most for name, most in self.limits.items() if name in costs.NAMES}
        for attempt in range(TRIES):
            # The members' costs only guide the choice. What decides is a measurement of the whole.
            folds = self._folds(room) if attempt < TRIES - 2 else 1
            rounds = self.rounds if attempt < TRIES - 2 else 1
            weights = selection.greedy(lines, bool(self.table.classes), rounds, lambda w: self._fits(w, folds, room))  # noqa: B023
            if weights is None:
                break
            ensemble = self._ensemble(weights, folds)
            if not (over := [name for name, most in self.limits.items() if ensemble.metrics[name] > most]):
                return ensemble
            for name in room.keys() & over:
                least[name] = ensemble.metrics[name]
                room[name] = self._sum(weights, folds, name) * 0.95 * self.limits[name] / ensemble.metrics[name]
        raise TaskError(self._refusal(least))

    def _least(self) -> Facts:
        return {name: min(r.metrics.get(name, math.inf) for r in self.results) for name in self.limits}

    def _sum(self, weights: Array, folds: int, name: str) -> float:
        return folds * sum(self.results[place].metrics.get(name, 0) for place in np.flatnonzero(weights))

    def _fits(self, weights: Array, folds: int, room: Facts) -> bool:
        if any(self._sum(weights, folds, name) > most for name, most in room.items()):
            return False
        most = self.limits.get("fairness_gap")
        return most is None or _gap(self.table, self._blend(weights))["fairness_gap"] <= most

    def _folds(self, room: Facts) -> int:
        """The best trial that fits at all keeps as many of its folds as fit."""
        counts = range(1 if self.table.timed else len(self.table.folds), 0, -1)
        return next((n for alone in np.eye(len(self.results)) for n in counts if self._fits(alone, n, room)), 1)

    def _blend(self, weights: Array) -> Array:
        return np.asarray(sum(weights[place] * self.results[place].guess for place in np.flatnonzero(weights)))

    def _ensemble(self, weights: Array, folds: int | None) -> Ensemble:
        members = [(float(weights[at]), self.results[at]) for at in np.argsort(-weights) if weights[at]]
        bags = [(weight, result.pipelines[:folds]) for weight, result in members]
        pipelines = [(weight / len(bag), pipeline) for weight, bag in bags for pipeline in bag]
        truth, guess = self.table.y[self.table.judged], self._blend(weights)
        power = selection.calibration(truth, guess)
        model = TabularModel(self.rest.intake, self.rest.target, self.rest.classes, pipelines, power)
        metrics = {"validation_loss": scores.loss(truth, selection.sharpened(guess, power))} | _gap(self.table, guess)
        if self.limits.keys() & costs.NAMES:
            metrics |= costs.measure(model, lambda: model.predict(self.rest.sample))
        return Ensemble(model, members, metrics)

    def _refusal(self, least: Facts) -> str:
        beyond = [name for name, most in self.limits.items() if least[name] > most]
        told = [f"{name} {least[name]:.3g}, against a limit of {self.limits[name]:g}" for name in beyond]
        why = f"the nearest had {'; '.join(told)}" if told else f"none kept to {' and '.join(self.limits)} at once"
        return f"constraints: no model keeps to the limits, so none was saved: {why}. Raise the limit or the budget."
