"""`spec.task.tabular`."""

from typing import Annotated, Literal

from halvard.api.base import Model
from halvard.api.rules import Rule, Schema

File = Annotated[str, Schema(minLength=1, maxLength=4096)]
Column = Annotated[str, Schema(minLength=1, maxLength=1024)]


class Related(Model):
    """A further table, whose rows are summed up into features."""

    data: File
    """Its file. The name without the extension is the table's name."""
    key: Column
    """The column that joins it to its parent."""
    parent: Column | None = None
    """The related table that it joins. The default is the main one."""
    parent_key: Column | None = None
    """That column's name in the parent, if it is another."""
    time: Column | None = None
    """When each row became known. Only those from before the main row's `time` are used."""


class Tabular(Model):
    """Predict one column of a table from the others."""

    data: File
    """A CSV, Parquet or Excel file: on `storage`, or locally beside the manifest."""
    target: Column
    """The column to predict."""
    problem: Literal["auto", "classification", "regression"] = "auto"
    """`auto` goes by the target's values."""
    ignore: Annotated[list[Column], Schema(maxItems=1000)] | None = None
    """Columns to leave out."""
    group: Column | None = None
    """Rows that share this column's value stay on one side of every split."""
    time: Column | None = None
    """Split by this column, so that models are always judged on later rows."""
    sensitive: Column | None = None
    """The column whose groups `fairness_gap` compares."""
    validation: Literal["auto", "holdout", "cv"] = "auto"
    """How trials are judged: on one held-out part, or by cross-validation."""
    test_fraction: Annotated[float, Schema(minimum=0, maximum=0.5)] = 0.1
    """The share of rows that is kept from the search, and scored once at the end."""
    models: Annotated[list[Column], Schema(minItems=1, maxItems=16)] | None = None
    """The kinds of model to try. The default is those that suit the data and the budget."""
    related: Annotated[list[Related], Schema(maxItems=16)] | None = None
    """Tables that join this one."""

    rules = (
        Rule(
            "time",
            "cannot go with group; keep one way to split",
            "!has(self.time) || !has(self.group)",
            lambda task: not (task.time and task.group),
        ),
    )
