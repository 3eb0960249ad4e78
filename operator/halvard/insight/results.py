"""A study and its trials, as they stood at one moment."""

from dataclasses import dataclass
from functools import cached_property

from halvard.api import results
from halvard.api.searched import searched_spec
from halvard.api.spec import StudySpec
from halvard.api.study import Best, Study
from halvard.api.trial import Trial

MUCH_UNKNOWN = 0.05  # of the variance; an explanation that leaves as much open is rough


@dataclass(frozen=True, eq=False)
class Results:
    study: Study
    trials: list[Trial]  # all of them, by number

    @cached_property
    def spec(self) -> StudySpec:
        """As it is really searched."""
        return searched_spec(self.study)

    @cached_property
    def counting(self) -> list[Trial]:
        """Those of the present revision that still fit."""
        return results.counting(self.study.spec, self.trials)

    @cached_property
    def ranked(self) -> list[Best]:
        """Those that could win, best first."""
        return results.ranked(self.study.spec, self.trials)

    @cached_property
    def front(self) -> list[Best]:
        return results.front(self.study.spec, self.ranked)
