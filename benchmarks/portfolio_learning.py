"""Learns a portfolio and a cost model from what each setting of a pool predicted on each table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from halvard_tasks.contract import Facts, Params
from halvard_tasks.meta.costs import Cost, size
from halvard_tasks.tabular.scores import Array, row_losses

ALONE, BLENDED = (1.0,), (0.12, 0.3, 0.6)  # the weights at which a setting may join those before it
LENGTH = 16
POOLED_ROWS = 1000  # of each kind, for speed
PULL = 0.5  # of the powers towards zero, as few tables have many classes


@dataclass(frozen=True)
class Record:
    """Each array has a row for each setting. Predictions are kept as `scores.errors`, which average as they do."""

    name: str
    facts: Facts
    valid: Array  # out of fold
    test: Array  # by the mean of the folds' models
    held_valid: Array  # the first fold alone is a holdout
    held_test: Array
    costs: dict[str, Array]  # of one fold

    def loss(self, errors: Array) -> Array:
        mean = row_losses(errors, bool(self.facts["classes"])).mean(axis=-1)
        return mean if self.facts["classes"] else np.sqrt(mean)

    @cached_property
    def pooled(self) -> Array:
        return np.hstack([self.valid[:, :: -(-self.valid.shape[1] // POOLED_ROWS)], self.test[:, :POOLED_ROWS]])

    @cached_property
    def losses(self) -> Array:
        return self.loss(np.hstack([self.valid, self.test]))

    @cached_property
    def spread(self) -> float:
        """What there is to gain from a good choice, so that every table counts alike."""
        return float(np.median(self.losses) - self.losses.min()) or 1


def greedy(records: list[Record], openers: list[int], weights: tuple[float, ...], thrift: float) -> list[int]:
    """Adds the setting that lowers the mean scaled loss most (Feurer et al. 2022), for its seconds to the `thrift`.

    The first is the best of `openers`. With ALONE the loss is that of the best so far, as in the paper.
    """
    seconds = np.mean([record.costs["seconds"] / np.median(record.costs["seconds"]) for record in records], axis=0)
    alone = np.mean([record.losses / record.spread for record in records], axis=0)
    chosen = [min(openers, key=lambda index: alone[index])]
    blends = [record.pooled[chosen[0]] for record in records]
    while len(chosen) < min(LENGTH, len(alone)):
        outcomes = [
            np.array([np.full(len(alone), r.loss(b)), *(r.loss(b + w * (r.pooled - b)) for w in weights)])
            for r, b in zip(records, blends, strict=True)
        ]
        gains = np.mean([(o[0] - o.min(axis=0)) / r.spread for r, o in zip(records, outcomes, strict=True)], axis=0)
        gains[chosen] = -np.inf
        chosen.append(best := int(np.argmax(gains / seconds**thrift)))
        blends = [
            blend + (0, *weights)[outcome[:, best].argmin()] * (record.pooled[best] - blend)
            for record, blend, outcome in zip(records, blends, outcomes, strict=True)
        ]
    return chosen


def cost(records: list[Record], settings: list[Params], name: str) -> Cost:
    """Settings of one model share their powers. Only time is taken to grow beyond the sizes that were measured."""
    sizes, logs = np.array([size(r.facts) for r in records]), np.log([r.costs[name] for r in records])
    centred, models = sizes - sizes.mean(axis=0), np.array([setting["model"] for setting in settings])
    powers = np.zeros((len(settings), sizes.shape[1]))
    for model in set(models):
        typical = logs[:, models == model].mean(axis=1)
        powers[models == model] = np.linalg.solve(centred.T @ centred + PULL * np.eye(3), centred.T @ typical)
    rest = logs - sizes @ powers.T
    error = float(np.exp(np.quantile(abs(rest - rest.mean(axis=0)), 0.95)))
    laws = np.column_stack([rest.mean(axis=0), powers])
    return Cost(laws.round(3).tolist(), sizes.max(axis=0).round(3).tolist(), float(name == "seconds"), round(error, 2))
