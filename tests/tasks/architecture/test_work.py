"""The runs of a study, in this process, with real trials and checkpoints."""

import json
import math
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from halvard.api.fit import fit_test
from halvard.api.tasks import Task
from halvard.api.validation import parse_spec
from halvard_tasks import model_file
from halvard_tasks.architecture import attempt, export, pacing, saved, sharing, spaces, sparse, work
from halvard_tasks.architecture.choices import Choice, fixed, menu
from halvard_tasks.architecture.hardware.size import model_mb
from halvard_tasks.architecture.training import Trainer, judge
from halvard_tasks.contract import Means, Orders, TaskError
from halvard_trial import Trial
from halvard_trial.protocol import Assignment
from tests.tasks.architecture.stripes import stripes

TINY, AWKWARD, BRANCHING = (f"{__name__}:{name}" for name in ("tiny", "awkward", "Branching"))
SEARCH = {"seed": 3, "rate": 1.0}


def tiny(shape, classes, **more):
    options = {"thin": nn.Conv2d(1, 4, 1), "wide": nn.Conv2d(1, 4, 5, padding=2), **more}
    only = Choice("only", {"relu": nn.ReLU()})
    return nn.Sequential(Choice("conv", options), nn.BatchNorm2d(4), only, nn.Flatten(), nn.Linear(4 * 64, classes))


class Hungry(nn.Module):
    def forward(self, images):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 9 GiB. GPU 0 has a total of 8 GiB.")


def awkward(shape, classes):
    return tiny(shape, classes, huge=nn.Conv2d(1, 4, 9), hungry=Hungry())


class Branching(nn.Module):
    def __init__(self, shape, classes):
        super().__init__()
        self.body = tiny(shape, classes)

    def forward(self, images):
        return self.body(images if images.mean() > 0.5 else 1 - images)


class Evicted(Exception):
    pass


def study(folder, metrics=("accuracy",), limits=None, **task):
    folder.mkdir(exist_ok=True)
    images = stripes(320)
    np.savez(folder / "data.npz", x=images.images.numpy(), y=images.labels.numpy())
    task = Task.model_validate({"architecture": {"data": str(folder / "data.npz"), "space": TINY, "epochs": 3} | task})
    means = Means(None, 6, 1, limits or {}, metrics=[*metrics])
    orders = Orders(task.settings, means, 0, folder, folder / "model", math.inf, {})
    return orders, work.survey(orders)


def run(orders, params, number=0, evict_at=None):
    """Gives the reports."""
    reports = []

    def send(kind, step, metrics, waits):
        reports.append((step, metrics))
        if len(reports) == evict_at:
            raise Evicted

    (directory := orders.trials.setdefault(number, orders.folder / str(number))).mkdir(exist_ok=True)
    told = Assignment("run", "study", number, params, [], ["accuracy"], str(directory), resource=orders.task["epochs"])
    work.attempt(orders, Trial(told, SimpleNamespace(send=send, arrived=list)))
    return reports


def weights(orders, number=0):
    return torch.load(orders.trials[number] / saved.WEIGHTS, weights_only=True)


@pytest.mark.parametrize(("space", "screen"), [("chain", "synflow"), ("cell", "naswot"), ("mobile", "synflow")])
def test_a_screened_design_of_each_space_is_trained_and_saved(tmp_path, space, screen):
    orders, survey = study(tmp_path, space=space, screen=screen, epochs=2)
    assert len(survey.first) == 2
    assert [step for step, _ in run(orders, survey.first[0])] == [1, 2]
    assert work.finish(replace(orders, best=0))["test_accuracy"] > 0.6
    assert json.loads(saved.read(orders.output)[saved.ARCHITECTURE])["design"] == survey.first[0]


@pytest.mark.parametrize("method", ["random", "enas", "proxyless", "darts"])
def test_an_evicted_trial_repeats_no_epoch_and_ends_as_it_would_have(tmp_path, method):
    shares = method != "random"
    task, params = ({"searchEpochs": 3}, SEARCH) if shares else ({}, {"conv": "wide"})
    orders, survey = study(tmp_path / "whole", method=method, **task)
    assert bool(survey.choices) != shares
    whole = run(orders, params)
    assert [step for step, _ in whole] == [None] * 3 * shares + [1, 2, 3]
    assert whole[-1][1]["accuracy"] > 0.9

    again, _ = study(tmp_path / "evicted", method=method, **task)
    for evict_at in (2, 2) if shares else (1,):  # in the search, and then in the training
        with pytest.raises(Evicted):
            run(again, params, evict_at=evict_at)
    assert run(again, params) == whole[-2:]
    torch.testing.assert_close(weights(again), weights(orders), rtol=0, atol=0)


def test_each_wanted_metric_is_reported_at_each_step_and_a_design_beyond_a_limit_is_not_trained(tmp_path, monkeypatch):
    wanted = ["accuracy", "loss", "latency_ms", "model_mb", "energy_j", "adversarial_accuracy"]
    monkeypatch.setattr(work.table, "SECONDS", 0.05)
    orders, _ = study(tmp_path, wanted, {"model_mb": 0.00435})
    facts = work.measure(orders).facts
    reports = run(orders, {"conv": "thin"})
    assert [(step, set(metrics)) for step, metrics in reports] == [(step, set(wanted)) for step in (1, 2, 3)]
    assert facts["least_latency_ms"] - 1e-9 <= reports[-1][1]["latency_ms"] <= facts["most_latency_ms"] + 1e-9

    monkeypatch.delattr(Trainer, "epoch")
    ((_, metrics),) = run(orders, {"conv": "wide"}, 1)
    assert set(metrics) == {*wanted, "untrained"}
    assert metrics["model_mb"] > 0.00435
    orders.output.write_text("an earlier model")
    with pytest.raises(TaskError, match=r"no design kept to the limits.*model\.previous"):
        work.finish(orders)


@pytest.mark.parametrize("screen", [None, "synflow"])
def test_the_first_designs_keep_to_a_limit_that_few_do(tmp_path, screen):
    supernet = spaces.build("chain", (1, 8, 8), 4)
    most = 1.05 * model_mb(fixed(supernet, dict.fromkeys(menu(supernet), "skip")))
    _, survey = study(tmp_path, limits={"model_mb": most}, space="chain", screen=screen)
    assert len(survey.first) == 2 and all(model_mb(fixed(supernet, design)) <= most for design in survey.first)
    with pytest.raises(TaskError, match=r"no design keeps model_mb to .*the least is"):
        study(tmp_path, limits={"model_mb": most / 1.1}, space="chain")


def test_a_search_that_shares_weights_keeps_to_a_size(tmp_path, monkeypatch):
    monkeypatch.setattr(sharing.Search, "design", lambda _: {"conv": "wide", "only": "relu"})
    orders, _ = study(tmp_path, limits={"model_mb": 0.00435}, method="darts", epochs=1)
    metrics = run(orders, SEARCH)[-1][1]
    assert metrics["model_mb"] <= 0.00435 and "untrained" not in metrics


def test_an_untrained_design_stops_counting_once_its_limit_is_eased():
    def counts(most):
        spec = {"task": {"image": {"data": "d"}}, "budget": {"trials": 1}}
        spec["constraints"] = [{"metric": "model_mb", "max": most}]
        status = SimpleNamespace(phase="Succeeded", instances=None, metrics={"model_mb": 2, "untrained": 1})
        return fit_test(parse_spec(spec))(SimpleNamespace(spec=SimpleNamespace(params={}), status=status))

    assert counts(1) and not counts(3)


def test_a_network_that_views_a_contiguous_copy_is_exported_for_any_layout():
    class Viewing(nn.Conv2d):
        def forward(self, images):
            return super().forward(images).contiguous().view(images.size(0), -1)

    network, images = Viewing(3, 2, 3), torch.rand(5, 3, 8, 8)
    program = export.program(network, (3, 8, 8)).module()
    for layout in (torch.contiguous_format, torch.channels_last):
        torch.testing.assert_close(program(images.contiguous(memory_format=layout)), network(images))


@pytest.mark.parametrize("quick", ["thin", "wide"])
def test_a_search_that_shares_weights_keeps_to_its_target(tmp_path, quick):
    orders, _ = study(tmp_path, method="proxyless", hardware={"targetMs": 3}, epochs=1)
    options = {"conv": {"thin": 9.0, "wide": 9.0, quick: 1.0}, "only": {"relu": 0.0}}
    table = work.table.measure(tiny((1, 8, 8), 4), (1, 8, 8), 1, torch.device("cpu"), 1, seconds=0)
    replace(table, options=options, fixed_ms=1.0).save(tmp_path / work.store.TABLE)
    assert run(orders, SEARCH)[-1][1]["latency_ms"] == 2


def test_the_last_report_and_the_saved_network_are_the_sparse_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(sparse, "STEPS", 2)
    orders, _ = study(tmp_path, sparsity=0.8)
    assert run(orders, {"conv": "wide"})[-1][1]["sparsity"] == pytest.approx(0.8, abs=0.01)
    kernels = torch.cat([each.flatten() for each in weights(orders).values() if each.ndim > 1])
    assert (kernels == 0).float().mean() == pytest.approx(0.8, abs=0.01)
    assert work.finish(replace(orders, best=0))["test_accuracy"] > 0.9
    described = json.loads(saved.read(orders.output)[saved.ARCHITECTURE])
    rebuilt = sparse.with_activations(fixed(tiny(described["shape"], 4), described["design"]), described["activations"])
    rebuilt.load_state_dict(weights(orders))
    assert judge(rebuilt, stripes(100, seed=1))["accuracy"] > 0.9


def test_an_impossible_design_fails_its_own_trial_with_the_reason(tmp_path):
    orders, _ = study(tmp_path, space=AWKWARD, epochs=1)
    with pytest.raises(TaskError, match=r'"conv": "huge".* cannot take images of \(1, 8, 8\).*Kernel size'):
        run(orders, {"conv": "huge"})
    with pytest.raises(TaskError, match="no room.*9 GiB.*perWorker") as caught:  # noqa: RUF043
        run(orders, {"conv": "hungry"})
    assert caught.value.__context__ is None  # which would keep the tensors alive


def test_a_network_that_cannot_be_exported_is_refused_before_any_trial(tmp_path):
    with pytest.raises(TaskError, match="must not branch"):
        study(tmp_path, space=BRANCHING)


def test_a_trial_that_is_short_of_time_trains_less_and_says_so(tmp_path, monkeypatch, capsys):
    orders, _ = study(tmp_path, epochs=10)
    monkeypatch.setattr(pacing, "affordable", lambda network, train, until: 2.5 * len(train))
    assert [step for step, _ in run(orders, {"conv": "wide"})] == [5, 10]
    work.finish(replace(orders, best=0))
    assert "20% of a full training" in capsys.readouterr().out


@pytest.mark.parametrize(("method", "params"), [("auto", {}), ("enas", SEARCH)])
def test_a_first_trial_gives_a_model_even_if_its_time_is_up(tmp_path, method, params):
    orders, _ = study(tmp_path, method=method, epochs=1000)
    orders = replace(orders, means=replace(orders.means, seconds=1), deadline=time.monotonic())
    assert [step for step, _ in run(orders, params) if step] == [1000]
    assert json.loads(Path(orders.trials[0], attempt.RESULT).read_text())["share"] <= 1 / 1000
    assert work.finish(replace(orders, best=0))["test_images"] > 0
    assert model_file.is_model(orders.output)


@settings(derandomize=True, deadline=None)
@given(st.floats(-1e3, 1e9), st.integers(2, 10**6), st.integers(1, 10**4))
def test_a_plan_uses_most_of_what_is_affordable_and_no_more(affordable, images, epochs):
    planned, each = pacing.plan(affordable, images, epochs)
    assert 1 <= planned <= epochs
    assert 2 <= each <= images
    assert min(affordable, images * epochs) / 2 - 1 <= planned * each <= max(affordable, pacing.LEAST_IMAGES)


def test_each_short_epoch_is_a_fresh_sample():
    sampled = pacing.Sampled(stripes(100).images, torch.arange(100), 30, math.inf)
    shuffle = torch.Generator().manual_seed(0)
    first, second = ({int(label) for _, labels in sampled.batches(10, shuffle) for label in labels} for _ in range(2))
    assert len(first) == len(second) == 30 < len(first | second)
    assert len([*replace(sampled, until=0).batches(2, shuffle)]) == pacing.LEAST_BATCHES
