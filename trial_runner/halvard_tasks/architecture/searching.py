"""The search within a trial that shares weights. It all happens at step 0, before the winner's first epoch."""

from __future__ import annotations

import json
import math
import time
from dataclasses import replace
from typing import Any

from torch import nn

from halvard_tasks.architecture import checkpoints, pacing, sharing, store
from halvard_tasks.architecture.choices import Design
from halvard_tasks.architecture.limits import Limits
from halvard_tasks.contract import Orders
from halvard_trial import Trial

REHEARSED = 128  # images


def search(orders: Orders, trial: Trial, supernet: nn.Module, state: dict[str, Any], until: float) -> Design:
    task, whole = orders.task, store.data(orders.folder)
    epochs = task.get("searchEpochs") or sharing.usual_epochs(task["epochs"])

    def over(images: int, epochs: int) -> sharing.Search:
        data, method = replace(whole, train=whole.train[:images]), sharing.METHODS[task["method"]]
        seed, rate = trial.params["seed"], trial.params["rate"]
        return method(supernet, data, epochs, seed, rate, _latency(orders), flip=task["flip"])

    def affordable() -> float:
        if math.isinf(until):
            return math.inf
        (rehearsal := over(REHEARSED, 2)).epoch()  # the first is slow, and trains only the weights
        began = time.monotonic()
        rehearsal.epoch()
        return pacing.at_this_pace(min(REHEARSED, len(whole.train)), began, until)

    epochs, images = plan = state.get("plan") or pacing.plan(affordable(), len(whole.train), epochs)
    method = over(images, epochs)
    if state:
        method.load_state_dict(state["search"])
    while method.done < epochs and (not method.done or time.monotonic() < until):
        method.epoch()
        checkpoints.save(trial, 0, plan=plan, search=method.state_dict())
        trial.report(search_epoch=method.done)
    design = Limits(orders, supernet).within(method.design())
    checkpoints.save(trial, 0, design=design)
    print(f"After {method.done} epochs of {images:,} images, the search chose {json.dumps(design)}.")
    return design


def _latency(orders: Orders) -> sharing.Latency | None:
    table = store.table(orders.folder)
    target = orders.task["hardware"].get("targetMs") or orders.means.limits.get("latency_ms")
    return sharing.Latency(table.options, table.fixed_ms, target) if table and target else None
