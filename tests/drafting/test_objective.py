"""The guessed objective is one that a trial really reads from what the statement prints."""

import logging

import pytest

from halvard_trial.output import OutputReader
from tests.drafting.drafts import LR, draft, spec
from tests.worker.harness import assignment

EPOCHS = 'parser.add_argument("--epochs", type=int, default=9)\n'
# In each, `v` is the value to tune for, and `t` is not.
PRINTS = {
    'print(f"loss={t} val_loss={v:.2f}")': ("val_loss", "minimize"),
    'print(f"Val loss: {v} Train loss: {t}")': ("Val loss", "minimize"),
    'print("val_acc=%.2f best_val_acc=%s" % (v, t))': ("val_acc", "maximize"),
    'print("Test set: Average loss: {:.4f}, Accuracy: {}/{}".format(v, t, t))': ("Average loss", "minimize"),
    'print("validation error", v); print("train error", t)': ("validation_error", "minimize"),
    'print(f"[val] loss: {v:8.2f}"); print(f"[train] loss: {t}")': ("val_loss", "minimize"),
    'print(f"val | loss {t}, acc {v}. Train | acc {t}")': ("val_acc", "maximize"),
    'print("auc=" + str(v))': ("auc", "maximize"),
    'import json; print(json.dumps({"train/loss": t, "eval/loss": v}))': ("eval/loss", "minimize"),
    'line = f"rmse: {v}"; print(line)': ("rmse", "minimize"),
    'logging.getLogger().setLevel(logging.INFO); logging.info("f1: %.2f", v)': ("f1", "maximize"),
}


@pytest.mark.parametrize("statement", PRINTS)
def test_the_objective_is_read_from_the_real_output(statement, capsys, caplog):
    found = spec(LR + statement)
    (objective,) = found.objectives
    with caplog.at_level(logging.INFO):
        exec(statement, {"v": 0.25, "t": 9, "logging": logging})
    source = {"patterns": found.trial.metrics.patterns} if found.trial.metrics else {}
    reader = OutputReader(assignment(objectives=[objective.metric], source=source))

    points = reader.feed((capsys.readouterr().out + "\n".join(caplog.messages)).encode()) + reader.finish()

    assert (objective.metric, objective.direction) == PRINTS[statement]
    assert {point.metrics[objective.metric] for point in points if objective.metric in point.metrics} == {0.25}


@pytest.mark.parametrize(
    "statement",
    ['logging.info(f"loss={x}")', 'print(f"loss={x}", file=log)', 'print(f"loss={x:,}")', 'print(f"loss={args.loss}")'],
)
def test_what_would_not_be_read_is_not_taken_for_a_metric(statement):
    assert "no printed name is known" in draft(LR + statement).all_notes[0]


@pytest.mark.parametrize(
    ("body", "promotion"),
    [
        ('for e in r: print(f"Epoch {e} loss={x}")', "continue"),
        ('def test(): print(f"loss={x}")\nfor e in r: print("epoch", e); test()', "continue"),
        ("model.fit(x, y, validation_split=0.2)", "continue"),
        ('for e in r: print(f"loss={x}")', "restart"),
        ('for e in r: print("epoch", e)\nprint(f"loss={x}")', "restart"),
    ],
)
def test_trials_are_stopped_midway_only_if_the_output_allows(body, promotion):
    assert spec(LR + EPOCHS + body).promotion == promotion
