"""One trial: search for a design if it is given none, train that from scratch, thin it, and save it."""

from __future__ import annotations

import json
import time
from dataclasses import replace

import torch

from halvard_tasks.architecture import checkpoints, export, gauges, pacing, sharing, spaces, sparse, store
from halvard_tasks.architecture.choices import Design, fixed, menu
from halvard_tasks.architecture.data import Split
from halvard_tasks.architecture.searching import search
from halvard_tasks.architecture.space import UNTRAINED
from halvard_tasks.architecture.training import Trainer, logits
from halvard_tasks.contract import Facts, Orders, TaskError
from halvard_trial import Trial

RESULT = "result.json"
LEAST_JUDGED = 500
TRAINED_PER_JUDGED = 10  # images, where time is limited


class Attempt:
    def __init__(self, orders: Orders, trial: Trial) -> None:
        self._orders, self._task, self._trial = orders, orders.task, trial
        self._until, self._data = pacing.deadline(orders), store.data(orders.folder)
        self._state, self._seed = checkpoints.restored(trial), (orders.seed + trial.number) % 2**31
        self._share = 1.0  # of a full training

    def run(self) -> None:
        torch.manual_seed(self._seed)
        supernet = spaces.build(self._task["space"], self._data.shape, len(self._data.classes))
        design = self._state.get("design") or self._design(supernet)
        network, thins = fixed(supernet, design).to(self._data.device), bool(self._task.get("sparsity"))
        self._check(network, design)
        if gauges.breaks_a_limit(self._orders, gauges.costs(self._orders, design, network)):
            print("This design breaks a limit, so it is not trained.")
            metrics = self._metrics(network, design, self._data.validation[:LEAST_JUDGED])
            return self._trial.report(metrics | {UNTRAINED: 1}, step=1)

        if self._orders.means.seconds:
            self._until -= pacing.seconds_to_export(network, self._data.shape)
        epochs, images = self._train(network, design, pacing.halfway(self._until) if thins else self._until)
        described = {"space": self._task["space"], "classes": self._data.classes, "design": design}
        if thins:
            network, described["activations"] = self._thin(network, epochs, images)
        metrics = self._metrics(network, design, self._judged(epochs * images))
        metrics |= {"sparsity": sparse.sparsity(network)} if thins else {}
        export.write(self._trial.directory, network, self._data.shape, described)
        result = {"metrics": metrics, "design": design, "share": self._share}
        (self._trial.directory / RESULT).write_text(json.dumps(result))
        return self._trial.report(metrics, step=self._task["epochs"])

    def _design(self, supernet: torch.nn.Module) -> Design:
        if self._task["method"] in sharing.METHODS:
            state, self._state = self._state, {}
            return search(self._orders, self._trial, supernet, state, pacing.halfway(self._until))
        return {name: self._trial.params.get(name, options[0]) for name, options in menu(supernet).items()}

    def _train(self, network: torch.nn.Module, design: Design, until: float) -> tuple[int, int]:
        """Gives its epochs, and the images in each. Where there is time for fewer, they are spread over the steps."""
        steps, whole = self._task["epochs"], self._data.train
        plan = self._state.get("plan") or pacing.plan(pacing.affordable(network, whole, until), len(whole), steps)
        epochs, images = plan
        self._share = epochs * images / (steps * len(whole))
        if self._share < 1:
            print(f"To end in time, it learns from {epochs * images:,} images in place of {steps * len(whole):,}.")
        train = pacing.Sampled(whole.images, whole.labels, images, until)
        trainer = Trainer(network, train, epochs, self._seed, flip=self._task["flip"])
        if "trainer" in self._state:
            trainer.load_state_dict(self._state["trainer"])
        while trainer.done < epochs and (not trainer.done or time.monotonic() < until):
            trainer.epoch()
            # A checkpoint from the last step would never be restored, and thinning and saving are still to come.
            step = min(trainer.done * steps // epochs, steps - 1)
            checkpoints.save(self._trial, step, design=design, plan=plan, trainer=trainer.state_dict())
            if trainer.done < epochs:
                self._trial.report(self._metrics(network, design, self._judged(images)), step=step)
        self._share *= trainer.done / epochs
        return epochs, images

    def _thin(self, network: torch.nn.Module, epochs: int, images: int) -> tuple[torch.nn.Module, dict[str, str]]:
        """Also gives each layer's activation function. Their search has up to half of the time."""
        whole = self._data.train
        steps = min(sparse.STEPS, pacing.affordable(network, whole, pacing.halfway(self._until)) / (3 * sparse.SAMPLE))
        data = replace(self._data, train=pacing.Sampled(whole.images, whole.labels, images, self._until))
        sparsifier = sparse.Sparsifier(
            network, data, self._task["sparsity"], self._seed, max(0, int(steps)), self._task["flip"]
        )
        return sparsifier.run(max(1, epochs // 2)), sparsifier.activations

    def _metrics(self, network: torch.nn.Module, design: Design, split: Split) -> Facts:
        return gauges.scores(self._orders, network, split) | gauges.costs(self._orders, design, network)

    def _judged(self, trained: int) -> Split:
        most = max(LEAST_JUDGED, trained // TRAINED_PER_JUDGED) if self._orders.means.seconds else None
        return self._data.validation[:most]

    def _check(self, network: torch.nn.Module, design: Design) -> None:
        try:
            logits(network, self._data.train[:2])
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, ValueError) as error:
            raise TaskError(f"space: {json.dumps(design)} cannot take images of {self._data.shape}: {error}") from error
