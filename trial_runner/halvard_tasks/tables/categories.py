"""The categories of a column, and which of them a later value is."""

from __future__ import annotations

import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks.tables import numbers
from halvard_tasks.tables.labels import folded

_TRUTHS = {"true": "1", "false": "0"}


class Categories:
    def __init__(self, column: Any, mark: str = ".") -> None:
        """`mark` is the decimal mark with which a column of numbers was written."""
        self.numeric, self._mark = column.dtype.kind in "iuf", mark
        labels = sorted({_label(value) for value in _factors(column)[1]} - {""})
        self.dtype = pd.CategoricalDtype(labels)
        self._exact = {label: code for code, label in enumerate(labels)}
        self._loose: dict[str, int] = {}
        for code, key in enumerate(map(_loose, labels)):
            self._loose[key] = -1 if key in self._loose else code

    def of(self, column: Any) -> Any:
        """A value that was not seen in training is missing."""
        places, values = _factors(column)
        codes = [self._code(_label(value)) for value in values]
        return pd.Categorical.from_codes(np.array([*codes, -1])[places], dtype=self.dtype, validate=False)

    def _code(self, label: str) -> int:
        if not label or label in self._exact:
            return self._exact.get(label, -1)
        code = self._loose.get(_loose(label), -1)
        if code < 0 and self.numeric and (number := numbers.value(label, self._mark)) is not None:
            return self._exact.get(_label(number), -1)
        return code


def _factors(column: Any) -> tuple[Any, list[Any]]:
    try:
        places, values = column.array.factorize()
    except TypeError:  # cells such as dictionaries, which have no hash
        places, values = column.astype("string").array.factorize()
    return places, values.tolist()


def _label(value: Any) -> str:
    """One missing cell turns a column's 7 into 7.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def _loose(label: str) -> str:
    """Other programs save True as TRUE or 1, and 07 as 7."""
    plain = folded(unicodedata.normalize("NFKC", label))
    return _TRUTHS.get(plain, plain).lstrip("0").removesuffix(".0")
