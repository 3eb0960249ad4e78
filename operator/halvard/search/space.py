"""The search space. Samplers see a setting as a row of positions from 0 to 1, with NaN where it is inactive."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from graphlib import TopologicalSorter

import numpy as np
from numpy.typing import NDArray

from halvard.api.base import Params, Value
from halvard.api.forbidden import Forbidden
from halvard.api.parameters import Parameter
from halvard.search.dimensions import Array, Dimension, dimension, identity


def fingerprint(params: Params) -> Hashable:
    return tuple((name, *identity(params[name])) for name in sorted(params))


class Space:
    def __init__(self, parameters: Sequence[Parameter], forbidden: Sequence[Forbidden] = ()) -> None:
        self.names = [parameter.name for parameter in parameters]
        self.dimensions = [dimension(parameter) for parameter in parameters]
        self.ordered = np.array([axis.ordered for axis in self.dimensions])
        self.counts = np.array([axis.count for axis in self.dimensions], float)
        self._forbidden = forbidden
        self._columns = {name: column for column, name in enumerate(self.names)}
        self._conditions = [
            {self._columns[parent]: values for parent, values in (parameter.when or {}).items()}
            for parameter in parameters
        ]
        self.parents_first = list(TopologicalSorter(dict(enumerate(self._conditions))).static_order())
        self._allowed = self._find_allowed()

    def __len__(self) -> int:
        return len(self.names)

    def decode(self, row: Array, given: Params | None = None) -> Params:
        params: Params = {}
        for column in self.parents_first:
            if self._active(column, params):
                name = self.names[column]
                params[name] = (
                    given[name] if given and name in given else self.dimensions[column].value(float(row[column]))
                )
        return self._as_declared(params)

    def encode(self, params: Params) -> Array:
        pairs = zip(self.names, self.dimensions, strict=True)
        return np.array([axis.position(params[name]) if name in params else np.nan for name, axis in pairs])

    def fit(self, params: Params) -> Params:
        """As much of a setting from elsewhere as this space can hold, with numbers moved to the nearest that it has."""
        nearest = {
            name: self.dimensions[self._columns[name]].nearest(value)
            for name, value in self._as_declared(params).items()
        }
        return {name: value for name, value in nearest.items() if value is not None}

    def allows(self, params: Params) -> bool:
        return not any(rule.covers(params) for rule in self._forbidden)

    def permitted(self, rows: Array) -> NDArray[np.bool_]:
        """`allows` for many canonical rows."""
        named = {name for rule in self._forbidden for name in rule.names}
        axes = [(name, self._columns[name], self.dimensions[self._columns[name]]) for name in named]
        if not axes:
            return np.ones(len(rows), bool)
        settings = ({name: axis.value(row[at]) for name, at, axis in axes if row[at] >= 0} for row in rows)
        return np.fromiter(map(self.allows, settings), bool)

    def draws(self, rng: np.random.Generator, given: Params | None = None) -> Iterator[Params]:
        """Endless random settings. After a forbidden one, only the parameters to blame are drawn again, which finds
        even a small allowed corner (Moser and Tardos 2010)."""
        row = rng.random(len(self))
        while True:
            yield (params := self.decode(row, given))
            broken = next((rule for rule in self._forbidden if rule.covers(params)), None)
            columns = self._with_ancestors([self._columns[name] for name in (broken.names if broken else self.names)])
            row[columns] = rng.random(len(columns))

    def allowed(self) -> Iterator[Params]:
        """Every allowed setting, once each and lazily."""
        if not self._forbidden:
            return self.settings()
        self._allowed, replay = itertools.tee(self._allowed)  # they may be hard to find, so none is looked for twice
        return replay

    def _find_allowed(self) -> Iterator[Params]:
        # Counting in order could stay for ever in a forbidden corner, so draws come first while they find any.
        seen = set()
        for source, patience in ((self.draws(np.random.default_rng(0)), 5_000), (self.settings(), 50_000)):
            misses = 0
            for params in source:
                if self.allows(params) and fingerprint(params) not in seen:
                    seen.add(fingerprint(params))
                    misses = 0
                    yield params
                elif (misses := misses + 1) > patience:
                    break

    def canonical(self, rows: Array) -> Array:
        """`encode(decode(row))` for many rows at once."""
        rows = rows.copy()
        for column in self.parents_first:
            rows[:, column] = self.dimensions[column].snap(rows[:, column])
            if self._conditions[column]:
                rows[~self.active(column, rows), column] = np.nan
        return rows

    def active(self, column: int, rows: Array) -> NDArray[np.bool_]:
        """Which rows have this parameter. Its parents must be canonical already."""
        active = np.ones(len(rows), bool)
        for parent, values in self._conditions[column].items():
            allowed = [self.dimensions[parent].position(value) for value in values]
            active &= (np.abs(rows[:, [parent]] - allowed) < 1e-12).any(axis=1)
        return active

    def settings(self, axis: Callable[[Dimension], Iterable[Value]] = lambda axis: axis.values()) -> Iterator[Params]:
        """Every setting that the given values of each dimension make, once each and lazily."""

        def extend(params: Params, columns: list[int]) -> Iterator[Params]:
            if not columns:
                yield self._as_declared(params)
            elif not self._active(columns[0], params):
                yield from extend(params, columns[1:])
            else:
                for value in axis(self.dimensions[columns[0]]):
                    yield from extend(params | {self.names[columns[0]]: value}, columns[1:])

        return extend({}, self.parents_first)

    def _with_ancestors(self, columns: list[int]) -> list[int]:
        found = set(columns)
        for column in reversed(self.parents_first):
            found.update(self._conditions[column] if column in found else ())
        return sorted(found)

    def _active(self, column: int, params: Params) -> bool:
        return all(
            self.names[parent] in params and identity(params[self.names[parent]]) in map(identity, values)
            for parent, values in self._conditions[column].items()
        )

    def _as_declared(self, params: Params) -> Params:
        return {name: params[name] for name in self.names if name in params}
