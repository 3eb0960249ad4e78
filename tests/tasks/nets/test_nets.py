"""The networks, and each ingredient of the regularisation cocktail."""

import itertools
import pickle
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
import torch
from sklearn.base import clone
from torch import nn

from halvard_tasks.contract import TaskError
from halvard_tasks.nets import augmentations, space, training
from halvard_tasks.nets.estimators import NetClassifier, NetRegressor
from halvard_tasks.nets.layers import Block, funnel, shake

X = np.random.default_rng(0).normal(size=(129, 4)).astype(np.float32)
Y = X[:, 0] - X[:, 1]
LABELS = np.where(Y > 0, "up", "down")
SMALL = {"width": 16, "epochs": 7, "learning_rate": 0.02}
INGREDIENTS = [
    *({name: True} for name in ("batch_norm", "swa", "lookahead", "snapshots")),
    {"weight_decay": 0.1},
    {"dropout": 0.1},
    *({"skip": skip} for skip in space.SKIPS[1:]),
    *({"augmentation": name} for name in space.AUGMENTATIONS[1:]),
]


@pytest.fixture(autouse=True)
def one_thread_on_the_cpu(monkeypatch: pytest.MonkeyPatch) -> Any:
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_a_funnel_narrows_linearly_and_may_have_one_layer() -> None:
    assert funnel(100, 10, 4) == [100, 70, 40, 10]
    assert funnel(100, 10, 1) == [100]
    (network,) = NetRegressor(width=100, taper=0.1, layers=4, epochs=1).fit(X, Y).networks_
    assert [layer.out_features for layer in network if isinstance(layer, nn.Linear)] == [100, 70, 40, 10, 1]


def test_everything_off_is_exactly_the_plain_mlp() -> None:
    model = NetClassifier(**SMALL, layers=1).fit(X, LABELS)
    inputs, targets = torch.from_numpy(model.scaler_.transform(X)), torch.eye(2)[(Y > 0).astype(int)]
    torch.manual_seed(np.random.RandomState(0).randint(2**31 - 1))
    plain = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 2))
    optimizer = torch.optim.AdamW(plain.parameters(), lr=0.02, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=4, T_mult=2)
    for _ in range(7):
        for rows in torch.randperm(129).tensor_split(4):
            optimizer.zero_grad()
            nn.functional.cross_entropy(plain(inputs[rows]), targets[rows]).backward()
            optimizer.step()
            schedule.step()
    assert np.array_equal(model.predict_proba(X), plain(inputs).double().softmax(1).detach().numpy())


def test_each_of_the_13_ingredients_learns_and_changes_the_result() -> None:
    results, longer = set(), SMALL | {"epochs": 14}
    for ingredient in [{}, *INGREDIENTS]:
        assert NetRegressor(**longer, **ingredient).fit(X, 1e6 + Y).score(X, 1e6 + Y) > 0.7, ingredient
        model = NetClassifier(**longer, **ingredient).fit(X, LABELS)
        assert model.score(X, LABELS) > 0.85, ingredient
        results.add(model.predict_proba(X).tobytes())
    assert len(results) == 1 + 13


def test_swa_averages_the_snapshots_and_recomputes_their_statistics() -> None:
    settings = SMALL | {"batch_norm": True, "batch_size": len(X)}
    snapshots = NetRegressor(**settings, snapshots=True).fit(X, Y).networks_
    model = NetRegressor(**settings, swa=True).fit(X, Y)
    linear, norm, *_ = model.networks_[0]
    assert len(snapshots) == 3
    assert torch.allclose(linear.weight, torch.stack([each[0].weight for each in snapshots]).mean(0), atol=1e-6)
    assert torch.allclose(norm.running_var, linear(torch.from_numpy(model.scaler_.transform(X))).var(0), atol=1e-5)


def test_a_shake_scales_values_and_gradients_apart() -> None:
    values = torch.ones(1, requires_grad=True)
    shaken = shake(values, torch.tensor(-0.5), torch.tensor(0.25))
    assert (shaken.item(), torch.autograd.grad(shaken, values)[0].item()) == (-0.5, 0.25)


@pytest.mark.parametrize(("branches", "survival"), [([nn.Identity(), nn.Tanh()], 1), ([nn.Identity()], 0.5)])
def test_a_shaken_block_predicts_its_training_mean(branches: list[nn.Module], survival: float) -> None:
    torch.manual_seed(0)
    block, ones = Block(nn.Identity(), branches, survival), torch.ones(8, 1)
    drawn = torch.cat([block(ones) for _ in range(500)])
    assert drawn.std() > 0.05
    assert block.eval()(ones).mean().item() == pytest.approx(drawn.mean().item(), abs=0.05)


@pytest.mark.parametrize("name", ["mixup", "cutmix"])
def test_targets_are_mixed_as_much_as_their_rows(name: str) -> None:
    torch.manual_seed(0)
    targets = torch.arange(8.0)[:, None]
    rows, mixed = augmentations.BY_NAME[name](targets.repeat(1, 20), targets, 1, torch.dist)
    assert torch.allclose(rows.mean(1, keepdim=True), mixed, atol=1e-5)
    assert not torch.equal(mixed, targets)


def test_fgsm_moves_rows_uphill() -> None:
    rows, _ = augmentations.fgsm(torch.tensor([[1.0, -1.0]]), torch.zeros(1, 2), 0.5, torch.dist)
    assert torch.allclose(rows, torch.tensor([[1, -1], [1.1, -1.1]]))


def test_a_deadline_shortens_the_schedule_and_leaves_a_usable_model(monkeypatch: pytest.MonkeyPatch) -> None:
    ticks = itertools.count()
    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=ticks.__next__))
    model = NetRegressor(**SMALL | {"epochs": 10**6}, snapshots=True, deadline=60).fit(X, Y)
    assert next(ticks) <= 60
    assert len(model.networks_) == 3
    assert model.score(X, Y) > 0.8
    assert np.isfinite(model.set_params(deadline=0, swa=True).fit(X, Y).predict(X)).all()


def test_a_seed_decides_the_model_and_leaves_the_global_one_alone() -> None:
    before = torch.get_rng_state()
    model = NetRegressor(**SMALL, skip="shake_drop", augmentation="mixup", dropout=0.2).fit(X, Y)
    assert torch.equal(before, torch.get_rng_state())
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), clone(model).fit(X, Y).predict(X))
    assert not np.array_equal(model.predict(X), clone(model).set_params(random_state=1).fit(X, Y).predict(X))


def test_every_searched_parameter_is_an_argument_and_unknown_choices_are_refused() -> None:
    assert {each["name"].removeprefix("net.") for each in space.PARAMETERS} < set(NetClassifier().get_params())
    with pytest.raises(TaskError, match="skip: shake is not known"):
        NetRegressor(skip="shake").fit(X, Y)
