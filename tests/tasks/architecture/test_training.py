import io
import math

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from halvard_tasks.architecture import spaces
from halvard_tasks.architecture.choices import fixed, menu
from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.training import Trainer, batch_size, judge
from tests.tasks.architecture.stripes import stripes


def small():
    layers = nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Dropout(0.3), nn.Linear(144, 4)
    return nn.Sequential(*layers)


@pytest.mark.parametrize("name", spaces.SPACES)
def test_one_epoch_on_200_images_is_learned_from(name):
    torch.manual_seed(0)
    supernet = spaces.build(name, (1, 8, 8), 4)
    network = fixed(supernet, {choice: options[0] for choice, options in menu(supernet).items()})
    Trainer(network, stripes(200), 1, 0).epoch()
    assert judge(network, stripes(100, seed=1))["accuracy"] > 0.9


def test_resuming_gives_the_same_weights_as_not_stopping():
    first, saved = Trainer(small(), stripes(64), 30, 5, flip=True), io.BytesIO()
    first.epoch()
    torch.save(first.state_dict(), saved)
    second = Trainer(small(), stripes(64), 30, 5, flip=True)
    second.load_state_dict(torch.load(io.BytesIO(saved.getvalue()), weights_only=True))
    assert [first.epoch(), first.epoch()] == [second.epoch(), second.epoch()]
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict(), rtol=0, atol=0)
    assert second.done == 3


def test_nan_stops_training_and_is_never_a_right_answer():
    network, split = small(), stripes(32)
    network[-1].bias.detach().fill_(math.nan)
    scores = judge(network, split)
    assert scores["accuracy"] == 0
    assert math.isnan(scores["loss"])
    with pytest.raises(FloatingPointError, match="diverged: the loss of epoch 1 is nan"):
        Trainer(network, split, 1, 0).epoch()


@pytest.mark.parametrize("flip", [False, True])
def test_images_are_mirrored_only_when_asked(flip):
    split, network, seen = stripes(64), small(), []
    split.images.zero_()[..., 0] = 255
    network.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs[0][:, 0, 0, 0].tolist()))
    Trainer(network, split, 1, 0, flip=flip).epoch()
    assert set(seen) == ({0, 1} if flip else {1})


def test_no_step_reads_a_value_back():
    class Reads(TorchDispatchMode):
        count = 0

        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            self.count += func is torch.ops.aten._local_scalar_dense.default
            return func(*args, **kwargs or {})

    counts = []
    with Reads() as reads:
        Trainer(small(), stripes(64), 1, 0, after_step=lambda: counts.append(reads.count), flip=True).epoch()
    assert len(counts) == 4
    assert counts[0] == counts[-1] < reads.count


@pytest.mark.parametrize(("count", "side", "size"), [(200, 28, 16), (50_000, 28, 128), (50_000, 224, 32)])
def test_the_batch_fits_the_data(count, side, size):
    assert batch_size(Split(torch.zeros(1).expand(count, 3, side, side), torch.zeros(count))) == size


def test_shuffled_batches_are_whole_and_differ_by_epoch():
    split, generator = Split(stripes(33).images, torch.arange(33)), torch.Generator().manual_seed(0)
    first, second = (torch.cat([labels for _, labels in split.batches(16, generator)]).tolist() for _ in range(2))
    assert len(set(first)) == len(first) == 32
    assert first != second
