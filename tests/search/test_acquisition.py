import math

import numpy as np
import pytest

from halvard.search import acquisition, pareto

ONE = np.ones(1)


def test_log_expected_improvement_holds_where_the_plain_one_underflows():
    assert acquisition.log_expected_improvement(40 * ONE, ONE, 0)[0] == pytest.approx(-808.2986, abs=1e-4)
    assert acquisition.log_expected_improvement(0 * ONE, 2 * ONE, 0)[0] == pytest.approx(math.log(0.79788456))
    slope = np.diff(acquisition.log_expected_improvement(np.linspace(-5, 60, 1000), ONE, 0))
    assert (slope < 0).all()


def test_the_probability_of_improvement_at_the_best_is_a_half():
    assert np.exp(acquisition.log_probability_of_improvement(0 * ONE, ONE, 0))[0] == pytest.approx(0.5)


def test_a_confidence_bound_with_no_doubt_picks_the_lowest_mean():
    means, deviations = np.array([2.0, 1.0, 3.0]), np.array([1.0, 0.1, 9.0])
    assert [acquisition.confidence_bound(means, deviations, beta).argmax() for beta in (0, 4)] == [1, 2]


def test_max_value_entropy_at_the_sampled_minimum():
    assert acquisition.max_value_entropy(0 * ONE, ONE, np.zeros(3))[0] == pytest.approx(math.log(2))


def test_hypervolume_improvement_is_exact_when_certain_and_agrees_with_sampling_when_not():
    front, reference = np.array([[1.0, 3], [2, 2], [3, 1]]), np.array([4.0, 4])
    boxes, mean = pareto.open_boxes(front, reference), np.array([[1.5, 1.5]])

    def expected(deviation):
        return np.exp(acquisition.log_hypervolume_improvement(mean, np.full((1, 2), deviation), boxes))[0]

    assert expected(1e-6) == pytest.approx(1.25)
    draws = np.random.default_rng(0).normal(mean, 0.8, (1500, 2))
    gains = [pareto.hypervolume(np.vstack([front, draw]), reference) - 6 for draw in draws]
    assert expected(0.8) == pytest.approx(np.mean(gains), rel=0.06)
