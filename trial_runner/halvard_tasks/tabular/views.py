"""One fold's rows after a setting's preprocessing. Many settings share a view, so a process keeps the latest ones."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from halvard_tasks.tabular import relevance
from halvard_tasks.tabular.encoding import Encoder
from halvard_tasks.tabular.learners.base import Settings
from halvard_tasks.tabular.scaling import Scaler
from halvard_tasks.tabular.scores import Array
from halvard_tasks.tabular.survey import Table

CACHE_BYTES = 300_000_000
MOST_DENSE_CELLS = 8_000_000
SEARCH_SECONDS = 0.5  # for transforms, in each fold


class Recipe(NamedTuple):
    fold: int
    proxies: float
    encoding: str
    features: str = "none"
    scaling: str | None = None  # None leaves gaps and category codes, which only LightGBM takes

    @classmethod
    def of(cls, fold: int, params: Settings) -> Recipe:
        features = params.get("features", "none")
        scaling = params.get("scaling", None if params["model"] == "lightgbm" and features == "none" else "none")
        return cls(fold, params.get("proxies", 1.0), params.get("encoding", "plain"), features, scaling)

    @property
    def encoded(self) -> Recipe:
        return Recipe(*self[:3])


@dataclass(frozen=True)
class View:
    encoder: Encoder
    steps: tuple[Any, ...]  # what follows the encoder
    x: Array
    y: Array
    valid_x: Array
    categories: dict[int, int]
    classes: int

    @cached_property
    def relevance(self) -> Array:
        return relevance.of_columns(self.x, self.y, self.classes)

    def scaled(self, scaling: str) -> View:
        scaler = Scaler(self.x, self.categories, scaling)
        rows = max(10_000, MOST_DENSE_CELLS // (scaler.width or 1))
        return replace(self, y=self.y[:rows]).after(scaler, scaler.transform(self.x[:rows]))

    def after(self, step: Any, x: Array) -> View:
        x, valid_x = np.asarray(x, np.float32), np.asarray(step.transform(self.valid_x), np.float32)
        return replace(self, steps=(*self.steps, step), x=x, valid_x=valid_x, categories={})


_cache: dict[tuple[Table, Recipe], View] = {}


def view(table: Table, recipe: Recipe) -> View:
    _cache[table, recipe] = found = _cache.pop((table, recipe), None) or _make(table, recipe)
    for key in list(_cache)[:-2]:  # oldest first
        if key[0] is table and sum(held.x.nbytes + held.valid_x.nbytes for held in _cache.values()) < CACHE_BYTES:
            break
        del _cache[key]
    return found


def _make(table: Table, recipe: Recipe) -> View:
    if recipe.scaling is None:
        return _encoded(table, recipe)
    if recipe.features == "none":
        return view(table, recipe.encoded).scaled(recipe.scaling)
    if recipe.scaling != "none":
        return view(table, recipe._replace(scaling="none")).scaled(recipe.scaling)
    plain, step = view(table, recipe._replace(features="none")), _engineer(recipe.features)
    return plain.after(step, step.set_params(classify=bool(table.classes)).fit_transform(plain.x, plain.y))


def _encoded(table: Table, recipe: Recipe) -> View:
    fold, kinds = table.folds[recipe.fold], table.kinds
    train, y = table.frame.iloc[fold.train], table.y[fold.train]
    if recipe.proxies < 1 and table.sensitive is not None:
        kinds = relevance.without_proxies(train, kinds, table.sensitive[fold.train], recipe.proxies)
    encoder = Encoder(kinds, table.classes, by_target=recipe.encoding == "target")
    x, valid_x = encoder.fit_transform(train, y), encoder.transform(table.frame.iloc[fold.valid])
    return View(encoder, (), x, y, valid_x, encoder.categories, table.classes)


def _engineer(name: str) -> Any:
    if name == "nonlinear":
        from halvard_tasks.features.nonlinear import NonlinearFeatures

        return NonlinearFeatures()
    if name == "transforms":
        from halvard_tasks.features.transforms import TransformSearch

        return TransformSearch(seconds=SEARCH_SECONDS)
    from halvard_tasks.features.selection import FeatureSelector

    return FeatureSelector()
