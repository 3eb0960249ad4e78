import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from halvard_tasks.architecture.choices import Choice, choices, fixed, menu, random_design


def layer(name):
    return Choice(name, {"linear": nn.Linear(3, 3), "tanh": nn.Tanh(), "skip": nn.Identity()})


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=6), st.integers(0, 99))
def test_a_fixed_network_computes_what_its_route_through_the_supernet_does(names, seed):
    supernet, x = nn.Sequential(*map(layer, names)), torch.ones(2, 3)
    design = random_design(menu(supernet), random.Random(seed))
    for choice in choices(supernet):
        choice.route = lambda choice, x: choice.options[design[choice.name]](x)
    network = fixed(supernet, design)
    assert set(design) == set(names)
    assert not choices(network)
    assert torch.equal(network(x), supernet(x))
    assert not {weight.data_ptr() for weight in network.parameters()} & {w.data_ptr() for w in supernet.parameters()}


def test_a_module_that_is_used_twice_stays_one_module():
    twice = layer("a")
    network = fixed(nn.Sequential(twice, twice, nn.Sequential(twice)), {"a": "linear"})
    assert isinstance(network[0], nn.Linear)
    assert network[0] is network[1] is network[2][0]


def test_a_choice_may_be_the_whole_network():
    assert isinstance(fixed(layer("a"), {"a": "tanh"}), nn.Tanh)


@pytest.mark.parametrize("design", [{}, {"a": "cosh"}])
def test_a_design_from_another_space_is_refused(design):
    with pytest.raises(ValueError, match=r"a is .*; give one of linear, tanh, skip"):
        fixed(layer("a"), design)


def test_random_designs_cover_the_space():
    rng, offered = random.Random(0), {"a": ["x", "y"], "b": ["x", "y", "z"]}
    assert len({tuple(random_design(offered, rng).values()) for _ in range(60)}) == 6
