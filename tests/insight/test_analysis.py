"""`halvard.load`, on a study's folder."""

import sys

import pytest

import halvard
from halvard.insight import plots
from tests.support.results import simulated, write_folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return halvard.load(write_folder(simulated(objectives=2, markup=True), tmp_path_factory.mktemp("study")))


def test_the_frame_has_a_row_for_each_trial(study):
    frame = study.frame()
    assert len(frame) == 60 and frame["score"].min() == study.best.score
    assert set(frame[frame["front"]]["number"]) == {found.trial for found in study.front}
    assert frame["joules"].sum() == pytest.approx(study.energy()["joules"])


@pytest.mark.parametrize("name", plots.FIGURES)
def test_plotly_accepts_each_figure(study, name):
    assert study.figure(name).data


def test_a_missing_extra_is_named(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"needs pandas.*insight extra"):
        study.frame()
