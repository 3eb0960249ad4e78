"""`halvard validate --log`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from halvard.cli import main
from tests.cli.project import COMMAND, manifest

CAPTURES = Path(__file__).parents[1] / "worker/captures"
LOG = "Début\nEpoch 1/3\nprécision 0.5\nEpoch 2/3\nprécision 0.75\nEpoch 3/3\nprécision 0.7\n"
PATTERNS = {"patterns": [r"^(\w+) ([\d.]+)$"]}


@pytest.fixture
def validate(tmp_path):
    def run(sample, metric="loss", metrics=None, code=0, aggregate="last", **spec):
        if isinstance(sample, bytes):
            (tmp_path / "sample").write_bytes(sample)
            sample = tmp_path / "sample"
        usual = {
            "objectives": [{"metric": metric, "direction": "maximize", "aggregate": aggregate}],
            "fidelity": {"name": "epoch", "max": 3},
            "trial": COMMAND | {"image": "i", "metrics": metrics},
        }
        (tmp_path / "study.yaml").write_text(json.dumps(manifest(**usual | spec)))
        result = CliRunner().invoke(main, ["validate", str(tmp_path / "study.yaml"), "--log", str(sample)])
        assert result.exit_code == code, result.output
        return result.output.partition("\n")[2]

    return run


@pytest.mark.parametrize(
    "saved",
    [
        LOG.encode(),
        LOG.replace("\n", "\r\n").encode("utf-8-sig"),
        LOG.replace("\n", "\r\n").encode("utf-16"),
        "".join(f"[pod/a-1/trial] 2026-03-01T10:00:00.123456789Z {line}" for line in LOG.splitlines(True)).encode(),
        "".join(f"2026-03-01T10:00:00.123456789+01:00 {line}" for line in LOG.splitlines(True)).encode("utf-16"),
    ],
)
def test_it_shows_the_steps_the_score_and_the_pruning_however_the_log_was_saved(validate, saved):
    assert validate(saved, "précision", PATTERNS, aggregate="best").splitlines() == [
        "epoch 1: précision=0.5",
        "epoch 2: précision=0.75",
        "epoch 3: précision=0.7",
        "Score: précision=0.75",
        "Pruning: possible, from epoch 1 on.",
    ]


@pytest.mark.parametrize(
    ("sample", "metric", "metrics", "words"),
    [
        (CAPTURES / "lightning-rich.txt", "val_loss", None, "only at the last epoch"),
        (b"loss=1\n" * 99, "loss", None, "... and 69 more ...\nreport 85"),
        (b'{"loss": "2"}\n{"loss": 1', "loss", {"file": "log"}, "Score: loss=2\nPruning: not possible, as no step"),
        (CAPTURES / "tensorboard/lightning", "val_loss", {"tensorboard": "logs"}, "Score: val_loss=0.125"),
        (b'epoch 2\r\nloss{on="val"} 0.5\r\n', "loss", {"endpoint": {"port": 80}}, "epoch 2: loss=0.5"),
    ],
)
def test_each_kind_of_sample(validate, sample, metric, metrics, words):
    assert words in validate(sample, metric, metrics)


@pytest.mark.parametrize(
    ("sample", "metric", "metrics", "words"),
    [
        (b"lr=1 val_loss=2", "loss", None, "no loss, but lr, val_loss; did you mean val_loss?"),
        (b"lr=1 acuracy=2", "accuracy", None, "did you mean acuracy?"),
        (b"", "loss", None, "nor any other metric"),
        (b"loss=0,35", "loss", None, "not a plain number"),
        (b"epoch=1 loss=nan", "loss", None, "loss was nan at epoch 1"),
        (CAPTURES / "tensorboard/keras", "epoch_loss", {"tensorboard": "logs"}, "or validation/epoch_loss"),
    ],
)
def test_a_trial_that_would_fail_says_why(validate, sample, metric, metrics, words):
    assert words in validate(sample, metric, metrics, code=1)


def test_a_sample_of_the_wrong_kind_is_bad_input(validate):
    assert "is a folder" in validate(CAPTURES, code=2)
    assert "is not a folder" in validate(b"", metrics={"tensorboard": "logs"}, code=2)
    assert "text format" in validate(b"<html> a page", metrics={"endpoint": {"port": 80}}, code=2)
    assert "No such file" in validate(CAPTURES / "absent", code=2)
    assert "function" in validate(b"", trial={"image": "i", "function": "train:main"}, code=2)


def test_a_name_that_the_locale_cannot_spell_is_escaped(project):
    project.study(trial=COMMAND)
    (project.path / "log").write_text("précision=1 loss=2", encoding="utf-8")
    shown = project.halvard("validate", "study.yaml", "--log", "log", PYTHONIOENCODING="ascii").stdout
    assert r"pr\xe9cision=1" in shown
