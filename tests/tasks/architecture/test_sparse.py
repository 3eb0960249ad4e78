import math
import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.sparse import Sparsifier, sparsity, with_activations
from halvard_tasks.architecture.sparse.activations import FUNCTIONS, Scaled
from halvard_tasks.architecture.sparse.climbing import climb
from halvard_tasks.architecture.sparse.pruning import prune
from halvard_tasks.architecture.training import Trainer, judge
from tests.tasks.architecture.stripes import stripes

DATA = Data(stripes(128), stripes(64, 1), stripes(64, 2), list("abcd"))


@pytest.fixture(scope="module")
def result():
    torch.manual_seed(0)
    layers = nn.Conv2d(1, 10, 3), nn.ReLU(), nn.Conv2d(10, 10, 3), nn.BatchNorm2d(10), nn.ReLU()
    dense = nn.Sequential(*layers, nn.Flatten(), nn.Linear(160, 4))
    Trainer(dense, DATA.train, 1, 0).epoch()
    sparsifier = Sparsifier(dense, DATA, 0.8, 0, steps=6)
    return dense, sparsifier, sparsifier.run(4)


def test_sparsity_is_unchanged_after_both_stages(result):
    dense, _, network = result
    assert sparsity(dense) == 0
    assert sparsity(network) == 0.8
    assert judge(network, DATA.test)["accuracy"] > 0.9


def test_the_scales_are_trained(result):
    scaled = [module for module in result[2].modules() if isinstance(module, Scaled)]
    assert [(bool(module.a != 1), bool(module.b != 1)) for module in scaled] == [(True, True)] * 2


def test_the_result_is_rebuilt_from_its_activations_and_weights(result):
    dense, sparsifier, network = result
    rebuilt, images = with_activations(dense, sparsifier.activations).eval(), DATA.test.images / 255
    rebuilt.load_state_dict(network.state_dict())
    torch.testing.assert_close(rebuilt(images), network(images))


def test_every_function_is_exported():
    network, x = nn.Sequential(*map(Scaled, FUNCTIONS)), torch.randn(5, 3)
    program = torch.export.export(network, (x[:2],), dynamic_shapes=[{0: torch.export.Dim("batch")}])
    torch.testing.assert_close(program.module()(x), network(x))


def test_pruning_compares_weights_across_layers():
    network = nn.Sequential(nn.Linear(2, 1), nn.Linear(1, 2))
    network[0].weight.data, network[1].weight.data = torch.tensor([[1.0, -2]]), torch.tensor([[-4.0], [3]])
    prune(network, 0.75)
    assert [layer.weight.flatten().tolist() for layer in network] == [[0, 0], [-4, 0]]


@pytest.mark.parametrize("share", [-0.1, 1, 90, math.nan])
def test_an_impossible_sparsity_is_refused(share):
    with pytest.raises(ValueError, match="from 0 to below 1"):
        Sparsifier(nn.Linear(2, 2), DATA, share, 0)


def test_a_worse_change_is_accepted_only_if_it_beats_the_loss_three_steps_ago():
    losses, tried = iter([9, 1, 5, 20, 6, 4, 0]), []

    def loss(design):
        tried.append(design["a"])
        return next(losses)

    climb({"a": "x"}, ["x", "y"], loss, 6, random.Random(0))
    assert "".join(tried) == "xyxyyyx"  # 5 beats the first 9; 6 beats neither 5 nor the 1 of three steps before


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.floats(0, 9) | st.just(math.inf) | st.just(math.nan), min_size=2, max_size=20), st.integers(0, 99))
def test_the_climb_returns_the_best_that_it_met(losses, seed):
    met = []

    def loss(design):
        met.append(design)
        return losses[len(met) - 1]

    best = climb(dict.fromkeys("abc", "x"), list("xyz"), loss, len(losses) - 1, random.Random(seed))
    ranks = [math.inf if math.isnan(value) else value for value in losses]
    assert best == met[ranks.index(min(ranks))]
