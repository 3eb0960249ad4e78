import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from halvard.search.gp.kernel import Inputs, Kernel, matern
from halvard.search.gp.posterior import Posterior

KERNEL = Kernel(np.array([0, 1]), np.log([1 / 27, 1]))
NOTHING = Inputs(np.empty((0, 2)), np.empty(0, int), np.empty(0, int))


def both_rungs(count=20):
    points = np.random.default_rng(0).random((count, 2)) - 0.5
    return Inputs(np.vstack([points, points]), np.repeat([0, 1], count), np.tile(np.arange(count), 2))


def test_the_kernel_at_one_length():
    assert matern(np.zeros((1, 1)), np.ones((1, 1)))[0][0, 0] == pytest.approx(0.52399, abs=1e-5)


def test_the_likelihoods_gradient():
    inputs, rng = both_rungs(), np.random.default_rng(1)
    targets, settings = rng.normal(size=len(inputs)), KERNEL.expected + rng.normal(0, 0.2, len(KERNEL.expected))
    numeric = approx_fprime(settings, lambda at: KERNEL.cost(at, inputs, targets)[0], 1e-6)
    np.testing.assert_allclose(KERNEL.cost(settings, inputs, targets)[1], numeric, rtol=1e-3, atol=1e-3)


def test_it_learns_what_matters_and_how_far_a_low_rung_can_be_trusted():
    inputs = both_rungs()
    x, y = inputs.points.T
    faithful = KERNEL.fit(inputs, np.sin(6 * x) + 5 * inputs.rungs)
    unrelated = KERNEL.fit(inputs, np.where(inputs.rungs, np.sin(6 * x), np.sin(6 * y)))
    assert math.exp(faithful[1] - faithful[0]) > 5
    assert KERNEL.between_rungs(faithful)[0, 1] > 0.9 > 0.5 > KERNEL.between_rungs(unrelated)[0, 1]


def test_a_running_trial_shrinks_the_doubt_and_leaves_the_mean():
    inputs, corner = both_rungs(5), np.array([[0.5, 0.5]])
    running = Inputs(corner, np.array([1]), np.array([99]))
    (mean, doubt), (later_mean, later_doubt) = (
        Posterior(KERNEL, KERNEL.expected, inputs, inputs.points[:, 0], pending).predict(corner)
        for pending in (NOTHING, running)
    )
    assert later_mean == pytest.approx(mean) and later_doubt < doubt / 3
