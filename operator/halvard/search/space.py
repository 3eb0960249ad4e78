"""The search space. Samplers see a setting as a row of positions from 0 to 1, with NaN where it is inactive."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from graphlib import TopologicalSorter

import numpy as np

from halvard.api.base import Params, Value
from halvard.api.parameters import Parameter
from halvard.search.dimensions import Array, Dimension, dimension, identity


def fingerprint(params: Params) -> Hashable:
    return tuple((name, *identity(params[name])) for name in sorted(params))


class Space:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.names = [parameter.name for parameter in parameters]
        self.dimensions = [dimension(parameter) for parameter in parameters]
        self.ordered = np.array([axis.ordered for axis in self.dimensions])
        self._columns = {name: column for column, name in enumerate(self.names)}
        self._conditions = [
            {self._columns[parent]: values for parent, values in (parameter.when or {}).items()}
            for parameter in parameters
        ]
        self._parents_first = list(TopologicalSorter(dict(enumerate(self._conditions))).static_order())

    def __len__(self) -> int:
        return len(self.names)

    def decode(self, row: Array) -> Params:
        params: Params = {}
        for column in self._parents_first:
            if self._active(column, params):
                params[self.names[column]] = self.dimensions[column].value(float(row[column]))
        return self._as_declared(params)

    def encode(self, params: Params) -> Array:
        pairs = zip(self.names, self.dimensions, strict=True)
        return np.array([axis.position(params[name]) if name in params else np.nan for name, axis in pairs])

    def cast(self, params: Params) -> Params:
        return {
            name: self.dimensions[self._columns[name]].cast(value) for name, value in self._as_declared(params).items()
        }

    def canonical(self, rows: Array) -> Array:
        """`encode(decode(row))` for many rows at once."""
        rows = rows.copy()
        for column in self._parents_first:
            rows[:, column] = self.dimensions[column].snap(rows[:, column])
            for parent, values in self._conditions[column].items():
                allowed = [self.dimensions[parent].position(value) for value in values]
                rows[~(np.abs(rows[:, [parent]] - allowed) < 1e-12).any(axis=1), column] = np.nan
        return rows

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

        return extend({}, self._parents_first)

    def _active(self, column: int, params: Params) -> bool:
        return all(
            self.names[parent] in params and identity(params[self.names[parent]]) in map(identity, values)
            for parent, values in self._conditions[column].items()
        )

    def _as_declared(self, params: Params) -> Params:
        return {name: params[name] for name in self.names if name in params}
