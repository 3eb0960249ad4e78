"""One LightGBM for all series and all steps ahead."""

from __future__ import annotations

from typing import Any

import lightgbm
import numpy as np

from halvard_tasks.forecasting.history import Array
from halvard_tasks.forecasting.windows import Windows

EXAMPLES = 20_000


class Boosted:
    def __init__(self, windows: Windows, params: dict[str, Any], seed: int) -> None:
        self._season, self._horizon = windows.history.season, windows.horizon
        random = np.random.default_rng(seed)
        lags, context, ahead = windows.examples(EXAMPLES, random)
        rows, steps = np.nonzero(~np.isnan(ahead))
        chosen = random.permutation(len(rows))[:EXAMPLES]
        rows, steps = rows[chosen], steps[chosen]

        settings = {
            "objective": "l1",
            "num_leaves": params["lightgbm.leaves"],
            "learning_rate": params["lightgbm.rate"],
            "min_data_in_leaf": params["lightgbm.least"],
            "feature_fraction": 0.6,
            "max_bin": 63,
            "force_col_wise": True,
            "seed": seed,
            "verbosity": -1,
        }
        self._booster = None
        if len(rows):
            data = lightgbm.Dataset(self._features(lags[rows], context[rows], steps), ahead[rows, steps])
            self._booster = lightgbm.train(settings, data, params["lightgbm.trees"])

    def __call__(self, lags: Array, context: Array) -> Array:
        if self._booster is None:
            return np.zeros((len(lags), self._horizon))
        rows, steps = np.divmod(np.arange(len(lags) * self._horizon), self._horizon)
        return np.reshape(self._booster.predict(self._features(lags[rows], context[rows], steps)), (len(lags), -1))

    def _features(self, lags: Array, context: Array, steps: Array) -> Array:
        """Trees can neither pick the lag that matches a step, nor multiply a slope by it."""
        past = np.arange(-lags.shape[1], 0)
        matching = past % self._season == (steps % self._season)[:, None]
        echo = (lags * matching).sum(1) / np.maximum(matching.sum(1), 1)
        return np.column_stack([lags, context, steps, echo, echo - lags.mean(1), context[:, :2] * (steps[:, None] + 1)])
