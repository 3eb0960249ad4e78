import pytest

from halvard.api.base import Metadata
from halvard.api.trial import Rung, Trial, TrialSpec, TrialStatus
from halvard.insight import energy
from halvard.insight.results import Results
from tests.support.searching import epochs, spec
from tests.support.world import study


def summary(*statuses, **changes):
    trials = [
        Trial(metadata=Metadata(name="t"), spec=TrialSpec(number=number, params={"x": 0.5}), status=status)
        for number, status in enumerate(statuses)
    ]
    return energy.summary(Results(study(spec(trial={"function": "a:b"}, **changes)), trials))


def finished(loss, joules=100, source="RAPL", **metrics):
    used = {"joules": joules, "energy_source": source, "seconds": joules / 10, "resource": 10, "target": 10}
    return TrialStatus(phase="Succeeded", score=loss, metrics={"loss": loss, **metrics}, **used)


def pruned(joules, reason="Outperformed", target=10):
    used = {"joules": joules, "energy_source": "RAPL", "seconds": joules / 10, "resource": 1, "target": target}
    return TrialStatus(phase="Pruned", reason=reason, **used)


def test_totals_are_labelled():
    assert summary()["words"] == ["No trial's energy is known yet."]
    assert summary(finished(1, 3600))["words"] == ["The trials used 1 Wh and 0.475 g of CO2 (measured by RAPL)."]
    mixed = summary(finished(1), finished(1, source="NVML+estimate"))
    assert (mixed["joules"], mixed["source"], mixed["is_estimate"]) == (200, "NVML+RAPL+estimate", True)
    assert "estimated" in mixed["words"][0]


def test_savings_leave_out_starting_up_and_what_a_deadline_cut():
    found = summary(finished(1), pruned(50), pruned(2), pruned(10, "DeadlineReached"), fidelity=epochs(10))
    assert found["saved"] == pytest.approx({"full_trainings": 1.8, "seconds": 10.8, "joules": 9 * 10 + 9 * 2})


def test_what_restart_trains_twice_is_taken_off():
    winner = finished(1).model_copy(update={"rungs": [Rung(resource=level, metrics={}) for level in (1, 3, 10)]})
    found = summary(winner, pruned(10, target=1), fidelity=epochs(10, promotion="restart"))
    assert found["saved"]["full_trainings"] == pytest.approx(0.9 - 0.4)


def test_a_leaner_model_repays_the_search():
    costs = {1: 0.5, 2: 0.25, 3: 0.375, 4: 0.125}
    trials = [finished(loss, prediction_joules=joules) for loss, joules in costs.items()]
    found = summary(*trials)["break_even"]
    assert [(each["trial"], each["against"], each["predictions"]) for each in found] == [(1, 0, 1600), (3, 0, 1067)]
    limited = summary(*trials, constraints=[{"metric": "prediction_joules", "max": 0.2}])["break_even"]
    assert [(each["trial"], each["against"]) for each in limited] == [(3, 0)]
    assert summary(finished(1), finished(2))["break_even"] == []


@pytest.mark.parametrize(
    ("task", "predictions"),
    [
        ({"tabular": {"data": "a.csv", "target": "y"}}, 1000),
        ({"architecture": {"data": "a", "hardware": {"batch": 8}}}, 8),
    ],
)
def test_a_tasks_energy_is_for_many_predictions(task, predictions):
    assert energy._prediction_metric(study({"task": task, "budget": {"trials": 1}}).spec) == ("energy_j", predictions)
