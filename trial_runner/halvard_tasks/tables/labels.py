"""Labels that people typed in several ways, such as Good, GOOD and good."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import pandas as pd

from halvard_tasks.tables.names import listed

MOST_LABELS = 1000
# In a lone letter, a genotype such as Aa or AaBb, and a code with digits, the case is often the meaning.
_CODE = re.compile(r".|((.)\2)+|.*\d.*")


def with_one_spelling(frame: Any, keys: Collection[str] = ()) -> tuple[Any, list[str]]:
    """Each label in its commonest spelling, and a note if that changed any. `keys` must still match other tables."""
    respelled = {
        name: found
        for name, column in frame.items()
        if name not in keys and isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype)
        if (found := _respellings(column))
    }
    if not respelled:
        return frame, []
    frame = frame.copy(deep=False)
    for name, found in respelled.items():
        frame[name] = frame[name].astype("str").replace(found)
    rare, usual = next(iter(next(iter(respelled.values())).items()))
    alike = f"Labels that differ only in case or spacing, as {rare!r} and {usual!r} do,"
    return frame, [f"{alike} count as one in {listed([*respelled])}."]


def _respellings(column: Any) -> dict[str, str]:
    if column.iloc[: 10 * MOST_LABELS].nunique() > MOST_LABELS or len(counts := column.value_counts()) > MOST_LABELS:
        return {}
    usual: dict[str, str] = {}
    for label in counts.index:
        if not isinstance(label, str):
            return {}
        usual.setdefault(folded(label), label)
    found = {label: usual[folded(label)] for label in counts.index if label != usual[folded(label)]}
    return {} if all(_CODE.fullmatch(folded(label)) for label in found) else found


def folded(label: str) -> str:
    return " ".join(label.casefold().split())
