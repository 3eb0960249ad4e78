"""Population based training (Jaderberg 2017): at each interval, children of the best quarter replace the worst.

Departures:
- The population moves in step. So it works at any parallelism, compares equal amounts of training, and a donor's
  checkpoint is needed for only one more interval.
- A child is a new trial, so that a trial's settings never change. The schedule is the winner's line of descent.
- The budget decides how many members and children there are. What a population leaves of it goes to another.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from halvard.api.base import Number
from halvard.api.spec import Fidelity
from halvard.api.study import Stage
from halvard.api.trial import Parent
from halvard.search.perturbation import perturbed
from halvard.search.record import Record
from halvard.search.schedulers.base import Move, Opening, Scheduler

POPULATION = 8
MOST_INTERVALS = 50  # each is a rung in every Trial, and may be a stage of the schedule
DRAWS = 64


@dataclass(frozen=True)
class Generation:
    """A population at the step where its hindmost members stand."""

    bracket: int
    step: int
    size: int  # how many train on from here
    waiting: list[Record]  # paused here, best first
    under_way: int = 0  # have set out from here, newcomers included
    births: int = 0  # newcomers that are still due
    child: Opening | None = None  # the next of them, unless they are founders

    @property
    def survivors(self) -> list[Record]:
        return self.waiting[: max(0, self.size - self.under_way - self.births)]

    @property
    def replaced(self) -> list[Record]:
        return self.waiting[max(0, self.size - self.under_way) :]


class PBT(Scheduler):
    """Everything follows from the trials, whichever of the latest changes to them were stored."""

    @staticmethod
    def ladder(fidelity: Fidelity) -> list[Number]:
        full = int(fidelity.max)
        interval = max(int(fidelity.min), math.ceil(full / MOST_INTERVALS))
        return [*range(interval, full, interval), full]

    def opening(self) -> Opening:
        generation = self._generation()
        return generation.child or Opening(self.levels[0], generation.bracket)

    def plan(self) -> Iterator[Move]:
        if self.allowance.hurrying and (leader := self._leader()):
            yield Move(leader, self.full)
        generation = self._generation()
        # Children go first: once a member has moved on, no more are born at this step.
        for trial in [*[None] * generation.births, *generation.survivors]:
            yield Move(trial, self.above(generation.step))

    def dropped(self, admitting: Callable[[], bool]) -> list[tuple[Record, str]]:
        generation = self._generation()
        why = f"It was among the worst of its population at step {generation.step}."
        return [(trial, why) for trial in generation.replaced]

    def schedule(self, trial: Record) -> list[Stage]:
        donor = self.history.records.get(trial.parent.trial) if trial.parent else None
        stage = Stage(step=trial.inherited, trial=trial.number, params=trial.params)
        return [*self.schedule(donor), stage] if donor else [stage]

    def _generation(self) -> Generation:
        bracket = next(reversed(self.history.brackets), 0)
        members = self.history.brackets.get(bracket, [])
        if (founding := self._founding(bracket, members)).births:
            return founding
        steps = [_standing(trial) for trial in members if trial.active or trial.phase == "Paused"]
        return self._at(min(steps), bracket, members) if steps else self._founding(bracket + 1, [])

    def _founding(self, bracket: int, members: list[Record]) -> Generation:
        closed = any(trial.target != self.levels[0] or trial.phase == "Pruned" for trial in members)
        size = 0 if closed else max(self._size(0, members), not self.history)
        return Generation(bracket, 0, size, [], len(members), self.places(size - len(members)))

    def _at(self, step: int, bracket: int, members: list[Record]) -> Generation:
        waiting = self._ranked(step, members)
        onward = [trial for trial in members if trial.inherited <= step < (trial.target or 0)]
        born = sum(trial.inherited == step for trial in onward)
        size = max(1, self._size(step, members))
        generation = Generation(bracket, step, size, waiting, len(onward))
        if not waiting or len(onward) > born:
            return generation
        # Counting those that are already replaced keeps the number of children the same from one birth to the next.
        arrived = min(size, sum(step == t.target and t.phase in ("Paused", "Pruned") for t in members))
        wanted = size - arrived + (_quarter(arrived) if arrived > 1 else 0)
        births = self.places(int(min(wanted, self._quota(step, members))) - born)
        child = self._child(generation) if births else None
        return replace(generation, births=births, child=child) if child else generation

    def _size(self, step: int, members: list[Record]) -> int:
        """As many as the budget can take from this step to the end, as it stood when they were all here."""
        history, budget, full = self.history, self.allowance.budget, self.allowance.full
        population = history.spec.search.population or max(POPULATION, history.spec.parallelism)
        if budget.full_trainings is None:
            return population
        since = sum(max(0, t.inherited + history.cost(t) - max(step, t.inherited)) for t in members)
        return min(population, int((budget.full_trainings * full - history.spent + since + 1e-9) / (full - step)))

    def _quota(self, step: int, members: list[Record]) -> float:
        """How many children this step may have, if `budget.trials` is to last until the end."""
        if self.allowance.budget.trials is None:
            return math.inf
        children = [trial for trial in members if trial.parent]
        due = (self.allowance.trials + len(children)) * (self.levels.index(step) + 1) / (len(self.levels) - 1)
        return math.ceil(due) - sum(trial.inherited < step for trial in children)

    def _child(self, generation: Generation) -> Opening | None:
        """None if no setting within the donors' reach is new and allowed."""
        history, donors = self.history, generation.waiting[: _quarter(len(generation.waiting))]
        rng = np.random.default_rng([history.spec.search.seed, next(reversed(history.records)) + 1])
        rows = history.table().rows
        for donor in (donors[rng.integers(len(donors))] for _ in range(DRAWS)):
            params = perturbed(donor.params, history.space, history.spec.parameters, rng)
            # The same factors in another order give the same setting, but for its last digit.
            tried = np.isclose(rows, history.space.encode(params), rtol=0, atol=1e-12, equal_nan=True).all(axis=1).any()
            if not tried and history.space.allows(params):
                parent = Parent(trial=donor.number, step=generation.step)
                return Opening(self.above(generation.step), generation.bracket, parent=parent, params=params)
        return None

    def _leader(self) -> Record | None:
        """The best of the furthest members, unless one is already on its way to the end."""
        members = self.history.brackets.get(next(reversed(self.history.brackets), 0), [])
        if any(trial.target == self.full and trial.phase != "Failed" for trial in members):
            return None
        furthest = max((_standing(trial) for trial in members if trial.phase == "Paused"), default=0)
        return next(iter(self._ranked(furthest, members)), None)

    def _ranked(self, step: int, members: list[Record]) -> list[Record]:
        paused = (trial for trial in members if trial.phase == "Paused" and trial.target == step)
        return sorted(paused, key=lambda trial: self.history.rungs[step].place(trial.number, trial.rungs[step]))


def _standing(trial: Record) -> int:
    return trial.start if trial.active else int(trial.target or 0)


def _quarter(count: int) -> int:
    return max(1, count // 4)
