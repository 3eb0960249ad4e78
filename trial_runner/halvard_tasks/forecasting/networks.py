"""Neural forecasters. Each takes a window of lags with its context, and gives all steps ahead at once."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from halvard_tasks.forecasting.history import Array
from halvard_tasks.forecasting.windows import Windows

EXAMPLES, BATCH = 20_000, 256
TOKENS = 8  # a sequence encoder reads the window in this many patches, so a long one costs no more


def _layers(inputs: int, width: int, depth: int, outputs: int) -> nn.Module:
    hidden = [part for size in [inputs] + [width] * (depth - 1) for part in (nn.Linear(size, width), nn.ReLU())]
    last = nn.Linear(width, outputs)
    for parameter in last.parameters():  # a step that no example reaches then stays at the level
        nn.init.zeros_(parameter)
    return nn.Sequential(*hidden, last)


class NBeats(nn.Module):
    """Generic blocks, each of which forecasts from what those before it could not explain (Oreshkin et al., 2020)."""

    def __init__(self, inputs: int, width: int, depth: int, horizon: int, blocks: int = 3) -> None:
        super().__init__()
        self.sizes = [inputs, horizon]
        self.blocks = nn.ModuleList(_layers(inputs, width, depth, inputs + horizon) for _ in range(blocks))

    def forward(self, rest: Tensor) -> Tensor:
        forecast = torch.zeros(())
        for block in self.blocks:
            explained, ahead = block(rest).split(self.sizes, 1)
            rest, forecast = rest - explained, forecast + ahead
        return forecast


class Encoded(nn.Module):
    """A recurrent, convolutional or Transformer encoder, with an MLP as its decoder."""

    def __init__(self, kind: str, lags: int, inputs: int, width: int, depth: int, horizon: int) -> None:
        super().__init__()
        self.kind, self.lags, size = kind, lags, width // 8 * 4
        self.embed = nn.Linear(-(-lags // TOKENS), size)
        self.places = nn.Parameter(0.1 * torch.randn(TOKENS, size))
        self.encode: nn.Module
        if kind == "rnn":
            self.encode = nn.GRU(size, size, depth, batch_first=True)
        elif kind == "tcn":  # three doublings span the eight patches
            doublings = ((nn.Conv1d(size, size, 2, dilation=2**n), nn.ReLU()) for n in range(3))
            self.encode = nn.Sequential(*(part for doubling in doublings for part in doubling))
        else:
            blocks = (nn.TransformerEncoderLayer(size, 2, width, 0, batch_first=True) for _ in range(depth))
            self.encode = nn.Sequential(*blocks)
        self.decode = _layers(size + inputs - lags, width, 1, horizon)

    def forward(self, inputs: Tensor) -> Tensor:
        patches = nn.functional.pad(inputs[:, : self.lags], (-self.lags % TOKENS, 0)).reshape(len(inputs), TOKENS, -1)
        tokens = self.embed(patches) + self.places
        if self.kind == "tcn":
            states = self.encode(tokens.mT).mT
        else:
            states = self.encode(tokens)[0] if self.kind == "rnn" else self.encode(tokens)
        forecast: Tensor = self.decode(torch.cat([states[:, -1], inputs[:, self.lags :]], 1))
        return forecast


class Network:
    def __init__(self, windows: Windows, params: dict[str, Any], seed: int) -> None:
        torch.manual_seed(seed)
        lags, context, ahead = windows.examples(EXAMPLES, np.random.default_rng(seed))
        inputs, targets = _joined(lags, context), torch.from_numpy(ahead)
        kind, sizes = params["model"], (inputs.shape[1], params["net.width"], params["net.depth"], windows.horizon)
        plain: dict[str, Any] = {"mlp": _layers, "nbeats": NBeats}
        self._net = plain[kind](*sizes) if kind in plain else Encoded(kind, windows.lags, *sizes)

        # Adam as a function, since its class imports torch's compiler, which takes as long as several trials.
        weights = list(self._net.parameters())
        means, squares = ([torch.zeros_like(each) for each in weights] for _ in range(2))
        counts = [torch.zeros(()) for _ in weights]
        settings: dict[str, Any] = {"beta1": 0.9, "beta2": 0.99, "weight_decay": 0, "eps": 1e-8}
        settings |= {"amsgrad": False, "maximize": False, "fused": True}
        for rate in np.linspace(params["net.rate"], 0, params["net.steps"], endpoint=False):
            batch = torch.randint(len(inputs), (BATCH,))
            errors = (self._net(inputs[batch]) - targets[batch].nan_to_num()).abs() * targets[batch].isfinite()
            gradients = [each.contiguous() for each in torch.autograd.grad(errors.mean(), weights)]
            with torch.no_grad():
                adam(weights, gradients, means, squares, [], counts, lr=float(rate), **settings)

    def __call__(self, lags: Array, context: Array) -> Array:
        with torch.no_grad():
            return np.asarray(self._net(_joined(lags, context)).numpy())


def _joined(lags: Array, context: Array) -> Tensor:
    return torch.from_numpy(np.hstack([lags, context]))
