"""What is known before any trial has run: hand-picked settings, priors, and the winners of earlier studies."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from halvard.api.base import Params
from halvard.api.spec import StudySpec
from halvard.search.density import Parzen
from halvard.search.dimensions import identity
from halvard.search.history import History

WIDTHS = {"low": 0.25, "medium": 0.15, "high": 0.07}
WINNERS_TRIED = 3
WINNERS_BELIEVED = 8


class Knowledge:
    """`past` holds each earlier study's settings, best first. Their scores would mislead, so only the order is used."""

    def __init__(self, spec: StudySpec, history: History, past: Sequence[Sequence[Params]] = ()) -> None:
        self._history, space = history, history.space
        self.hand_picked = spec.hand_picked or []
        self._met: set[str] = set()
        priors = {parameter.name: parameter.prior for parameter in spec.parameters if parameter.prior}
        guess = space.fit({name: prior.value for name, prior in priors.items()})
        in_turn = itertools.chain.from_iterable(itertools.zip_longest(*past, fillvalue={}))
        winners = list(itertools.islice(filter(None, map(space.fit, in_turn)), max(WINNERS_BELIEVED, len(past))))
        self._guesses = [*filter(None, [guess]), *winners[: max(WINNERS_TRIED, len(past))]]
        kernels = [(winner, [WIDTHS["medium"]] * len(space), 1 / len(winners)) for winner in winners]
        if guess:
            kernels.append(
                (guess, [WIDTHS[priors[name].confidence] if name in priors else 1 for name in space.names], 1)
            )
        self.beliefs = None
        if kernels:
            settings, widths, weights = zip(*kernels, strict=True)
            self.beliefs = Parzen(space, np.array([*map(space.encode, settings)]), np.array(widths), np.array(weights))

    def picked(self, rng: np.random.Generator) -> Iterator[Params]:
        """The hand-picked settings that are still to be tried."""
        return self._untried([self._history.space.fit(params) for params in self.hand_picked], rng)

    def guesses(self, rng: np.random.Generator) -> Iterator[Params]:
        return self._untried(self._guesses, rng)

    def _untried(self, settings: list[Params], rng: np.random.Generator) -> Iterator[Params]:
        """What a setting leaves open is filled in with the prior, or else at random."""
        space = self._history.space
        for partial in settings:
            if repr(partial) in self._met:
                continue
            for row in self.beliefs.sample(8, rng) if self.beliefs else rng.random((8, len(space))):
                params = space.decode(row, partial)
                given = {name: identity(params[name]) for name in partial if name in params}
                if any(_agrees(trial.params, given) for trial in self._history.records.values()):
                    self._met.add(repr(partial))
                    break
                yield params


def _agrees(params: Params, given: Mapping[str, object]) -> bool:
    return all(name in params and identity(params[name]) == value for name, value in given.items())
