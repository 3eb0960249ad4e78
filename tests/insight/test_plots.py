"""The figures, as data."""

import html
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.insight import plots
from halvard.insight.plots import scales, selection, text
from halvard.insight.results import Results
from tests.support.results import MARKUP, simulated, training

PLAIN = [name for name in plots.FIGURES if name not in plots.EXPLAINED]
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def trace(figure, name):
    return next(each for each in figure["data"] if each["name"] == name)


@pytest.fixture(scope="module")
def marked():
    objectives = [{"metric": metric, "direction": "minimize"} for metric in (MARKUP, "latency")]
    return simulated(objectives=objectives, markup=True, measure=lambda *at: (m := training(*at)) | {MARKUP: m["loss"]})


@pytest.mark.parametrize("name", PLAIN)
def test_a_figure_is_svg_and_keeps_markup_as_text(marked, name):
    figure = plots.FIGURES[name](marked, theme="dark")
    assert {each["type"] for each in figure["data"]} in ({"scatter"}, {"bar"})
    assert not re.search(r"<img|<b>bold|; %\{x", json.dumps(figure, allow_nan=False))


@pytest.mark.parametrize("name", plots.FIGURES)
def test_an_empty_study_has_nothing_to_draw(marked, name):
    with pytest.raises(plots.NothingToDraw):
        plots.FIGURES[name](Results(marked.study, []))


@seeded
@given(st.text("<>&%${};#ab/\"'", max_size=40))
def test_escaped_text_reads_as_it_was_written(written):
    assert not set(text.escaped(written)) & set("<>%$")
    assert html.unescape(text.escaped(written)) == written


@seeded
@given(st.lists(st.floats(-1e200, 1e200), min_size=1), st.sampled_from([1, -1]))
def test_a_scale_holds_the_best_value(values, sign):
    scale = scales.Scale.of(values, sign)
    assert scale.holds(min(values, key=lambda value: sign * value))
    json.dumps([scale.axis(""), *map(scale.pinned, values)], allow_nan=False)


def test_diverged_trials_do_not_flatten_the_axis():
    figure = plots.FIGURES["best_over_time"](simulated(fidelity=False, diverging=0.25))
    assert figure["layout"]["yaxis"]["type"] == "linear" and figure["layout"]["yaxis"]["range"][1] < 2
    assert "triangle-up" in trace(figure, "Trial")["marker"]["symbol"]


def test_the_best_so_far_is_feasible_and_compute_counts_every_trial():
    results = simulated(fidelity=False, constraints=[{"metric": "latency", "max": 9}])
    line = trace(plots.FIGURES["best_over_compute"](results), "Best so far")
    assert line["y"] == sorted(line["y"], reverse=True) and line["y"][-1] == results.study.status.best.score
    assert line["x"][-1] * 60 == pytest.approx(sum(trial.status.seconds for trial in results.trials))


def test_thinning_keeps_the_front_and_the_share_of_failures():
    results = simulated(600, objectives=2, fidelity=False, failures=0.2)
    drawn, note = selection.thinned(results, results.trials, 100)
    assert {found.trial for found in results.front} <= set(selection.numbers(drawn))
    assert sum(trial.status.phase == "Failed" for trial in drawn) == round(results.study.status.trials.failed / 6)
    assert f"{len(drawn)} of 600" in note


def test_other_metrics_and_directions_get_other_axes():
    goals = [("loss", "minimize"), ("loss", "minimize"), ("loss", "maximize"), ("accuracy", "maximize")]
    studies = [simulated(5, fidelity=False, objectives=[{"metric": m, "direction": d}]) for m, d in goals]
    assert [each["yaxis"] for each in plots.compare(studies)["data"]] == ["y", "y", "y2", "y3"]
