"""What is known before any trial has run: hand-picked settings, priors, and the winners of earlier studies."""

import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from halvard.api.base import Params
from halvard.api.spec import StudySpec
from halvard.search.density import Parzen
from halvard.search.dimensions import identity
from halvard.search.history import History
from halvard.search.record import Record
from halvard.search.space import fingerprint

WIDTHS = {"low": 0.25, "medium": 0.15, "high": 0.07}
WINNERS_TRIED = 3
WINNERS_BELIEVED = 8
MOST_DRAWS = 1_000
RIVALS = 32


class Knowledge:
    """`past` holds each earlier study's settings, best first. Their scores would mislead, so only the order is used."""

    def __init__(self, spec: StudySpec, history: History, past: Sequence[Sequence[Params]] = ()) -> None:
        self._history, space = history, history.space
        self.hand_picked = spec.hand_picked or []
        self._met: set[Hashable] = set()
        priors = {parameter.name: parameter.prior for parameter in spec.parameters if parameter.prior}
        guess = space.fit({name: prior.value for name, prior in priors.items()})
        self._guess, self._looked_at, self._given_at = guess, 0, 0
        in_turn = itertools.chain.from_iterable(itertools.zip_longest(*past, fillvalue={}))
        # In a narrower space, several may have become one, or be forbidden.
        usable = {fingerprint(fit): fit for fit in map(space.fit, in_turn) if fit and space.allows(fit)}
        winners = list(usable.values())[: max(WINNERS_BELIEVED, len(past))]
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

    def given_at(self) -> int:
        """How many trials came before the priors. Their values are tried at once, so that trial marks the moment."""
        for trial in itertools.islice(self._history.records.values(), self._looked_at, None) if self._guess else ():
            if _stands_for(trial.params, self._guess):
                self._guess, self._given_at = {}, self._looked_at
                break
            self._looked_at += 1
        return self._given_at

    def picked(self, rng: np.random.Generator) -> Iterator[Params]:
        """The hand-picked settings that are still to be tried. A trial that may be cut short does not stand for one."""
        history = self._history
        full = history.levels[-1] if history.levels else None
        for partial in self._unmet("picked", map(history.space.fit, self.hand_picked)):
            in_full = (t for t in history.records.values() if t.floor == full or t.phase == "Succeeded")
            yield from self._completed("picked", partial, in_full, rng)

    @property
    def has_picks(self) -> bool:
        return any(self.picked(np.random.default_rng(0)))

    def guesses(self, rng: np.random.Generator) -> Iterator[Params]:
        for partial in self._unmet("guess", self._guesses):
            yield from self._completed("guess", partial, self._history.records.values(), rng)

    def _unmet(self, kind: str, settings: Iterable[Params]) -> Iterator[Params]:
        return (partial for partial in settings if (kind, fingerprint(partial)) not in self._met)

    def _completed(
        self, kind: str, partial: Params, trials: Iterable[Record], rng: np.random.Generator
    ) -> Iterator[Params]:
        """An untried setting with these values, unless one of the trials has them or none is allowed."""
        if not any(_stands_for(trial.params, partial) for trial in trials):
            space, draws = self._history.space, self._history.space.draws(rng, partial)
            # What it leaves open follows the priors, or else is random.
            believed = (space.decode(row, partial) for row in (self.beliefs.sample(8, rng) if self.beliefs else []))
            ideas = itertools.chain(believed, itertools.islice(draws, MOST_DRAWS))
            usable = (p for p in ideas if _stands_for(p, partial) and space.allows(p) and not self._history.tried(p))
            if params := next(usable, None):
                # Under other parents, more of its values may be active.
                rivals = itertools.islice(usable, RIVALS if partial.keys() - params.keys() else 0)
                yield max([params, *rivals], key=lambda each: len(partial.keys() & each.keys()))
                return
        self._met.add((kind, fingerprint(partial)))


def _stands_for(params: Params, partial: Params) -> bool:
    """Priors may be for parameters that are never active together, so an inactive one does not count against it."""
    shared = [name for name in partial if name in params]
    return bool(shared) and all(identity(params[name]) == identity(partial[name]) for name in shared)
