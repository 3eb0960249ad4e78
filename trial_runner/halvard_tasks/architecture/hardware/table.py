"""The latency of every design of a space on one kind of hardware, as a sum over its options."""

from __future__ import annotations

import copy
import json
import platform
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import nn

from halvard_tasks.architecture.choices import Design, Shape, fixed, menu
from halvard_tasks.architecture.hardware.coverage import covering, uses
from halvard_tasks.architecture.hardware.serving import exported, pass_ms, pixels, serving, turn
from halvard_tasks.architecture.hardware.timing import Part, Stopwatch, undisturbed
from halvard_tasks.contract import TaskError
from halvard_tasks.drafts import draft_of
from halvard_trial.energy import Meter

FORMAT = 1
SECONDS = 10  # a shared machine has slow spells of several
FEWEST_ROUNDS = 4
EXPORTED = 3  # designs


@dataclass(frozen=True)
class LatencyTable:
    """Times are for one whole batch."""

    hardware: str
    batch: int
    threads: int
    watts: float
    energy_source: str
    fixed_ms: float
    options: dict[str, dict[str, float]]  # an option that cannot run costs what the slowest beside it does
    nested: list[tuple[Design, float]]  # the shares of `options` that are spent only under these outer options
    notes: list[str]

    def latency_ms(self, design: Design) -> float:
        unreached = sum(ms for path, ms in self.nested if _passed_by(design, tuple(path.items())))
        return self.fixed_ms + sum(each[design[name]] for name, each in self.options.items()) - unreached

    def energy_j(self, design: Design) -> float:
        return self.watts * self.latency_ms(design) / 1e3

    def save(self, path: Path) -> None:
        with draft_of(path) as draft:
            draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2))

    @classmethod
    def load(cls, path: Path) -> LatencyTable:
        try:
            found = dict(json.loads(path.read_text()))
            if (version := found.pop("format")) == FORMAT:
                return cls(nested=[tuple(each) for each in found.pop("nested")], **found)
        except (KeyError, TypeError, ValueError) as error:
            raise TaskError(f"{path} is not a latency table; measure it again.") from error
        raise TaskError(f"{path} is from another version of Halvard (format {version}); measure it again.")


def measure(
    supernet: nn.Module, shape: Shape, batch: int, device: torch.device, threads: int, seconds: float = SECONDS
) -> LatencyTable:
    """The designs take turns for `seconds`, so that a slow spell falls on all alike. `supernet` is left as it was."""
    gpu: Any = torch.cuda.get_device_properties(device) if device.type == "cuda" else None
    with serving(threads):
        images = pixels(shape, batch, device)
        watch = Stopwatch(copy.deepcopy(supernet).to(device).eval(), images)
        designs, broken = covering(supernet, watch.run)  # which also warms them up
        notes = [f"Option {part[-1][1]} of {part[-1][0]} cannot run: {why}" for part, why in broken.items()]
        try:
            programs = [exported(fixed(supernet, design), shape, device) for design in designs[:EXPORTED]]
            for each in programs:
                each(images)
        except (TaskError, RuntimeError) as error:
            programs = []
            notes.append(f"The times are those of the module, since its exported program fails: {error}")
        meter = Meter(gpu and f"GPU-{gpu.uuid}")
        costs = _costs(watch, designs, [partial(pass_ms, each, images) for each in programs], seconds)
        watts = meter.joules() / meter.seconds()

    fixed_ms = costs.pop(())
    options = {name: dict.fromkeys(each, 0.0) for name, each in menu(supernet).items()}
    for (*_, (name, option)), ms in costs.items():
        options[name][option] += ms
    for *_, (name, option) in broken:
        options[name][option] = max(options[name].values())
    return LatencyTable(
        hardware=gpu.name if gpu else _processor(),
        batch=batch,
        threads=threads,
        watts=watts,
        energy_source=meter.source,
        fixed_ms=fixed_ms,
        options=options,
        nested=[(dict(part), ms) for part, ms in costs.items() if len(dict(part)) > 1],
        notes=notes,
    )


def _costs(
    watch: Stopwatch, designs: list[Design], programs: list[Callable[[], float]], seconds: float
) -> dict[Part, float]:
    """Scaled by how the first designs' exported programs compare, each timed right after its module."""
    times: dict[Part, list[float]] = defaultdict(list)
    ratios, rounds, end = [], 0, time.monotonic() + seconds
    while rounds < FEWEST_ROUNDS or time.monotonic() < end:
        for design, program in zip_longest(designs, programs):
            passes = turn(partial(watch.run, design))
            for part in passes[0]:
                times[part] += [each[part] for each in passes if part in each]
            if program:
                ratios.append(min(turn(program)) / min(sum(each.values()) for each in passes))
        rounds += 1
    scale = median(ratios or [1])
    return {part: scale * undisturbed(each) for part, each in times.items()}


def _passed_by(design: Design, part: Part) -> bool:
    return uses(design, part[-1:]) and not uses(design, part)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
