import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from halvard_tasks.contract import TaskError
from halvard_tasks.features import kmers
from halvard_tasks.features.kmers import PROTEIN, KmerFeatures
from halvard_tasks.features.nonlinear import NonlinearFeatures
from halvard_tasks.features.selection import FeatureSelector
from halvard_tasks.features.series import SeriesFeatures
from halvard_tasks.features.transforms import TransformSearch

pytestmark = pytest.mark.filterwarnings("error")
FORMULAS = [NonlinearFeatures(), TransformSearch(max_candidates=500)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def score(X, y, *steps):
    """Of a linear model, on rows that it was not fitted on: R², or accuracy."""
    model = make_pipeline(*steps, StandardScaler(), Ridge() if y.dtype.kind == "f" else RidgeClassifier())
    cut = len(y) * 2 // 3
    return pickle.loads(pickle.dumps(model.fit(X[:cut], y[:cut]))).score(X[cut:], y[cut:])


def words(rng, alphabet, rows=600, length=40):
    return ["".join(row) for row in rng.choice(list(alphabet), (rows, length))]


@pytest.mark.parametrize("transformer", FORMULAS, ids=repr)
def test_formulas_find_a_product_and_a_quotient(rng, transformer):
    X = np.column_stack([rng.normal(size=(900, 4)), rng.uniform(0.2, 3, 900)])
    y = X[:, 0] * X[:, 1] + X[:, 2] / X[:, 4] / 2 + rng.normal(0, 0.1, 900)
    assert score(X, y) < 0.4
    assert score(X, y, transformer := clone(transformer)) > 0.9
    assert {"(a * b)", "(b * a)"} & set(transformer.get_feature_names_out(list("abcde")))


@pytest.mark.parametrize("transformer", FORMULAS, ids=repr)
def test_formulas_separate_classes(rng, transformer):
    X = rng.normal(size=(900, 4))
    y = np.where(X[:, 2] > 0.8, "high", np.where(X[:, 0] * X[:, 1] > 0, "same", "other"))
    assert score(X, y) < 0.7
    assert score(X, y, clone(transformer)) > 0.8


def test_the_search_goes_through_a_step_that_is_useless_alone(rng):
    X = rng.normal(size=(900, 4))
    assert score(X, np.sin(X[:, 0] - X[:, 1]), TransformSearch(max_candidates=500)) > 0.98


def test_the_search_keeps_to_its_budget(rng):
    X = rng.normal(size=(200, 4))
    assert TransformSearch(max_candidates=30).fit(X, X[:, 0] ** 2).tried_ == 30
    assert TransformSearch(seconds=0).fit_transform(X, X[:, 0] ** 2).shape == X.shape


@pytest.mark.parametrize("transformer", FORMULAS, ids=repr)
def test_formulas_add_nothing_to_noise_or_to_a_linear_target(rng, transformer):
    X = rng.normal(size=(400, 6))
    for y in (rng.normal(size=400), rng.integers(0, 3, 400), X @ np.arange(6) + rng.normal(size=400)):
        assert clone(transformer).fit_transform(X, y).shape == X.shape
    for _ in range(4):
        assert not clone(transformer).fit(rng.lognormal(size=(300, 6)), rng.lognormal(size=300)).formulas_


@pytest.mark.parametrize("transformer", [*FORMULAS, FeatureSelector()], ids=repr)
def test_awkward_numbers(rng, transformer):
    X = rng.normal(size=(400, 5)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 0]
    X[:, 2], X[:, 3], X[:5, 0], X[5:8, 1], X[8, 4] = 7, np.nan, np.nan, np.inf, 3e38
    fitted, new = clone(transformer).fit(X, y), np.array([[0] * 5, [np.nan] * 5, [np.inf] * 5], np.float32)
    out = fitted.transform(new)
    assert out.dtype == np.float32 and out.shape[1] == len(fitted.get_feature_names_out()) != 5
    assert np.isfinite(out[:, 5:]).all()
    np.testing.assert_array_equal(out, clone(transformer).fit(X, y).transform(new))
    for few, target in [(X[:2], y[:2]), (X[:, 2:4], y), (X, y * 0), (X[:, :1] > 0, y)]:
        assert 1 <= clone(transformer).fit_transform(few, target).shape[1] <= few.shape[1]
    with pytest.raises(TaskError, match="fitted on 5 columns"):
        fitted.transform(X[:, :2])


def test_selection_keeps_an_interaction_and_says_why_the_rest_go(rng):
    X = pd.DataFrame(rng.normal(size=(1000, 22))).add_prefix("x")
    y = X["x0"] * X["x1"] + X["x0"] / 5
    X = X.assign(twin=X["x0"] + rng.normal(0, 0.05, 1000), flat=1.0, rare=X["x2"].where(X.index < 20))
    selector = FeatureSelector().fit(X, y)
    kept = set(selector.get_feature_names_out())
    assert "x1" in kept and len(kept & {"x0", "twin"}) == 1
    assert len(kept) <= 3  # about one column of noise beats all the shuffled ones by chance
    assert selector.dropped_.get("twin", selector.dropped_.get("x0")) == "collinear"
    assert [selector.dropped_[name] for name in ("flat", "rare", "x8")] == ["constant", "mostly missing", "unimportant"]
    assert FeatureSelector().fit_transform(X, rng.integers(0, 3, 1000)).shape[1] <= 3


def test_series_statistics_find_a_frequency_whatever_the_phase(rng):
    frequency = rng.uniform(0.3, 2.5, 300)
    X = np.sin(frequency[:, None] * np.arange(48) + rng.uniform(0, 2 * np.pi, (300, 1))) + rng.normal(0, 0.3, (300, 48))
    assert score(X, frequency) < 0.1
    assert score(list(X), frequency, SeriesFeatures()) > 0.95
    assert score(list(X), frequency > 1.4, SeriesFeatures()) > 0.9
    for noise in (rng.normal(size=300), rng.integers(0, 4, 300)):
        assert SeriesFeatures().fit_transform(list(X), noise).shape == (300, 0)


def test_awkward_series(rng):
    fitted = SeriesFeatures().fit([rng.normal(size=n) for n in range(26, 40)])
    cells = pd.Series([np.array([1, np.nan, 3, np.inf, 5]), np.array([]), None, np.ones(1), np.full(9, 1e300)])
    found = pd.DataFrame(fitted.transform(cells.to_frame()), columns=fitted.get_feature_names_out())
    assert np.isfinite(found.to_numpy()).all()
    assert found["length"].tolist() == [3, 0, 0, 1, 9]
    assert found.loc[0, ["mean", "slope", "last", "range"]].tolist() == [3, 2, 5, 4]
    np.testing.assert_array_equal(fitted.transform(cells[:1]), found[:1])


@pytest.mark.parametrize(("alphabet", "motif", "decoy"), [("ACGT", "GATTAC", "TCATGA"), (PROTEIN, "WYH", "HYW")])
def test_kmers_find_a_motif_wherever_it_is(rng, alphabet, motif, decoy):
    y, places = rng.integers(0, 2, 600), rng.integers(0, 40, 600)
    X = [
        w[:at] + (motif if has else decoy) + w[at:] for w, at, has in zip(words(rng, alphabet), places, y, strict=True)
    ]
    by_place = np.array([[letter == each for letter in word for each in alphabet] for word in X], float)
    assert score(by_place, y) < 0.65
    assert score(X, y, transformer := KmerFeatures()) > 0.95
    assert motif in transformer.get_feature_names_out()
    for noise in (rng.normal(size=600), rng.random(600) < 0.02):
        assert KmerFeatures().fit_transform(X, noise).shape == (600, 0)


def test_kmers_are_counted_within_each_sequence(rng, monkeypatch):
    fitted = KmerFeatures(max_features=10_000).fit(words(rng, "ACGU", 5))
    cells = ["ACGU", "acnu", "", None, "A", "C", "ACGT", "é?"]
    found = pd.DataFrame(fitted.transform(cells), columns=fitted.get_feature_names_out())
    assert found["AC"].tolist() == found["A..U"].tolist() == [0.25, 0.25, 0, 0, 0, 0, 0.25, 0]
    assert found["GC content"].tolist() == [0.5, 0.25, 0, 0, 0, 1, 0.5, 0]
    monkeypatch.setattr(kmers, "BATCH", 4)
    np.testing.assert_array_equal(fitted.transform(cells), found)
    assert fitted.transform([]).shape == (0, found.shape[1])
