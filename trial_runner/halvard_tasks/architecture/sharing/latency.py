"""A latency target, as a term of a loss or of a reward."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from halvard_tasks.architecture.choices import Design, Menu


@dataclass(frozen=True)
class Latency:
    options: dict[str, dict[str, float]]  # milliseconds by choice and option, summed over tied choices
    fixed_ms: float  # what lies outside the choices
    target_ms: float

    def __post_init__(self) -> None:
        if not self.target_ms > 0:
            raise ValueError(f"the latency target is {self.target_ms} ms; give one above 0")

    def table(self, menu: Menu) -> Tensor:
        """Milliseconds, with a row for each choice and a column for each option."""
        for name, options in menu.items():
            if missing := [option for option in options if option not in self.options.get(name, {})]:
                raise ValueError(f"the latency table lacks {missing} of choice {name!r}; measure it on this space")
        rows = [torch.tensor([float(self.options[name][option]) for option in menu[name]]) for name in menu]
        return pad_sequence(rows, batch_first=True)

    def of(self, design: Design) -> float:
        return self.fixed_ms + sum(self.options[name][option] for name, option in design.items())

    def expected(self, probabilities: Tensor, table: Tensor) -> Tensor:
        return self.fixed_ms + (probabilities * table).sum((-2, -1))

    def excess(self, probabilities: Tensor, table: Tensor) -> Tensor:
        """The share by which the target is missed. Being faster earns nothing, or the target would be a mere weight."""
        return (self.expected(probabilities, table) / self.target_ms - 1).relu()
