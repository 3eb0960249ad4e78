"""Each method as a whole study. They share one warm worker."""

import numpy as np
import pytest

from benchmarks.gpu import study
from halvard_tasks import model_file
from halvard_tasks.architecture.space import ACROSS_TRIALS, SHARING
from tests.support.cluster import REPOSITORY
from tests.tasks.architecture.stripes import stripes


@pytest.mark.parametrize("method", ["auto", *ACROSS_TRIALS, *SHARING])
def test_one_word_changes_the_method(tmp_path, monkeypatch, method):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "examples/architecture"))
    images = stripes(120)
    np.savez(data := tmp_path / "data.npz", x=images.images.numpy(), y=images.labels.numpy())
    task = {"data": str(data), "space": "network:Network", "method": method, "epochs": 2}
    status = study(tmp_path, task, trials=2)
    assert status.trials.succeeded == 2
    assert status.task.scores["test_accuracy"] > 0.9
    report = model_file.report(status.task.model)
    assert (report["method"], report["best"]) == (method, status.best.trial)
    assert set(report["leaderboard"][0]["design"]) == {"first", "second", "pool"}
