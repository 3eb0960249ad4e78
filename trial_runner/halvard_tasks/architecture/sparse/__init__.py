"""Sparse networks, with an activation function searched for each layer (Loni and others, 2023)."""

from __future__ import annotations

import copy
import math
import random

from torch import nn

from halvard_tasks.architecture.data import Data
from halvard_tasks.architecture.sparse.activations import FUNCTIONS, activations, with_activations
from halvard_tasks.architecture.sparse.climbing import climb
from halvard_tasks.architecture.sparse.pruning import masked_trainer, prune, sparsity
from halvard_tasks.architecture.training import judge

__all__ = ["Sparsifier", "sparsity", "with_activations"]

STEPS = 24
SAMPLE = 1024  # images that a candidate trains on, and as many again that judge it


class Sparsifier:
    """Works on a copy of a trained network. After `run`, `activations` has the function of each layer.

    `with_activations(dense network, activations)` makes a network that takes the result's weights.
    """

    def __init__(
        self, network: nn.Module, data: Data, sparsity: float, seed: int, steps: int = STEPS, flip: bool = False
    ) -> None:
        if not 0 <= sparsity < 1:
            raise ValueError(f"sparsity is {sparsity}; give the share of weights to remove, from 0 to below 1")
        self._train, self._seed, self._steps, self._flip = data.train, seed, steps, flip
        self._pruned = copy.deepcopy(network)
        prune(self._pruned, sparsity)
        self.activations = activations(network)

    def run(self, epochs: int) -> nn.Module:
        self.activations = climb(self.activations, list(FUNCTIONS), self._loss, self._steps, random.Random(self._seed))
        network = with_activations(self._pruned, self.activations)
        trainer = masked_trainer(network, self._train, epochs, self._seed, self._flip)
        for _ in range(epochs):
            trainer.epoch()
        return network.eval()

    def _loss(self, functions: dict[str, str]) -> float:
        """After a little training, without which the functions that the weights were trained with would always win.

        Only training images are used, so that the validation score stays fair.
        """
        network = with_activations(self._pruned, functions)
        try:
            masked_trainer(network, self._train[:SAMPLE], 1, self._seed).epoch()
        except FloatingPointError:
            return math.inf
        return judge(network, self._train[-SAMPLE:])["loss"]
