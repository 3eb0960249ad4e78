"""Reads a table, checks it and splits it, once for the whole study."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from halvard_tasks import extras
from halvard_tasks.contract import Facts, Means, TaskError
from halvard_tasks.tables import Schema, find_column, leaks
from halvard_tasks.tables.labels import with_one_spelling
from halvard_tasks.tables.names import matches
from halvard_tasks.tabular import policy, target
from halvard_tasks.tabular.intake import Intake, synthesis_for, widened
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.splits import Fold, Splitter

KINDS = ("number", "category", "text", "date", "sequence", "series")
TIMED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Table:
    """All that a trial needs. It has none of the test rows."""

    frame: pd.DataFrame
    kinds: dict[str, str]
    y: Array
    classes: int  # 0 for a number
    folds: list[Fold]
    timed: bool
    sensitive: Array | None
    facts: Facts
    seed: int

    @cached_property
    def judged(self) -> Array:
        """The rows that a trial predicts, in the order of its predictions."""
        return np.concatenate([fold.valid for fold in self.folds])


@dataclass(frozen=True)
class Rest:
    """What only the finish needs."""

    intake: Intake
    target: str
    classes: Array | None
    sample: pd.DataFrame  # as read, to time the whole model on
    test: pd.DataFrame
    test_y: Array
    test_sensitive: Array | None
    notes: list[str]


def prepare(frame: pd.DataFrame, task: dict[str, Any], means: Means, seed: int = 0) -> tuple[Table, Rest]:
    """`task` is as in the manifest, and needs only `target`."""
    named = {f: find_column(frame, task[f], f) for f in ("target", "group", "time", "sensitive") if task.get(f)}
    keys = [told.get("parentKey") or told["key"] for told in task.get("related") or []]
    frame, notes = with_one_spelling(frame, [*matches(keys, frame).values()])
    known = target.known(frame[named["target"]])
    if not known.all():
        notes.append(f"{(~known).sum()} rows have no {named['target']}, and are left out.")
    frame = (frame if known.all() else frame[known]).reset_index(drop=True)
    y, classes = target.encode(frame[named["target"]], task.get("problem", "auto"))
    groups, sensitive = (_codes(frame[named[field]]) if field in named else None for field in ("group", "sensitive"))
    times = _times(frame[named["time"]]) if "time" in named else None
    splitter = Splitter(y, classes is not None, groups, times, rng := np.random.default_rng(seed))
    rows, test = splitter.test(task.get("testFraction", 0.1))
    if len(np.unique(y[rows])) < 2:
        raise TaskError(f"target: {named['target']} has one class once the test rows are kept back; add more rows.")

    inputs = frame.drop(columns=named["target"])
    sample = inputs.iloc[rng.choice(rows, TIMED_ROWS)].reset_index(drop=True)
    synthesis, elsewhere = synthesis_for(task, named["target"], named.get("time"), notes)
    if synthesis:
        notes += synthesis.fit(inputs.iloc[rows[:: math.ceil(len(rows) / 20_000)]]).notes_
    inputs = widened(inputs, synthesis)
    ignored = _ignored(task.get("ignore") or [], [*inputs, named["target"]], elsewhere)
    hidden = [*ignored, *(named[field] for field in ("group", "sensitive") if field in named)]
    inputs = inputs.drop(columns=hidden, errors="ignore")
    seen = inputs.iloc[rows].reset_index(drop=True)
    schema = Schema.infer(seen)
    kinds: dict[str, str] = {name: kind for name, kind in schema.kinds.items() if kind in KINDS}
    if not kinds:
        raise TaskError(" ".join(["data: no column is left to learn from.", *schema.notes]))
    seen = schema.conform(seen)
    notes += [*schema.notes, *leaks(seen, frame[named["target"]].iloc[rows].reset_index(drop=True))]
    count = 0 if classes is None else len(classes)
    facts = _facts(seen, kinds, y[rows], count) | {"test_rows": len(test), "torch": int(bool(find_spec("torch")))}
    if "net" in (task.get("models") or []) and not facts["torch"]:
        raise TaskError(f"models: net needs PyTorch. Use mlp, or add that. {extras.remedy('torch')}")
    folds = splitter.folds(rows, policy.plan(task, facts, means).folds)
    own = None if sensitive is None else sensitive[rows]
    table = Table(seen, kinds, y[rows], count, folds, times is not None, own, facts, seed)
    test = rng.permutation(test)
    tested = None if sensitive is None else sensitive[test]
    held = schema.conform(inputs.iloc[test]) if len(test) else seen.iloc[:0]
    return table, Rest(Intake(schema, synthesis), named["target"], classes, sample, held, y[test], tested, notes)


def _ignored(names: list[str], columns: list[str], elsewhere: set[str]) -> list[str]:
    """A name that a related table has need not be among these columns."""
    header = pd.DataFrame(columns=columns)
    return [find_column(header, name, "ignore") for name in names if name not in elsewhere or matches([name], columns)]


def _codes(column: pd.Series) -> Array:
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def _times(column: pd.Series) -> Array:
    if not (pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)):
        raise TaskError(
            f"time: {column.name} holds text, such as {column.iloc[0]!r}; name a column of dates or numbers."
        )
    if gaps := column.isna().sum():
        raise TaskError(f"time: {column.name} is empty in {gaps} rows; fill them in or remove them.")
    return np.asarray(pd.factorize(column, sort=True)[0])


def _facts(frame: pd.DataFrame, kinds: dict[str, str], y: Array, classes: int) -> Facts:
    counts, head = Counter(kinds.values()), frame.iloc[:: math.ceil(len(frame) / 20_000)]
    sizes = [len(frame[name].cat.categories) for name, kind in kinds.items() if kind == "category"]
    skew = 0 if classes else float((((y - y.mean()) / y.std()) ** 3).mean())
    return {
        "rows": len(frame),
        "columns": len(kinds),
        **{f"{kind}_columns": counts[kind] for kind in KINDS},
        "categories": sum(sizes),
        "most_categories": max(sizes, default=0),
        "missing_share": float(head.isna().to_numpy().mean()),
        "classes": classes,
        "majority_share": float(np.unique(y, return_counts=True)[1].max() / len(y)),
        "target_skew": skew,
        "log_target": int(skew > 0.4 and y.min() >= 0),
    }
