"""Learns a taste from answers: a Bayesian ranking model that is linear in the merits (after Giovanelli 2024).

It departs from their RankSVM. A fixed set of tastes is weighed by how well each explains the answers, which needs no
optimiser, gives the same after a restart, and says which question is worth asking. Any answer may be a slip.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import entr, expit, softmax

from halvard.api.preferences import Front
from halvard.api.spec import StudySpec
from halvard.search.dimensions import Array
from halvard.search.goals import LARGEST
from halvard.search.taste.utility import Scale, Taste, groups, merits

SLIPS = 0.05
CARE = np.array([3, 30])  # how sharply a user may tell the sides apart, where 1 is their typical difference
BLENDS = 1000
NEGLIGIBLE = 0.02  # of the likeliest taste's chance
MOST_CONSULTED = 256


def learn(spec: StudySpec) -> Taste | None:
    return Opinions(spec).taste() if spec.preferences else None


class Opinions:
    """The tastes that the user may have, and the chance of each. `offered` are the sides of possible questions."""

    def __init__(self, spec: StudySpec, offered: Sequence[Front] = ()) -> None:
        signs = [objective.sign for objective in spec.objectives]
        answered = [side for answer in spec.preferences or [] for side in (answer.prefer, answer.over)]
        sides = [np.multiply(side, signs, dtype=float).clip(-LARGEST, LARGEST) for side in (*answered, *offered)]
        self._scale = Scale.of(np.vstack(sides))
        found = np.array([merits(self._scale(side)) for side in sides])
        self._tastes, prior = _tastes(found.shape[1], len(signs), for_fronts=any(len(side) > 1 for side in sides))
        given, self._offered = np.split(found @ self._tastes.T, [len(answered)])
        self._leads = given[::2] - given[1::2]  # by answer and taste
        self._typical = _typical(np.vstack([self._leads, self._offered[1:] - self._offered[:-1]]))
        self._chances = softmax(np.log(prior) + np.log(_agreement(self._leads / self._typical)).sum(axis=1))

    def taste(self) -> Taste:
        """The mean of those that are still likely."""
        chances = self._chances.sum(axis=0)
        chances[chances < NEGLIGIBLE * chances.max()] = 0
        return Taste(self._scale, chances @ self._tastes / chances.sum())

    def explained(self) -> int:
        """How many of the answers the likely tastes agree with."""
        return int((np.sign(self._leads) @ self._chances.sum(axis=0) > 0).sum())

    def information(self, pairs: Sequence[tuple[int, int]]) -> Array:
        """For each pair of offered sides, what its answer would tell of the taste (Houlsby 2011)."""
        likely = np.argsort(-self._chances.sum(axis=0), kind="stable")[:MOST_CONSULTED]
        utilities, chances = (self._offered / self._typical)[:, likely], self._chances[:, None, likely]
        first, second = np.transpose(pairs)
        yes, chances = _agreement(utilities[first] - utilities[second]), chances / chances.sum()
        return np.asarray(_entropy((chances * yes).sum(axis=(0, 2))) - (chances * _entropy(yes)).sum(axis=(0, 2)))


@cache
def _tastes(count: int, objectives: int, for_fronts: bool) -> tuple[Array, Array]:
    """Weights on so many merits, and how likely each line is beforehand. A simple taste is likelier than a blend."""
    whole, spreads, single = groups(np.eye(count), objectives)
    if not for_fronts:
        return single, np.full(len(single), 1 / len(single))
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(len(whole) + 2, 0.3), BLENDS)
    parts = single[rng.integers(len(single), size=(BLENDS, 2))]
    blends = shares[:, :-2] @ whole + (shares[:, -2:, None] * parts).sum(axis=1)
    kinds = ((whole, 0.4), (spreads, 0.1), (single, 0.3), (blends, 0.2))
    prior = np.concatenate([np.full(len(group), chance / len(group)) for group, chance in kinds])
    return np.vstack([group for group, _ in kinds]), prior


def _typical(differences: Array) -> Array:
    return np.asarray(np.maximum(np.abs(differences).mean(axis=0), 1e-9))


def _agreement(leads: Array) -> Array:
    """By the user's care, the chance that they choose a side that leads by so much."""
    return np.asarray(SLIPS + (1 - 2 * SLIPS) * expit(CARE[:, None, None] * leads))


def _entropy(chance: Array) -> Array:
    return np.asarray(entr(chance) + entr(1 - chance))
