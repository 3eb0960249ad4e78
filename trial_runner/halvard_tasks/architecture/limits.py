"""Limits on size, latency and energy. Each is a sum over a design's options, and so is known before any training."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from torch import nn

from halvard_tasks.architecture import store
from halvard_tasks.architecture.choices import Design, choices, menu
from halvard_tasks.architecture.hardware.size import model_mb
from halvard_tasks.contract import Orders, TaskError


class Limits:
    """Those on latency and energy count once their table has been measured."""

    def __init__(self, orders: Orders, supernet: nn.Module) -> None:
        self._menu = menu(supernet)
        costs: dict[str, Callable[[Design], float]] = {"model_mb": _size(supernet)}
        if table := store.table(orders.folder):
            costs |= {"latency_ms": table.latency_ms, "energy_j": table.energy_j}
        self._limits = {name: (costs[name], most) for name, most in orders.means.limits.items() if name in costs}

    def __bool__(self) -> bool:
        return bool(self._limits)

    def check(self) -> None:
        for metric, (cost, most) in self._limits.items():
            cheapest = {name: options[0] for name, options in self._menu.items()}
            for name, options in self._menu.items():
                cheapest = min((cheapest | {name: option} for option in options), key=cost)
            if cost(cheapest) > most:
                raise TaskError(
                    f"constraints: no design keeps {metric} to {most:g}; the least is {cost(cheapest):.4g}. "
                    "Loosen that limit, or choose another space."
                )

    def within(self, design: Design) -> Design:
        """Changes one option at a time until the design fits, and the last by as little as will do."""
        while (load := self._load(design)) > 1:
            near = [design | {name: option} for name, options in self._menu.items() for option in options]
            fitting = [each for each in near if self._load(each) <= 1]
            nearer = max(fitting, key=self._load) if fitting else min(near, key=self._load)
            if self._load(nearer) >= load:
                break
            design = nearer
        return design

    def _load(self, design: Design) -> float:
        """The largest share of any limit that it takes."""
        return max((cost(design) / most for cost, most in self._limits.values()), default=0)


def _size(supernet: nn.Module) -> Callable[[Design], float]:
    sizes: dict[tuple[str, str], float] = defaultdict(float)
    for choice in choices(supernet):
        for option, module in choice.options.items():
            sizes[choice.name, option] += model_mb(module)
    outside = model_mb(supernet) - sum(sizes.values())
    return lambda design: outside + sum(sizes[pair] for pair in design.items())
