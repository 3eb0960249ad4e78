"""The latency of every design of a space on one kind of hardware, as a sum over its options."""

from __future__ import annotations

import copy
import json
import platform
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from halvard_tasks.architecture.choices import Design, Shape, menu
from halvard_tasks.architecture.hardware.coverage import covering, uses
from halvard_tasks.architecture.hardware.timing import Part, Stopwatch, pixels, served, serving, undisturbed
from halvard_tasks.contract import TaskError
from halvard_trial.energy import Meter

FORMAT = 1
FEWEST_ROUNDS = 4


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
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2))
        draft.replace(path)

    @classmethod
    def load(cls, path: Path) -> LatencyTable:
        try:
            found = dict(json.loads(path.read_text()))
            if (version := found.pop("format")) == FORMAT:
                return cls(**found | {"nested": [tuple(each) for each in found["nested"]]})
        except (KeyError, TypeError, ValueError) as error:
            raise TaskError(f"{path} is not a latency table; measure it again.") from error
        raise TaskError(f"{path} is from another version of Halvard (format {version}); measure it again.")


def measure(
    supernet: nn.Module, shape: Shape, batch: int, device: torch.device, threads: int, seconds: float = 3
) -> LatencyTable:
    """The designs take turns for `seconds`, so that a slow spell falls on all alike. `supernet` is left as it was."""
    times: dict[Part, list[float]] = defaultdict(list)
    gpu: Any = torch.cuda.get_device_properties(device) if device.type == "cuda" else None
    with serving(threads):
        network = served(copy.deepcopy(supernet), device)
        watch = Stopwatch(network, pixels(shape, batch, device))
        designs, broken = covering(network, watch.run)  # which also warms them up
        meter, rounds = Meter(gpu and f"GPU-{gpu.uuid}"), 0
        while rounds < FEWEST_ROUNDS or meter.seconds() < seconds:
            for design in designs:
                for part, ms in watch.run(design).items():
                    times[part].append(ms)
            rounds += 1
        watts = meter.joules() / meter.seconds()

    costs = {part: undisturbed(each) for part, each in times.items()}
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
        notes=[f"Option {part[-1][1]} of {part[-1][0]} cannot run: {why}" for part, why in broken.items()],
    )


def _passed_by(design: Design, part: Part) -> bool:
    return uses(design, part[-1:]) and not uses(design, part)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
