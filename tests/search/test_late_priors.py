import numpy as np
import pytest

from halvard import Search
from tests.support.searching import X, drive, spec, stored

Y = X | {"name": "y"}
PRIOR = {"prior": {"value": 0.85, "confidence": "high"}}


def carried_on(sampler, before, loss, parameters):
    earlier = Search(spec([X, Y], budget={"trials": before}))
    drive(earlier, loss)
    return drive(Search(spec(parameters, sampler, budget={"trials": before + 12}), stored(earlier)), loss)


@pytest.mark.parametrize(("sampler", "before"), [("gp", 60), ("tpe", 520)])
def test_a_prior_given_late_draws_the_next_trials(sampler, before):
    def loss(job, _):
        return (job.params["x"] - 0.3) ** 2 + 0.03 * np.random.default_rng(job.trial).normal()

    jobs = carried_on(sampler, before, loss, [X, Y | PRIOR])
    assert sum(abs(job.params["y"] - 0.85) < 0.1 for job in jobs[1:6]) >= 4


def test_a_wrong_prior_given_late_is_soon_given_up():
    jobs = carried_on("gp", 60, lambda job, _: (job.params["x"] - 0.3) ** 2 + job.params["y"], [X, Y | PRIOR])
    assert all(job.params["y"] < 0.3 for job in jobs[-3:])
