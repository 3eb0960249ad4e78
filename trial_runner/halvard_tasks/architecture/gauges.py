"""The metrics of a trial."""

from __future__ import annotations

from torch import nn

from halvard_tasks.architecture import attack, store
from halvard_tasks.architecture.choices import Design
from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.hardware.size import model_mb
from halvard_tasks.architecture.training import judge
from halvard_tasks.contract import Facts, Orders


def costs(orders: Orders, design: Design, network: nn.Module) -> Facts:
    """Those that are known before any training."""
    found = {"model_mb": model_mb(network)}
    if table := store.table(orders.folder):
        found["latency_ms"] = table.latency_ms(design)
        if "energy_j" in orders.means.metrics:
            found["energy_j"] = table.energy_j(design)
    return found


def scores(orders: Orders, network: nn.Module, split: Split) -> Facts:
    found = judge(network, split)
    if "adversarial_accuracy" in orders.means.metrics:
        found["adversarial_accuracy"] = attack.adversarial_accuracy(network, split, orders.task["epsilon"])
    return found


def breaks_a_limit(orders: Orders, metrics: Facts) -> bool:
    return any(metrics[name] > most for name, most in orders.means.limits.items() if name in metrics)
