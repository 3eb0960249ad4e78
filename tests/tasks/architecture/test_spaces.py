import random
import sys
import types

import pytest
import torch
from torch import nn

from halvard_tasks.architecture import spaces
from halvard_tasks.architecture.choices import NONE, Choice, choices, fixed, menu, random_design
from halvard_tasks.architecture.spaces.layers import Depthwise
from halvard_tasks.contract import TaskError


@pytest.mark.parametrize("name", spaces.SPACES)
@pytest.mark.parametrize("shape", [(1, 8, 8), (2, 9, 131), (4, 33, 33), (3, 224, 224)])
def test_every_option_fits_every_shape(name, shape):
    supernet = spaces.build(name, shape, 5)
    for choice in choices(supernet):
        choice.route = lambda choice, x: torch.stack([option(x) for option in choice.options.values()]).mean(0)
    assert supernet(torch.rand(2, *shape)).shape == (2, 5)


@pytest.mark.parametrize("name", spaces.SPACES)
def test_a_design_is_exported_for_any_batch(name):
    supernet = spaces.build(name, (3, 12, 12), 4)
    network = fixed(supernet, random_design(menu(supernet), random.Random(0))).eval()
    program = torch.export.export(network, (torch.rand(2, 3, 12, 12),), dynamic_shapes=[{0: torch.export.Dim("batch")}])
    for images in torch.rand(1, 3, 12, 12), torch.rand(5, 3, 12, 12):
        torch.testing.assert_close(program.module()(images), network(images))


def test_the_cells_are_tied_and_their_edges_name_their_node():
    supernet = spaces.build("cell", (1, 8, 8), 2)
    assert len(choices(supernet)) == 3 * len(menu(supernet))
    assert {choice.name for choice in choices(supernet) if choice.node == "node3"} == {"edge0_3", "edge1_3", "edge2_3"}


def test_a_cell_with_no_edges_still_sees_the_image():
    supernet = spaces.build("cell", (1, 8, 8), 2)
    first, second = fixed(supernet, dict.fromkeys(menu(supernet), NONE))(torch.rand(2, 1, 8, 8))
    assert not torch.allclose(first, second)


def pick(name="a", count=2):
    return Choice(name, {f"option{place}": nn.Identity() for place in range(count)})


def classifier(*layers, outputs=3):
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(128, outputs))


@pytest.fixture
def build(monkeypatch):
    def build(space):
        monkeypatch.setitem(sys.modules, "own", types.SimpleNamespace(space=space))
        return spaces.build("own:space", (2, 8, 8), 3)

    return build


def test_a_users_space_is_imported_from_a_file(tmp_path, monkeypatch):
    (tmp_path / "my_space.py").write_text(
        "from torch import nn\n"
        "from halvard_tasks.architecture.choices import Choice\n"
        "def make(shape, classes):\n"
        "    bend = Choice('bend', {'relu': nn.ReLU(), 'tanh': nn.Tanh()})\n"
        "    return nn.Sequential(nn.Flatten(), bend, nn.Linear(shape[0] * shape[1] * shape[2], classes))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert menu(spaces.build("my_space:make", (1, 8, 8), 3)) == {"bend": ["relu", "tanh"]}


def test_a_space_may_hold_designs_that_cannot_run(build):
    network = classifier(Choice("a", {"impossible": nn.Conv2d(2, 2, 11), "skip": nn.Identity()}))
    assert build(lambda *_: network) is network


class Viewing(nn.Module):
    def forward(self, x):
        return x.view(len(x), -1)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (None, "returned a NoneType; return a torch.nn.Module"),
        (classifier(), "has no choices"),
        (classifier(pick(count=1)), "has no choices"),
        (classifier(pick(), pick(count=3)), "choices named a with the options .* different names"),
        (classifier(pick("a b")), "named 'a b'"),
        (classifier(pick("a\n")), "named 'a"),
        (classifier(pick("a" * 129)), "up to 128 letters"),
        (classifier(*(pick(f"a{place}") for place in range(129))), "129 choices, and the most is 128"),
        (classifier(pick(count=33)), "33 options at a"),
        (classifier(pick(), pick("b", 0)), "0 options at b"),
        (classifier(Choice("outer", {"x": pick(), "y": nn.Identity()})), "the choice a within outer"),
        (classifier(pick(), outputs=4), r"gives \(2, 4\) for 2 images; return logits of shape \(2, 3\)"),
        (classifier(pick(), nn.Conv2d(2, 2, 11)), r"ran in none .*Kernel size.* fit images of shape \(2, 8, 8\)"),
        (classifier(pick(), Viewing()), r"Use \.reshape"),
    ],
)
def test_an_unfit_space_is_refused_with_the_remedy(build, network, message):
    with pytest.raises(TaskError, match=f"^task.architecture.space: own:space .*{message}"):
        build(lambda *_: network)


def test_a_function_with_other_arguments_is_told_what_it_gets(build):
    with pytest.raises(TaskError, match=r"TypeError.*must take an image's"):
        build(lambda: None)


@pytest.mark.parametrize(
    ("name", "message"),
    [("chian", "give chain, cell, mobile"), ("absent:make", "No module named 'absent'"), ("math:make", "no attribute")],
)
def test_a_space_that_is_not_there_is_refused(name, message):
    with pytest.raises(TaskError, match=f"task.architecture.space: {name} .*{message}"):
        spaces.load(name)


def test_a_wide_depthwise_kernel_learns_in_mixed_precision():
    layer, features = Depthwise(4, 5), torch.rand(2, 4, 6, 6).bfloat16()
    with torch.autocast("cpu"):
        trained, served = layer(features), layer.eval()(features)
    torch.testing.assert_close(trained, served, atol=0.02, rtol=0)
    trained.sum().backward()
    assert layer.weight.grad.all()
