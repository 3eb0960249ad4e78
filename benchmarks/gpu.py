"""Checks architecture search on a GPU, and measures its trials per hour. It exits with 1 if a check fails.

    python -m benchmarks.gpu
    python -m benchmarks.gpu --device cpu    # a tiny rehearsal, which says nothing of a GPU

It uses the first visible GPU, and random images of CIFAR's shape in which the class is the row that is bright.
"""

import argparse
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from halvard.api.base import API_VERSION
from halvard.api.study import StudyStatus
from halvard.api.validation import parse_study
from halvard.local import embedded
from halvard.local.fitting import failure
from halvard.local.folder import StudyFolder
from halvard_tasks.architecture import images, sharing, spaces
from halvard_tasks.architecture.choices import fixed, menu
from halvard_tasks.architecture.space import ACROSS_TRIALS, SHARING
from halvard_tasks.architecture.training import Trainer, batch_size

CLASSES = 4
LEAST_ACCURACY = 0.9


@dataclass(frozen=True)
class Scale:
    images: int
    side: int
    epochs: int
    trials: int  # for each measure of throughput
    per_gpu: int


SCALES = {"cuda": Scale(30_000, 32, 4, 24, 4), "cpu": Scale(240, 8, 2, 2, 2)}


def write_images(path: Path, scale: Scale) -> None:
    rng = np.random.default_rng(0)
    pixels = rng.integers(128, size=(scale.images, scale.side, scale.side, 3), dtype=np.uint8)
    labels = rng.integers(CLASSES, size=scale.images)
    pixels[np.arange(scale.images), labels * scale.side // CLASSES] += 127
    np.savez(path, x=pixels, y=labels)


def waits(epoch: Callable[[], object], device: torch.device) -> int | None:
    """How often the host waits for the GPU in an epoch, other than the first."""
    epoch()
    if device.type != "cuda":
        return None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            epoch()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(each.message) for each in caught)


def synchronisation(path: Path, device: torch.device) -> Iterator[tuple[bool, str]]:
    """A training waits once, to read the epoch's loss. A search may also wait when its architecture takes a turn."""
    data = images.read(path, None, 0.1, 0)[0].to(device)
    steps = len(data.train) // batch_size(data.train)
    loops: dict[str, tuple[Any, int]] = {}
    for name in spaces.SPACES:
        supernet = spaces.build(name, data.shape, CLASSES)
        network = fixed(supernet, {choice: options[0] for choice, options in menu(supernet).items()})
        loops[f"training in {name}"] = Trainer(network, data.train, 20, 0, flip=True), 1
    for name, method in sharing.METHODS.items():
        loops[f"search by {name}"] = method(spaces.build("chain", data.shape, CLASSES), data, 2, 0), steps // 2
    for name, (loop, most) in loops.items():
        if (count := waits(loop.epoch, device)) is None:
            yield True, f"{name}: ran, but a CPU has no waits to count"
        else:  # none at all would mean that torch's warning has changed
            yield 0 < count <= most, f"{name}: {count} waits in an epoch of up to {steps} steps, of {most} allowed"


def study(folder: Path, task: dict[str, Any], trials: int, per_gpu: int = 1) -> StudyStatus:
    spec = {
        "task": {"architecture": task},
        "budget": {"trials": trials},
        "search": {"scheduler": "none"},
        "parallelism": per_gpu,
        "trial": {"gpus": 1, "perWorker": per_gpu},
    }
    manifest = parse_study({"apiVersion": API_VERSION, "kind": "Study", "metadata": {"name": "gpu"}, "spec": spec})
    return embedded.run(manifest, StudyFolder(Path(tempfile.mkdtemp(dir=folder))), lambda: None)


def methods(folder: Path, task: dict[str, Any], gpus: int) -> Iterator[tuple[bool, str]]:
    cases: dict[str, dict[str, Any]] = {name: {"method": name} for name in ["auto", *ACROSS_TRIALS, *SHARING]}
    cases["cell, screened"] = {"space": "cell", "screen": "naswot"}
    cases["mobile, measured"] = {"space": "mobile", "hardware": {"gpus": gpus, "batch": 64}}
    cases["sparse"] = {"sparsity": 0.8}
    for name, more in cases.items():
        status = study(folder, task | more, trials=2 if gpus else 1)
        if status.task and status.task.scores and not status.trials.failed:
            accuracy = status.task.scores["test_accuracy"]
            yield accuracy >= LEAST_ACCURACY or not gpus, f"{name}: test accuracy {accuracy:.3f}"
        else:
            yield False, f"{name}: {status.trials.failed} trials failed. {failure(status)[1]}"


def throughput(folder: Path, task: dict[str, Any], scale: Scale) -> Iterator[tuple[bool, str]]:
    """The same designs each time, in full. The workers are warm, but the time includes the survey and the finish."""
    rates = []
    for per_gpu in (1, scale.per_gpu):
        study(folder, task | {"epochs": 1}, 2 * per_gpu, per_gpu)
        began = time.monotonic()
        done = study(folder, task | {"method": "random"}, scale.trials, per_gpu).trials.succeeded
        rates.append(done * 3600 / (time.monotonic() - began))
        gain = f", {rates[-1] / rates[0]:.2f}x (the target is 2x)" if per_gpu > 1 and rates[0] else ""
        yield done == scale.trials, f"perWorker {per_gpu}: {rates[-1]:.0f} trials per hour{gain}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=list(SCALES), default="cuda")
    device = torch.device(parser.parse_args().device)
    gpus, scale = int(device.type == "cuda"), SCALES[device.type]
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0] if gpus else ""
    if gpus and not torch.cuda.is_available():
        parser.error(f"torch {torch.__version__} finds no GPU. Install a build for CUDA, or give --device cpu.")
    print(f"{torch.cuda.get_device_name() if gpus else 'CPU'}, torch {torch.__version__}, {scale}")

    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        write_images(path := (folder := Path(scratch)) / "images.npz", scale)
        task = {"data": str(path), "epochs": scale.epochs}
        for checks in (synchronisation(path, device), methods(folder, task, gpus), throughput(folder, task, scale)):
            for passed, words in checks:
                print("ok    " if passed else "FAILED", words, flush=True)
                failed |= not passed
    sys.exit(failed)


if __name__ == "__main__":
    main()
