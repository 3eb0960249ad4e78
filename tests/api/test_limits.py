"""The limits that only show as a study runs, and the page that states them all. `manifests.LIMITS` has the others."""

import json
import re
from pathlib import Path

import pytest

from halvard import Search
from halvard.api import limits
from halvard.api.results import MOST_ON_FRONT
from halvard.api.validation import InvalidStudyError, parse_study
from halvard.search.record import CURVE_POINTS
from tests.api.largest import LARGEST, largest
from tests.api.manifests import LIMITS, Changes, study
from tests.support.searching import drive, epochs, restarted, spec, stored

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text()


def test_the_page_states_each_limit() -> None:
    stated = {(what, int(most.replace(",", ""))) for what, most in re.findall(r"^\| (.+?) \| ([\d,]+)", PAGE, re.M)}
    assert stated >= {
        *((re.sub(r"\[\d+\]", "[]", f"`{limit.field}`"), limit.most) for limit in LIMITS.values()),
        ("The study's size", limits.MOST_KIB),
        ("Trials", limits.MOST_TRIALS),
        ("A trial's metrics", limits.MOST_METRICS),
        ("A metric's name", limits.LONGEST_METRIC),
        ("A trial's curve", CURVE_POINTS),
        ("The front", MOST_ON_FRONT),
    }


@pytest.mark.parametrize("budget", [{"duration": "48h"}, {"fullTrainings": 1000}])
@pytest.mark.parametrize("scheduler", ["none", "adaptive", "hyperband", "pbt"])
def test_any_budget_stops_at_the_most_trials(monkeypatch: pytest.MonkeyPatch, budget: dict, scheduler: str) -> None:
    monkeypatch.setattr(limits, "MOST_TRIALS", 30)
    search = Search(spec(scheduler=scheduler, fidelity=epochs(9), budget=budget))
    drive(search, workers=3)

    assert len(search.history) == 30
    assert search.best
    assert (search.ending.reason, search.ending.failed) == ("TrialLimitReached", False)
    assert restarted(search).ending == search.ending


@pytest.mark.parametrize(
    ("others", "kept", "named"),
    [
        ([f"m{n}" for n in range(64)], 64, None),
        ([f"m{n}" for n in range(500)], 64, "m64"),
        (["a" * 100, "b" * 101], 1, "b" * 100),
        (["é" * 50, "é" * 51], 1, "é" * 51),
    ],
    ids=["enough", "too-many", "too-long", "too-long-in-bytes"],
)
def test_a_trial_says_when_it_left_out_metrics_and_keeps_its_goals(others: list, kept: int, named: str | None) -> None:
    size = "s" * 253
    search = Search(spec(constraints=[{"metric": size, "max": 2}], budget={"trials": 2}))
    drive(search, lambda job, _: dict.fromkeys([*([] if job.trial else others), size, "loss"], 1), workers=2)

    crowded, modest = (trial.status for trial in stored(search))
    assert (crowded.phase, list(crowded.metrics)) == ("Succeeded", [*others[:kept], size, "loss"])
    assert (crowded.reason, modest.reason) == (named and "MetricsLeftOut", None)
    assert not named or f"such as {named}:" in crowded.message


def test_too_large_a_study_is_refused_by_its_largest_field() -> None:
    parse_study(study({"trial.args": ["#" * 100_000] * 7}))
    with pytest.raises(InvalidStudyError, match=r"^spec\.trial: makes the study 78\d KiB"):
        parse_study(study({"trial.args": ["#" * 100_000] * 8}))


@pytest.mark.parametrize("changes", LARGEST.values(), ids=LARGEST)
def test_the_largest_study_and_trial_leave_etcd_room_for_annotations(changes: Changes) -> None:
    for resource in largest(changes):
        assert 512 < len(json.dumps(resource.dump(), separators=(",", ":"))) / 1024 < 1536 - 256
