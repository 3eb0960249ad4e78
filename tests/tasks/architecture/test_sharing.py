import copy
import io
import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from halvard_tasks.architecture import spaces
from halvard_tasks.architecture.choices import NONE, Choice, choices, fixed, menu
from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.architecture.sharing import METHODS, Latency
from halvard_tasks.architecture.sharing.enas import reinforce_loss
from halvard_tasks.architecture.sharing.proxyless import logit_gradient
from halvard_tasks.architecture.sharing.winner import winner

every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def images(count=1024, side=2):
    """The class is the exclusive or of two pixels, which no linear network can learn. There is no test split."""
    pixels = torch.randint(256, (count + 256, 1, side, side), dtype=torch.uint8)
    every = Split(pixels, ((pixels[:, 0, 0, 0] > 127) ^ (pixels[:, 0, 0, 1] > 127)).long())
    return Data(every[:count], every[count:], None, ["same", "different"])


def around(*layers):
    return nn.Sequential(nn.Flatten(), nn.BatchNorm1d(4), nn.Linear(4, 16), *layers, nn.Linear(16, 2))


def bend():
    return nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 16))


def planted():
    return around(Choice("layer", {"skip": nn.Identity(), "linear": nn.Linear(16, 16), "useful": bend()}))


def searched(method, network, data, epochs=6, seed=0, **more):
    search = METHODS[method](network, data, epochs, seed, **more)
    while search.done < epochs:
        search.epoch()
    return search


def chances(search):
    return search._logits().detach().softmax(1)


@every_method
@pytest.mark.parametrize("seed", range(2))
def test_the_one_useful_option_wins_and_the_skip_connection_does_not(method, seed):
    search = searched(method, planted(), images(), seed=seed)
    assert search.design() == {"layer": "useful"}
    assert chances(search)[0, 2] > 0.5


@every_method
@pytest.mark.parametrize(("target", "expected"), [(10, "useful"), (2.5, "cheap")])
def test_a_latency_target_changes_what_is_learned_and_the_winner(method, target, expected):
    network = around(Choice("layer", {"cheap": nn.Identity(), "useful": bend()}))
    search = searched(method, network, images(), latency=Latency({"layer": {"cheap": 1, "useful": 8}}, 1, target))
    assert search.design() == {"layer": expected}
    assert search.menu["layer"][chances(search)[0].argmax()] == expected


@every_method
def test_a_resumed_search_ends_as_one_that_never_stopped(method):
    def network():
        return around(nn.Dropout(0.2), Choice("a", {"skip": nn.Identity(), "bend": bend()}))

    data, start, file = images(320), network(), io.BytesIO()
    whole, first = searched(method, start, data, 3), METHODS[method](start, data, 3, 0)
    first.epoch()
    first.epoch()
    torch.save(first.state_dict(), file)
    second = METHODS[method](network(), data, 3, 0)
    second.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    second.epoch()
    assert second.done == 3
    assert torch.equal(chances(second), chances(whole))
    torch.testing.assert_close(second.supernet.state_dict(), whole.supernet.state_dict(), rtol=0, atol=0)


@every_method
@pytest.mark.parametrize("space", spaces.SPACES)
def test_every_space_gives_a_design_that_runs(method, space):
    network = spaces.SPACES[space]((1, 8, 8), 2)
    data = images(8, side=8)
    design = searched(method, network, Data(data.train, data.validation[:4], None, data.classes), 1).design()
    assert design.keys() == menu(network).keys()
    assert fixed(network, design)(torch.rand(2, 1, 8, 8)).shape == (2, 2)


@every_method
def test_a_module_may_tie_nest_and_work_in_place_and_is_left_untrained(method):
    def tied(order):
        return Choice("tied", {key: nn.ReLU(inplace=True) if key == "relu" else nn.Tanh() for key in order})

    inner = Choice("inner", {"bend": bend(), "skip": nn.Identity(), "tanh": nn.Tanh()})
    outer = Choice("outer", {"inner": inner, "skip": nn.Identity()})
    network = around(tied(["tanh", "relu"]), outer, Choice("only", {"bend": bend()}), tied(["relu", "tanh"]))
    before = copy.deepcopy(network.state_dict())
    design = searched(method, network, images(64), 2).design()
    assert design.keys() == {"tied", "outer", "inner", "only"}
    assert all(choice.route is None for choice in choices(network))
    torch.testing.assert_close(network.state_dict(), before, rtol=0, atol=0)


@every_method
def test_a_space_of_one_design_gives_it(method):
    assert searched(method, around(Choice("a", {"bend": bend()})), images(16), 1).design() == {"a": "bend"}


@pytest.mark.parametrize("method", ["enas", "proxyless"])
def test_a_step_changes_only_the_sampled_weights_despite_momentum_and_decay(method):
    search = METHODS[method](around(Choice("a", {key: bend() for key in "xyz"})), images(16), 12, 0, rate=0)
    options, changed = choices(search.supernet)[0].options, []
    for _ in range(12):
        before = copy.deepcopy(options)
        search.epoch()
        changed.append([key for key in options if not torch.equal(options[key][0].weight, before[key][0].weight)])
    assert all(len(keys) == 1 for keys in changed)
    assert {key for (key,) in changed} == set("xyz")


@every_method
def test_running_batch_norm_statistics_play_no_part(method):
    data, clean = images(64), planted()
    spoiled = copy.deepcopy(clean)
    spoiled[1].running_mean.fill_(100)
    assert torch.equal(chances(searched(method, clean, data, 2)), chances(searched(method, spoiled, data, 2)))


@every_method
def test_the_architecture_waits_for_the_weights_to_warm_up(method):
    search = METHODS[method](planted(), images(64), 3, 0)
    search.epoch()
    assert chances(search)[0].tolist() == pytest.approx([1 / 3] * 3)
    search.epoch()
    assert chances(search)[0].tolist() != pytest.approx([1 / 3] * 3)


def test_reinforce_follows_the_advantage_and_not_the_reward():
    logits = torch.zeros(2, 1, 2, requires_grad=True)
    reinforce_loss(torch.eye(2)[:, None], logits.log_softmax(2), torch.tensor([6.0, 4.0])).backward()
    assert (-2 * logits.grad[0, 0]).tolist() == pytest.approx([0.5, -0.5])


def test_expected_latency_weighs_each_option_by_its_probability():
    latency, probabilities = Latency({"a": {"x": 4, "y": 8}}, 0, 5), torch.tensor([[0.25, 0.75]])
    table = latency.table({"a": ["x", "y"]})
    assert latency.expected(probabilities, table) == 7
    assert float(latency.excess(probabilities, table)) == pytest.approx(0.4)


def test_the_gate_estimate_is_the_gradient_through_a_softmax():
    logits, gates = torch.randn(5, 2, requires_grad=True), torch.randn(5, 2)
    (logits.softmax(1) * gates).sum().backward()
    torch.testing.assert_close(logit_gradient(gates, logits.softmax(1)), logits.grad)


def test_a_contest_moves_probability_only_between_its_two_options():
    search = METHODS["proxyless"](planted(), images(), 6, 0)
    search.update(torch.tensor([[1, 2]]), torch.tensor([[1.0, -1.0]]))
    before = chances(search)[0]
    search.update(torch.tensor([[0, 2]]), torch.tensor([[1.0, -1.0]]))
    after = chances(search)[0]
    assert after[2] > before[2]
    assert float(after[1]) == pytest.approx(float(before[1]))


def test_equal_logits_give_the_mean_of_the_operations():
    search = METHODS["darts"](planted(), images(64), 3, 0)
    search.epoch()
    (choice,), inputs = choices(search.supernet), torch.randn(3, 16)
    torch.testing.assert_close(choice(inputs), sum(option(inputs) for option in choice.options.values()) / 3)


def test_a_node_keeps_its_strongest_edges_even_when_none_is_likelier():
    scores = {name: {NONE: -0.5, "conv": conv, "skip": -3} for name, conv in {"a": -2, "b": -4, "c": -1}.items()}
    assert winner(scores, ["abc"], 2, None) == {"a": "conv", "b": NONE, "c": "conv"}
    assert winner(scores, ["abc"], None, None) == {"a": NONE, "b": NONE, "c": "conv"}


def tables(values):
    return st.fixed_dictionaries({name: st.fixed_dictionaries(dict.fromkeys("xyz", values)) for name in "abc"})


@settings(derandomize=True, deadline=None, max_examples=40)
@given(tables(st.floats(-20, 0)), tables(st.integers(0, 20)), st.integers(1, 60))
def test_the_winner_meets_any_target_that_can_be_met_and_no_faster_design_is_likelier(scores, times, target):
    def score(design):
        return sum(scores[name][option] for name, option in design.items())

    latency = Latency(times, 1, target)
    designs = [dict(zip("abc", options, strict=True)) for options in itertools.product("xyz", repeat=3)]
    found = winner(scores, [], None, latency)
    assert latency.of(found) <= max(target, min(map(latency.of, designs)))
    assert all(score(other) <= score(found) + 1e-4 for other in designs if latency.of(other) <= latency.of(found))


def test_bad_input_is_refused_with_the_reason():
    with pytest.raises(ValueError, match="at least one Choice"):
        METHODS["enas"](around(), images(), 1, 0)
    with pytest.raises(ValueError, match=r"lacks .*useful.* of choice 'layer'"):
        METHODS["enas"](planted(), images(), 1, 0, latency=Latency({"layer": {"skip": 0, "linear": 1}}, 0, 1))
    with pytest.raises(ValueError, match="above 0"):
        Latency({}, 0, 0)


@every_method
def test_a_diverged_search_names_no_winner(method):
    network = planted()
    network[2].weight.data.fill_(torch.nan)
    with pytest.raises(FloatingPointError, match="diverged"):
        searched(method, network, images(64), 2).design()


def test_convolutions_start_out_agreeing_with_a_skip_connection():
    choice = Choice("a", {"conv": nn.Conv2d(8, 8, 3, padding=1), "skip": nn.Identity()})
    inputs, shared = torch.randn(4, 8, 6, 6), METHODS["enas"](choice, images(16), 1, 0).supernet
    torch.testing.assert_close(shared.options["conv"](inputs), inputs + choice.options["conv"](inputs))


def test_darts_learns_weights_and_architecture_from_separate_halves():
    network, data, seen = planted(), images(64), []
    network.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    data.train.images[:32], data.train.images[32:] = 0, 255
    search = METHODS["darts"](network, data, 1, 0)
    search.epoch()
    assert [float(batch.mean()) for batch in seen[:4]] == [1, 0, 1, 0]
