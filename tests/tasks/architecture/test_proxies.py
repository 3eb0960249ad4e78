import copy
import math

import pytest
import torch
from torch import nn

from halvard_tasks.architecture.choices import Choice
from halvard_tasks.architecture.proxies import PROXIES, naswot, screen, synflow
from tests.tasks.architecture.stripes import stripes

CODES = torch.tensor([[1.0, 1, -1, -1], [1, -1, 1, -1]])  # two units apart


def test_synflow_of_the_weights_2_and_minus_3_is_12_whatever_the_batch_norm():
    network = nn.Sequential(nn.Conv2d(1, 1, 1, bias=False), nn.BatchNorm2d(1), nn.Conv2d(1, 1, 1, bias=False))
    for layer, value in zip(network, (2, 7, -3), strict=True):
        nn.init.constant_(layer.weight, value)
    assert synflow(network, (1, 1, 1)) == 12


class Functional(nn.Module):
    def forward(self, x):
        return nn.functional.relu(x)


@pytest.mark.parametrize("network", [nn.ReLU(), nn.ReLU(inplace=True), nn.ReLU6(), nn.SiLU(), Functional()])
def test_naswot_of_two_codes_of_four_units_at_distance_two_is_ln_12(network):
    assert naswot(network, CODES) == pytest.approx(math.log(12))


def test_naswot_ignores_a_repeated_image():
    assert naswot(nn.ReLU(), CODES[[0, 1, 0]]) == pytest.approx(math.log(12))


def test_naswot_is_lowest_when_images_cannot_be_told_apart():
    assert naswot(nn.ReLU(), torch.tensor([[1.0, 1], [2, 2]])) == -math.inf


@pytest.mark.parametrize("proxy", PROXIES)
def test_a_proxy_leaves_the_network_alone(proxy):
    network = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU())
    before = copy.deepcopy(network.state_dict())
    PROXIES[proxy](network, stripes(8).images / 255)
    torch.testing.assert_close(network.state_dict(), before, rtol=0, atol=0)


@pytest.mark.parametrize("proxy", PROXIES)
def test_screening_ranks_the_designs_that_can_run(proxy):
    torch.manual_seed(0)
    options = {"narrow": nn.Conv2d(1, 4, 3), "impossible": nn.Conv2d(1, 4, 11), "wide": nn.Conv2d(1, 64, 3)}
    supernet = nn.Sequential(Choice("a", options), nn.ReLU())
    assert screen(supernet, stripes(16), proxy, [{"a": name} for name in options]) == [{"a": "wide"}, {"a": "narrow"}]
