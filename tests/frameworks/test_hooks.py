"""The hooks in real Trainers: what the output reader makes of a command's output, and what a function's trial hears."""

import importlib
import os
import pickle
from contextlib import closing

import pytest

from halvard_trial.function.channel import Channel
from halvard_trial.function.trial import Trial, TrialStopped
from halvard_trial.output import OutputReader
from tests.worker.harness import assignment, settled

pytestmark = pytest.mark.frameworks

PACKAGES = {"lightning": "lightning.pytorch", "pytorch_lightning": "pytorch_lightning"}
BATCHES, EPOCHS = 4, 3
BY_EPOCH = [(1, 4), (2, 8), (3, 12)]  # the objective is the number of updates so far


def lightning(trial=None, package="lightning", bar=None, fidelity=None, stream=False, chatty=False, **options):
    import torch

    pl = importlib.import_module(PACKAGES[package])

    class Counter(pl.LightningModule):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def training_step(self, batch):
            self.log("trained", self.global_step + 1.0, on_step=False, on_epoch=True, reduce_fx="max", batch_size=1)
            return self.weight.sum()

        def validation_step(self, batch):
            self.log("eval_loss", float(self.global_step), prog_bar=True, batch_size=1)

        def on_validation_epoch_end(self):
            if chatty and not self.trainer.sanity_checking:
                print(f"eval_loss={self.global_step}")

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(range(BATCHES))

    hook = importlib.import_module(f"halvard_trial.hooks.{package}").HalvardCallback(trial, fidelity=fidelity)
    callbacks = [hook if trial else pickle.loads(pickle.dumps(hook)), *([getattr(pl.callbacks, bar)()] if bar else [])]
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": bool(bar)}
    trainer = pl.Trainer(max_epochs=EPOCHS, accelerator="cpu", callbacks=callbacks, **quiet, **options)
    load = torch.utils.data.DataLoader
    trainer.fit(model := Counter(), load(Stream() if stream else range(BATCHES)), load(range(2)))
    return lambda: trainer.validate(model, load(range(2)), verbose=False)


def hugging_face(trial=None, fidelity=None, **options):
    import torch
    from transformers import Trainer, TrainingArguments

    from halvard_trial.hooks.transformers import HalvardCallback

    class Counter(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight, self.updates = torch.nn.Parameter(torch.zeros(1)), 0

        def forward(self, x, labels):
            self.updates += self.training
            return {"loss": self.weight.sum() * 0 + self.updates}

    options = {"eval_strategy": "epoch", "save_strategy": "no", "use_cpu": True, "logging_steps": 1} | options
    arguments = TrainingArguments("output", num_train_epochs=EPOCHS, per_device_train_batch_size=1, **options)
    data = [{"x": 0, "labels": 0}] * BATCHES
    callbacks = [HalvardCallback(trial, fidelity=fidelity)]
    trainer = Trainer(Counter(), arguments, train_dataset=data, eval_dataset=data, callbacks=callbacks)
    trainer.train()
    return trainer.evaluate


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    """The frameworks write files, and set variables that later tests' programs would inherit."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))


class Worker:
    """The worker's end of a function's trial."""

    def __init__(self, fidelity="epoch", **fields):
        (ours, their_outgoing), (theirs, our_outgoing) = os.pipe(), os.pipe()
        self.channel, self._theirs = Channel(ours, our_outgoing), Channel(theirs, their_outgoing)
        self.trial = Trial(assignment(objectives=["eval_loss"], fidelity=fidelity, **fields), self._theirs)

    def heard(self, metric="eval_loss"):
        with closing(self.channel), closing(self._theirs):
            return [(report["step"], report["metrics"][metric]) for report in self.channel.arrived()]


@pytest.mark.parametrize(
    ("train", "options"),
    [
        *((lightning, {"package": p, "bar": bar}) for p in PACKAGES for bar in ("RichProgressBar", "TQDMProgressBar")),
        (lightning, {}),
        (lightning, {"chatty": True}),
        (lightning, {"bar": "TQDMProgressBar", "val_check_interval": 0.5}),
        (hugging_face, {}),
        (hugging_face, {"eval_on_start": True}),
        (hugging_face, {"eval_strategy": "steps", "eval_steps": 2}),
    ],
)
def test_a_commands_output_is_read_epoch_by_epoch(train, options, capfd):
    train(**options)
    reader = OutputReader(assignment(objectives=["eval_loss"], fidelity="epoch", resource=EPOCHS))
    live = reader.feed(capfd.readouterr().out.encode())
    assert list(dict(settled(live + reader.finish(), "eval_loss")).items()) == BY_EPOCH
    assert settled(live, "eval_loss")[0] == BY_EPOCH[0]
    assert reader.take_warnings() == []


@pytest.mark.parametrize("train", [lightning, hugging_face])
def test_a_command_may_count_updates(train, capfd):
    train(fidelity="step")
    reader = OutputReader(assignment(objectives=["eval_loss"], fidelity="step", resource=12))
    points = reader.feed(capfd.readouterr().out.encode()) + reader.finish()
    assert dict(settled(points, "eval_loss")) == {4: 4, 8: 8, 12: 12}


@pytest.mark.parametrize(("train", "options"), [(lightning, {}), (hugging_face, {"eval_on_start": True})])
@pytest.mark.parametrize(("fidelity", "steps"), [("epochs", [1, 2, 3]), ("step", [4, 8, 12]), ("share", [None] * 3)])
def test_a_function_reports_each_validation_of_a_trained_model_in_its_fidelity(train, options, fidelity, steps):
    worker = Worker(fidelity)
    train(worker.trial, **options)
    assert worker.heard() == list(zip(steps, [4, 8, 12], strict=True))


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"val_check_interval": 0.5}, [0.5, 1, 1.5, 2, 2.5, 3]),
        ({"check_val_every_n_epoch": 2}, [2]),
        ({"limit_train_batches": 2}, [1, 2, 3]),
        ({"stream": True}, [1, 2, 3]),
    ],
)
def test_lightning_counts_the_epochs_that_are_done(options, steps):
    worker = Worker()
    lightning(worker.trial, **options)
    assert [step for step, _ in worker.heard()] == steps


def test_lightning_without_validation_reports_its_training():
    worker = Worker()
    lightning(worker.trial, limit_val_batches=0)
    assert worker.heard("trained") == BY_EPOCH


@pytest.mark.parametrize(("train", "step"), [(lightning, None), (hugging_face, EPOCHS)])
def test_a_validation_after_the_training_adds_no_step(train, step):
    worker = Worker()
    train(worker.trial)()
    assert worker.heard() == [*BY_EPOCH, (step, 12)]


@pytest.mark.parametrize("train", [lightning, hugging_face])
def test_a_stop_unwinds_the_trainer(train):
    worker = Worker()
    worker.channel.send("stop")
    with pytest.raises(TrialStopped):
        train(worker.trial)
    assert worker.heard() == []


def test_other_ranks_are_silent(monkeypatch):
    for name in ("lightning.pytorch.Trainer.is_global_zero", "transformers.Trainer.is_world_process_zero"):
        monkeypatch.setattr(name, (lambda self: False) if "world" in name else False)
    worker = Worker()
    lightning(worker.trial)
    hugging_face(worker.trial)
    assert worker.heard() == []
