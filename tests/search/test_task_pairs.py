"""What the user knows, in a space that a task's survey has narrowed."""

from halvard import Search
from halvard.api.searched import searched_spec
from halvard.api.tasks import TaskStatus
from halvard.api.validation import parse_study
from tests.support.searching import drive

SERIES = {"data": "sales.csv", "target": "units", "time": "month", "horizon": 6}


def surveyed(**spec):
    """So few rows rule out the networks."""
    spec = {"task": {"forecasting": SERIES}, "budget": {"trials": 12}} | spec
    study = parse_study({"metadata": {"name": "sales"}, "spec": spec})
    return searched_spec(study, TaskStatus(revision=1, data={"rows": 100, "torch": 1}))


def test_a_forbidden_combination_may_name_a_parameter_that_the_survey_took_away():
    search = Search(surveyed(forbidden=[{"above": {"net.width": 100}}, {"when": {"model": ["naive", "mlp"]}}]))
    models = {job.params["model"] for job in drive(search, lambda job, step: job.trial / step)}
    assert models == {"theta", "ets", "ar", "lightgbm"}


def test_a_pick_for_a_model_that_was_ruled_out_is_not_given_to_another():
    picks = [{"model": "mlp", "window": 7.5}, {"model": "ar", "ar.lags": 17}]
    assert Search(surveyed(handPicked=picks)).ask().params["ar.lags"] == 17
