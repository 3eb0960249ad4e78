"""The saved model: what it needs from a raw table to a prediction."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from halvard_tasks.contract import TaskError
from halvard_tasks.tables import read_table
from halvard_tasks.tabular.intake import Intake
from halvard_tasks.tabular.pipeline import Pipeline
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.selection import sharpened
from halvard_tasks.tabular.views import Recipe

CHUNK_ROWS = 20_000
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class TabularModel:
    """`related` gives newer rows for any of the related tables, by name, in place of those that the model carries."""

    intake: Intake = field(repr=False)
    target: str
    classes_: Array | None
    members: list[tuple[float, Pipeline]] = field(repr=False)
    power: float = 1

    def predict(self, frame: pd.DataFrame, related: Tables | None = None) -> Array:
        guess = self.guess(self.intake(frame, related))
        return guess if self.classes_ is None else self.classes_[guess.argmax(axis=1)]

    def predict_proba(self, frame: pd.DataFrame, related: Tables | None = None) -> Array:
        if self.classes_ is None:
            raise TaskError(f"{self.target} is a number, which has no class probabilities; use predict.")
        return self.guess(self.intake(frame, related))

    def answer(self, data: Path | None) -> pd.DataFrame:
        if data is None:
            raise TaskError(f"This model predicts {self.target} for the rows of a table; give its file.")
        schema = self.intake.schema
        guess = self.guess(self.intake(read_table(data, expected=[*schema.kinds], schema=schema)))
        if self.classes_ is None:
            return pd.DataFrame({self.target: guess})
        chances = {f"p({name})": column for name, column in zip(self.classes_, guess.T, strict=True)}
        return pd.DataFrame({self.target: self.classes_[guess.argmax(axis=1)], **chances})

    def guess(self, typed: pd.DataFrame) -> Array:
        """For columns that have been through the intake."""
        total = np.zeros((len(typed), *np.shape(self.classes_)))  # type: ignore[arg-type]
        for at in range(0, len(typed), CHUNK_ROWS):
            chunk, encoded = typed.iloc[at : at + CHUNK_ROWS], dict[Recipe, Array]()
            for weight, pipeline in self.members:
                total[at : at + CHUNK_ROWS] += weight * pipeline.predict(chunk, encoded)
        return total if self.classes_ is None else sharpened(total / total.sum(axis=1, keepdims=True), self.power)
