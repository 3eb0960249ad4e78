"""How to search a table with the means at hand. Where the knowledge does not reach, the defaults stand."""

from __future__ import annotations

import math

from halvard_tasks.contract import Facts, Means, Params
from halvard_tasks.meta.knowledge import QUICK, Knowledge, Strategy

TRIAL_SHARE = 0.5  # of the budget, the most that one trial should need
SEARCH_SHARE = 0.7  # the rest goes on starting, reading and finishing


class Advice:
    def __init__(self, known: Knowledge, facts: Facts, means: Means, folds: int) -> None:
        """`folds` is what the default would use."""
        self._known, self._facts, self._means = known, facts, means
        seconds = means.seconds or math.inf
        trials = SEARCH_SHARE * seconds * means.parallelism / (folds * known.typical_seconds(facts))
        # It was learned against cross-validation, and for searches that only the clock ends.
        applies = folds > 1 and means.trials is None
        self.strategy = (known.strategy(facts, trials) if applies else None) or Strategy()
        self.folds = 1 if self.strategy.holdout else folds

    def models(self, usual: list[str]) -> list[str]:
        """Less those of which no known setting is affordable. The quick ones always stay."""
        settings = self._known.settings
        dear = {s["model"] for s in settings} - {s["model"] for at, s in enumerate(settings) if self._affords(at)}
        return [model for model in usual if model in QUICK or not (self.strategy.quick or model in dear)]

    def first(self, usual: list[Params]) -> list[Params]:
        """The opener always stays. `usual` comes last, so that every model has a setting."""
        if not self._known.covers(self._facts):
            return usual
        opener, *others = self._known.order(self._facts)
        chosen = [self._known.settings[at] for at in [opener, *filter(self._affords, others)]]
        return chosen + [setting for setting in usual if setting not in chosen]

    def _affords(self, setting: int) -> bool:
        seconds = TRIAL_SHARE * (self._means.seconds or math.inf) / self.folds
        return self._known.affords(setting, self._facts, self._means.limits | {"seconds": seconds})
