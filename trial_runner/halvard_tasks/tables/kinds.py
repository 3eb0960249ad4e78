"""What a column is, judged by its values and its name."""

from __future__ import annotations

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from halvard_tasks.tables import dates, numbers
from halvard_trial.csv_file import loose
from halvard_trial.csv_numbers import is_blank

Kind = Literal["number", "category", "text", "date", "sequence", "series", "identifier", "constant"]

FEW = 20  # rows or values, from which it says nothing that they all differ
SAMPLE = 300
_ID = re.compile(r"(^|_)(id|uid|uuid|guid)$|^id_|^(row_?(names?|number|num|no)?|unnamed_0)$")
_MEASURE = re.compile(r"(^|_)(t|time|year|month|week|day|hour|period|step|age|rank|price|size|count|dose)s?(_|$)")
_SEQUENCE = re.compile(r"[ACGTUN-]{8,}|[acgtun-]{8,}|[ACDEFGHIKLMNPQRSTVWXY*-]{15,}")
_NUMBER = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan)"
_SERIES = re.compile(rf"\[\s*{_NUMBER}(?:[\s,;]+{_NUMBER})+\s*\]|{_NUMBER}(?:[\s,;|]+{_NUMBER}){{5,}}", re.I)


def judge(name: str, column: Any) -> Kind:
    if column.dtype.kind in "iufmM":
        return _judge_numbers(name, column)
    present = column.dropna()
    some = present.iloc[:: max(1, len(present) // SAMPLE)].tolist()
    if some and all(isinstance(cell, list | tuple | np.ndarray) for cell in some):
        return "series" if all(np.asarray(cell).dtype.kind in "iuf" for cell in some) else "text"
    different = (present.astype(str) if present.dtype == object else present).nunique()
    if different + (0 < len(present) < len(column)) < 2:
        return "constant"
    cells = [cell for cell in map(str.strip, map(str, some)) if not is_blank(cell)]
    if isinstance(column.dtype, pd.CategoricalDtype) and different <= max(FEW, len(present) / 2):
        return "category"
    return _judge_words(name, cells, different, len(present))


def _judge_numbers(name: str, column: Any) -> Kind:
    values = column.dropna().to_numpy()
    if column.dtype.kind == "f":
        values = values[np.isfinite(values)]
    if not len(values) or (len(values) == len(column) and values.min() == values.max()):
        return "constant"
    if column.dtype.kind in "mM":
        return "date" if column.dtype.kind == "M" else "number"
    if len(values) < FEW or (values[:SAMPLE] % 1).any():
        return "number"
    if _is_named_as_id(name):
        return "identifier" if len(pd.unique(values)) > 0.9 * len(values) else "category"
    # These may be only some of the file's rows, so a row number can have gaps.
    counts_rows = 0 <= values.min() <= FEW and values.max() <= 1.5 * len(values) and not _MEASURE.search(loose(name))
    return "identifier" if counts_rows and values.max() >= len(values) - 1 and column.is_unique else "number"


def _judge_words(name: str, cells: list[str], different: int, rows: int) -> Kind:
    def mostly(test: Any) -> bool:
        return sum(bool(test(cell)) for cell in cells) > 0.9 * len(cells)

    nearly_unique = rows >= FEW and different > 0.9 * rows
    if _is_named_as_id(name):
        return "identifier" if nearly_unique else "category"
    if mostly(_SERIES.fullmatch):
        return "series"
    if mostly(numbers.is_number) and not any(re.fullmatch(r"0\d+|\d{19,}", cell) for cell in cells):
        return "number"
    if different <= FEW and not nearly_unique:
        return "category"
    if mostly(_SEQUENCE.fullmatch):
        return "sequence"
    if mostly(dates.is_date):
        return "date"
    words = np.mean([len(cell.split()) + len(re.findall("[\u3040-\u9fff]", cell)) / 2 for cell in cells] or [0])
    shares_words = len({word for cell in cells for word in cell.split()}) < len(set(cells))
    if (words >= 3 and (different > rows / 10 or words >= 8)) or (nearly_unique and shares_words):
        return "text"
    return "identifier" if nearly_unique else "category"


def _is_named_as_id(name: str) -> bool:
    return bool(_ID.search(loose(re.sub(r"(?<=[a-z])(?=I[dD]$)", "_", name))))
