import copy

import pytest
import torch
from torch import nn

from halvard_tasks.architecture.attack import adversarial_accuracy
from halvard_tasks.architecture.data import Split


def threshold(steepness, at=0.5):
    """Class 1 where the one pixel is brighter than `at`."""
    layer = nn.Linear(1, 2)
    layer.weight.data, layer.bias.data = torch.tensor([[0.0], [steepness]]), torch.tensor([0, -at * steepness])
    return nn.Sequential(nn.Flatten(), layer)


def split(values, labels):
    return Split(torch.tensor(values, dtype=torch.uint8).view(-1, 1, 1, 1), torch.tensor(labels))


@pytest.mark.parametrize("steepness", [1.0, 1e4])
@pytest.mark.parametrize(("epsilon", "accuracy"), [(0, 0.8), (0.09, 0.8), (0.11, 0.4), (0.51, 0)])
def test_images_nearer_to_the_border_than_epsilon_are_lost_however_sure_the_network(steepness, epsilon, accuracy):
    images = split([0, 102, 153, 255, 255], [0, 0, 1, 1, 0])
    with torch.no_grad():
        assert adversarial_accuracy(threshold(steepness), images, epsilon) == accuracy


def test_pixels_stay_within_their_range():
    assert adversarial_accuracy(threshold(1.0, at=1.1), split([255], [0]), 0.5) == 1


def test_the_network_is_left_as_it_was():
    network = nn.Sequential(nn.BatchNorm2d(1), threshold(1.0))
    before = copy.deepcopy(network.state_dict())
    adversarial_accuracy(network, split([0, 255], [0, 1]), 0.1)
    torch.testing.assert_close(network.state_dict(), before)
    assert network.training and all(weight.requires_grad and weight.grad is None for weight in network.parameters())
