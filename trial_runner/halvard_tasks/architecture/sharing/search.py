"""What the methods have in common: weights and architecture learn in turn, on different images."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from halvard_tasks.architecture.choices import Choice, Design, choices, menu
from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.architecture.devices import mixed_precision, seeded
from halvard_tasks.architecture.sharing.latency import Latency
from halvard_tasks.architecture.sharing.supernet import routed
from halvard_tasks.architecture.sharing.winner import winner
from halvard_tasks.architecture.training import Trainer, batch_size

WARM_UP = 1 / 3  # the share of steps for weights alone: against untrained rivals, a skip connection always wins
WEIGHT_RATE = 0.002  # at the rate for one fixed network, weights that serve many designs do not settle
IMPOSSIBLE = -1e4  # the logit of a column beyond a choice's options; -inf would make an entropy NaN


def usual_epochs(epochs: int) -> int:
    """The length of a search whose winner is then trained for `epochs`."""
    return max(1, math.ceil(epochs / 2))


def noisy(logits: Tensor, count: int) -> Tensor:
    """Copies with Gumbel noise. A row's k largest are a draw of k options from its softmax, without replacement."""
    return logits.detach() - torch.empty(count, *logits.shape).exponential_().log()


class Logits(nn.Module):
    """The papers' alpha: a row for each choice and a column for each option."""

    def __init__(self, padding: Tensor) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.zeros_like(padding))
        self._padding = padding

    def forward(self) -> Tensor:
        return self.alpha + self._padding


class Search(ABC):
    """The supernet never leaves training mode: running batch-norm statistics blend all designs, and fit none."""

    BLOCK: ClassVar[int]  # steps of the weights between two turns of the architecture
    EDGES: ClassVar[int | None] = None  # how many edges into each node of a cell the winner keeps

    def __init__(
        self,
        supernet: nn.Module,
        data: Data,
        epochs: int,
        seed: int,
        rate: float = 1.0,
        latency: Latency | None = None,
        flip: bool = False,
    ) -> None:
        self.menu = menu(supernet)
        if not self.menu:
            raise ValueError("the network has nothing to search; put at least one Choice in it")
        self._seed, self._latency, self._device = seed, latency, data.device
        self._rows = {name: row for row, name in enumerate(self.menu)}
        sizes = torch.tensor([len(options) for options in self.menu.values()])
        self._padding = (torch.arange(int(sizes.max())) >= sizes[:, None]) * IMPOSSIBLE
        self._table = latency.table(self.menu) if latency else torch.zeros_like(self._padding)
        self.supernet = routed(supernet, self._route)
        train, self._held_out = self._splits(data)
        self._trainer = Trainer(self.supernet, train, epochs, seed, WEIGHT_RATE, after_step=self._after_step, flip=flip)
        self._batch = batch_size(train)
        self._steps, self._step = max(1, len(train) // self._batch), 0
        self._warm_up = int(WARM_UP * epochs * self._steps)
        turns = math.ceil((1 - WARM_UP) * epochs * math.ceil(self._steps / self.BLOCK))
        with seeded(self._device, seed):
            self.architecture, self._optimizer = self._learner(rate, turns)

    @property
    def done(self) -> int:
        return self._trainer.done

    def epoch(self) -> float:
        """The weights' mean loss. Every draw follows from the seed and the epoch, so a resumed search is the same."""
        self._step, self._batches = 0, self._endless()
        with seeded(self._device, (self._seed + self.done) % 2**63):
            self._prepare()
        return self._trainer.epoch()

    def design(self) -> Design:
        with torch.no_grad():
            table = self._logits().log_softmax(1)
        if not table.isfinite().all():
            raise FloatingPointError("the search diverged; lower its rate, or check the network for NaN outputs")
        scores = {
            name: dict(zip(options, row, strict=False))
            for (name, options), row in zip(self.menu.items(), table.tolist(), strict=True)
        }
        nodes: dict[str, dict[str, None]] = {}
        for choice in choices(self.supernet):
            if choice.node is not None:
                nodes.setdefault(choice.node, {})[choice.name] = None
        return winner(scores, nodes.values(), self.EDGES, self._latency)

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"weights": self._trainer, "architecture": self.architecture, "optimizer": self._optimizer}

    def _after_step(self) -> None:
        self._step += 1
        if self._step % self.BLOCK == 0 or self._step == self._steps:
            if self.done * self._steps + self._step > self._warm_up:
                self._learn()
            self._prepare()

    def _endless(self) -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            yield from self._held_out.batches(self._batch, torch.default_generator)

    def _loss(self, images: Tensor, labels: Tensor, reduction: str = "mean") -> Tensor:
        with mixed_precision(self._device):
            return nn.functional.cross_entropy(self.supernet(images), labels, reduction=reduction)

    def _run(self, choice: Choice, column: int, inputs: tuple[Any, ...]) -> Tensor:
        output: Tensor = choice.options[self.menu[choice.name][column]](*inputs)
        return output

    def _excess(self, probabilities: Tensor) -> Tensor:
        if self._latency is None:
            return 0 * probabilities.sum((-2, -1))
        # The likeliest design's value, with the expectation's gradient. In a short search the probabilities stay
        # spread out, and holding their expectation to the target would leave the winner far below it.
        likeliest = torch.zeros_like(probabilities).scatter(-1, probabilities.argmax(-1, True), 1)
        return self._latency.excess(likeliest + probabilities - probabilities.detach(), self._table)

    def _splits(self, data: Data) -> tuple[Split, Split]:
        """Images for the weights, and for the architecture."""
        return data.train, data.validation

    def _logits(self) -> Tensor:
        logits: Tensor = self.architecture()
        return logits

    @abstractmethod
    def _learner(self, rate: float, turns: int) -> tuple[nn.Module, torch.optim.Optimizer]:
        """The architecture's parameters, and an optimizer that can get them somewhere in so many turns."""

    @abstractmethod
    def _prepare(self) -> None:
        """Settles the routes of the next block of steps."""

    @abstractmethod
    def _route(self, choice: Choice, *inputs: Any) -> Tensor: ...

    @abstractmethod
    def _learn(self) -> None:
        """One turn of the architecture."""
