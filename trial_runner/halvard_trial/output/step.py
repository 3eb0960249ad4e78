"""What has been printed during one step."""

from __future__ import annotations

import math
from dataclasses import dataclass, field


@dataclass
class Step:
    count: int | None = None  # as the program counts, so perhaps beyond the resource; None before any step
    is_real: bool = False  # until then, its count may be an echo of the settings
    metrics: dict[str, float] = field(default_factory=dict)
    fresh: set[str] = field(default_factory=set)  # names that were given a value since the last glimpse
    prints: int = 0  # ordinary lines that held the objective
    sent: dict[str, float] = field(default_factory=dict)  # the metrics as they were last settled
    _leftovers: dict[str, float] = field(default_factory=dict)
    _labelled: set[str] = field(default_factory=set)
    _drawn: dict[str, float] = field(default_factory=dict)

    def following(self, count: int | None) -> Step:
        return Step(count, is_real=True, _leftovers=self._drawn)

    def add_printed(self, values: dict[str, float], names_step: bool) -> None:
        self.metrics.update(values)
        self.fresh.update(values)
        if names_step:
            self._labelled.update(values)

    def add_drawn(self, values: dict[str, float]) -> None:
        """Takes a frame of a progress bar."""
        self._drawn.update(values)
        for name, value in values.items():
            if _same(self._leftovers.get(name), value):
                # Lightning shows the last epoch's val_loss until this epoch's is known, which may prove equal.
                self.metrics.setdefault(name, value)
            elif name not in self._labelled:  # after `epoch=1 loss=0.3`, a bar's loss may be the next epoch's
                self._leftovers.pop(name, None)
                self.metrics[name] = value
                self.fresh.add(name)

    @property
    def has_news(self) -> bool:
        return not all(_same(self.sent.get(name), value) for name, value in self.metrics.items())


def _same(known: float | None, value: float) -> bool:
    return known is not None and (known == value or (math.isnan(known) and math.isnan(value)))
