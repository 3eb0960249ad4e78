"""Ensemble selection, calibration, the fairness gap and energy."""

import numpy as np
import pytest

from halvard_tasks.tabular import costs, scores, selection

Y = np.arange(50.0)


def test_opposite_errors_cancel_at_equal_weights():
    assert selection.select(Y, [Y + 1, Y - 1, Y + 9], rounds=40) == pytest.approx([0.5, 0.5, 0])


def test_one_round_keeps_the_best_alone():
    assert list(selection.select(Y, [Y + 2, Y - 1], rounds=1)) == [0, 1]


def test_only_blends_that_are_allowed_are_made():
    lines = selection.error_lines(Y, [Y + 1, Y - 1, Y - 3])
    assert list(selection.greedy(lines, False, 10, lambda weights: not weights[1])) == [0.75, 0, 0.25]
    assert selection.greedy(lines, False, 10, lambda weights: False) is None


def test_timid_probabilities_are_sharpened_and_right_ones_left_alone():
    rng = np.random.default_rng(0)
    right = rng.dirichlet([0.5, 0.5], 3000)
    truth = (rng.random(3000) < right[:, 1]).astype(int)
    assert selection.calibration(truth, selection.sharpened(right, 1 / 1.3)) == pytest.approx(1.3, abs=0.1)
    assert selection.calibration(truth, right) == 1


def test_the_gap_is_between_the_groups_that_differ_most():
    guess, groups = np.eye(2)[[1, 1, 1, 0, 1, 0, 0, 0]], np.array([0, 0, 0, 0, 2, 2, 2, 2])
    assert scores.fairness_gap(np.zeros(8, int), guess, groups) == 0.5
    assert scores.fairness_gap(np.array([-2.0, 2]), np.array([0.0, 1]), np.array([0, 1])) == 0.5


def test_energy_is_counted_across_a_wrap_or_else_called_an_estimate(tmp_path, monkeypatch):
    monkeypatch.setattr("halvard_trial.energy.RAPL", tmp_path)
    assert "estimate" in costs.energy_source()
    (zone := tmp_path / "intel-rapl:0").mkdir()
    for name, text in {"name": "package-0", "energy_uj": "0", "max_energy_range_uj": "4000000"}.items():
        (zone / name).write_text(text)

    def predict():
        (zone / "energy_uj").write_text(str((int((zone / "energy_uj").read_text()) + 3_000_000) % 4_000_000))

    assert costs.measure(None, predict)["energy_j"] == 3 and "RAPL" in costs.energy_source()
