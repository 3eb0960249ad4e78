"""The runs of an architecture study."""

from __future__ import annotations

import gc
import random
import time
from pathlib import Path

import torch
from torch import nn

from halvard_tasks.architecture import export, images, proxies, sharing, spaces, store
from halvard_tasks.architecture.attempt import Attempt
from halvard_tasks.architecture.choices import fixed, menu, random_design
from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.devices import best_device
from halvard_tasks.architecture.finish import finish
from halvard_tasks.architecture.hardware import table
from halvard_tasks.architecture.limits import Limits
from halvard_tasks.contract import Facts, Orders, Survey, TaskError
from halvard_trial import Trial

__all__ = ["attempt", "finish", "measure", "survey"]

MOST_FIRST, USUAL_TRIALS = 16, 12  # a third of the trials are designs that are chosen here
CANDIDATES = 5  # drawn for each of those
SHORTEST_TRIAL = 5  # seconds


def survey(orders: Orders) -> Survey:
    task = orders.task
    data, notes = images.read(Path(task["data"]), task.get("size"), task["testFraction"], orders.seed)
    images.save(data, orders.folder)
    store.data.cache_clear()
    (channels, height, width), classes = data.shape, len(data.classes)
    counts = {"train": len(data.train), "validation": len(data.validation), "test": len(data.test)}
    print(
        f"{sum(counts.values()):,} {'grey' if channels == 1 else 'colour'} images of {width}x{height} in {classes} "
        f"classes: {len(data.train):,} to train, {len(data.validation):,} to validate and {len(data.test):,} to test.",
        *notes,
        sep="\n",
    )
    facts: Facts = {**counts, "classes": classes, "channels": channels, "height": height, "width": width}
    torch.manual_seed(orders.seed)
    supernet = spaces.build(task["space"], data.shape, classes)
    if task["space"] not in spaces.SPACES:  # better heard now than after a training
        export.program(fixed(supernet, {name: options[0] for name, options in menu(supernet).items()}), data.shape)
    return _with_designs(facts, orders, supernet, data.train)


def measure(orders: Orders) -> Survey:
    data, hardware = images.load(orders.folder), orders.task["hardware"]
    supernet = spaces.build(orders.task["space"], data.shape, len(data.classes))
    device = best_device() if hardware["gpus"] else torch.device("cpu")
    if hardware["gpus"] and device.type == "cpu":
        print("Warning: hardware.gpus is 1, but torch finds no GPU here, so the latencies are the CPU's.")
    seconds = min(table.SECONDS, orders.seconds_left / 10)
    found = table.measure(supernet, data.shape, hardware["batch"], device, hardware["threads"], seconds)
    found.save(orders.folder / store.TABLE)
    least, most = (found.fixed_ms + sum(pick(each.values()) for each in found.options.values()) for pick in (min, max))
    print(f"On {found.hardware}, a batch of {found.batch} takes {least:.3g} to {most:.3g} ms.", *found.notes, sep="\n")
    return _with_designs({"least_latency_ms": least, "most_latency_ms": most}, orders, supernet, data.train)


def _with_designs(facts: Facts, orders: Orders, supernet: nn.Module, train: Split) -> Survey:
    """The first designs keep to the limits, which a sampler would otherwise spend its trials on finding."""
    (limits := Limits(orders, supernet)).check()
    if orders.task["method"] in sharing.METHODS:
        return Survey(facts)
    choices, proxy, rng = menu(supernet), orders.task.get("screen"), random.Random(orders.seed)
    if not (proxy or limits):
        return Survey(facts, choices)
    count = min(MOST_FIRST, max(2, (orders.means.trials or USUAL_TRIALS) // 3))
    drawn = (limits.within(random_design(choices, rng)) for _ in range(count * CANDIDATES))
    first = list({tuple(design.values()): design for design in drawn}.values())
    first = proxies.screen(supernet, train, proxy, first) if proxy else first
    return Survey(facts, choices, [{**design} for design in first[:count]])


def attempt(orders: Orders, trial: Trial) -> None:
    if orders.seconds_left < SHORTEST_TRIAL and trial.number >= orders.means.parallelism:
        _sit_out(orders, trial)
    try:
        return Attempt(orders, trial).run()
    except torch.OutOfMemoryError as error:
        reason = ". ".join(str(error).split(". ")[:2])
    # Out of the handler, whose traceback holds the tensors.
    gc.collect()
    torch.cuda.empty_cache()
    raise TaskError(f"The GPU has no room for this design ({reason}). Lower size, or trial.perWorker.")


def _sit_out(orders: Orders, trial: Trial) -> None:
    """Nothing can be trained in what is left. A report heeds the stop, so the process lives, warm, for the finish."""
    time.sleep(max(0, orders.seconds_left - 0.5))
    while orders.seconds_left > -SHORTEST_TRIAL:
        trial.report(seconds_left=orders.seconds_left)
        time.sleep(0.05)
