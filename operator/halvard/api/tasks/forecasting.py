"""`spec.task.forecasting`."""

from typing import Annotated

from halvard.api.base import Model
from halvard.api.rules import Schema
from halvard.api.tasks.tabular import Column, File


class Forecasting(Model):
    """Forecast one column of a table, for one series or many."""

    data: File
    """A CSV, Parquet or Excel file with a row for each series and time: on `storage`, or beside the manifest."""
    target: Column
    """The column to forecast."""
    time: Column
    """The column with each row's date, time or period number."""
    horizon: Annotated[int, Schema(minimum=1, maximum=10_000)]
    """How many periods ahead."""
    series: Column | None = None
    """The column that tells the series apart."""
    season: Annotated[int, Schema(minimum=1, maximum=10_000)] | None = None
    """The periods in a season. The default follows from the dates: 12 for months, 7 for days."""
    models: Annotated[list[Column], Schema(minItems=1, maxItems=16)] | None = None
    """The kinds of model to try. The default is those that suit the data and the budget."""
