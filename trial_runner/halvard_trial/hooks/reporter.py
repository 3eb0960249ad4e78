"""What every hook shares: which step a validation belongs to, and how it reaches Halvard."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from halvard_trial.function.trial import Trial, as_number


class Reporter:
    def __init__(self, trial: Trial | None = None, *, fidelity: str | None = None) -> None:
        """A function passes its `trial`. A command passes the name of the study's `fidelity`, unless that is epoch."""
        self._trial = trial
        self._fidelity = fidelity or (trial and trial._assignment.fidelity) or "epoch"

    def _step(self, epochs: float, updates: int) -> float | None:
        """None for a fidelity, such as a share of the data, that does not grow during a training."""
        if "epoch" in self._fidelity.lower():
            return epochs
        return updates if re.search("step|iter|update", self._fidelity, re.I) else None

    def _announce(self, step: float | None) -> None:
        """Before a validation, so that what others print during it is not counted towards the step before."""
        if step is not None:
            self._report({}, step)

    def _report(self, logged: Mapping[str, object], step: float | None) -> None:
        numbers = {name: as_number(value) for name, value in logged.items() if name not in ("epoch", self._fidelity)}
        metrics = {name: number for name, number in numbers.items() if number is not None}
        if self._trial is None:
            # A step with a decimal point is taken as it stands, even after a progress bar that counts from 0.
            record = metrics if step is None else {self._fidelity: float(step), **metrics}
            print(f"\n{json.dumps(record, ensure_ascii=False)}\n", end="", flush=True)  # a bar leaves its line open
        elif metrics:
            self._trial.report(metrics, step=int(step) if step is not None and step % 1 == 0 else step)
