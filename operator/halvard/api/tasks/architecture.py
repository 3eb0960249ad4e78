"""`spec.task.architecture`, and `spec.task.image`, which is the same trainer with its defaults."""

from typing import Annotated, Any, Literal

from halvard.api.base import Model, Positive
from halvard.api.rules import Rule, Schema
from halvard.api.tasks.tabular import File
from halvard_tasks.architecture.space import EPOCHS, SHARING

Epochs = Annotated[int, Schema(minimum=1, maximum=10_000)]
Label = Annotated[str, Schema(maxLength=63)]
SpaceName = Annotated[
    str,
    Schema(
        maxLength=253,
        pattern="^(chain|cell|mobile|[A-Za-z0-9_-]+([.][A-Za-z0-9_-]+)*:[A-Za-z_][A-Za-z0-9_]*)$",
        hint="chain, cell, mobile, or module:function for a space of your own",
    ),
]

_SHARES = f"self.method in {SHARING}"


class Hardware(Model):
    """Where and how the model will be served. Latency and energy are measured there, before any trial."""

    batch: Annotated[int, Schema(minimum=1, maximum=4096)] = 1
    """How many images it is given at once."""
    threads: Annotated[int, Schema(minimum=1, maximum=256)] = 1
    """How many CPU threads it has."""
    gpus: Annotated[int, Schema(minimum=0, maximum=1)] = 0
    """1 to measure on an `nvidia.com/gpu`."""
    node_selector: Annotated[dict[str, Label], Schema(maxProperties=16)] | None = None
    """The labels of the nodes that will serve it. `halvard run` measures on its own machine instead."""
    tolerations: Annotated[list[dict[str, Any]], Schema(maxItems=16)] | None = None
    """As a pod has, for those nodes' taints."""
    target_ms: Positive | None = None
    """The latency to aim for, as a term of the loss. For `enas`, `proxyless` and `darts`."""


class Image(Model):
    """Classify images, with a network that is searched for."""

    data: File
    """A folder with a folder of images for each class, or an array file: on `storage`, or beside the manifest."""
    size: Annotated[int, Schema(minimum=4, maximum=1024)] | None = None
    """The side, in pixels, that images are scaled to. The default follows from the images."""
    test_fraction: Annotated[float, Schema(minimum=0, maximum=0.5)] = 0.1
    """The share of images that is kept from the search, and scored once at the end."""
    flip: bool = False
    """Also train on mirror images. Leave it off where left and right matter, as for digits."""


class Architecture(Image):
    """Search the design of a network that classifies images."""

    space: SpaceName = "chain"
    """`chain`, `cell`, `mobile`, or a `module:function` in the working directory that builds a network with choices."""
    method: Literal["auto", "random", "evolution", "qlearning", "reinforce", "enas", "proxyless", "darts"] = "auto"
    """Up to `reinforce`, a trial trains one design, and `auto` leaves the choice to `search.sampler`. The others
    share weights: a trial is a whole search, and the retraining of its winner."""
    epochs: Epochs = EPOCHS
    """A full training of one design."""
    search_epochs: Epochs | None = None
    """How long the shared weights are trained. For `enas`, `proxyless` and `darts`."""
    screen: Literal["synflow", "naswot"] | None = None
    """A proxy that scores untrained designs. The best by it are tried first."""
    sparsity: Positive | None = None
    """The share of weights to prune from each network that trains to the end."""
    hardware: Hardware | None = None
    epsilon: Annotated[float, Schema(minimum=0, exclusiveMinimum=True, maximum=1)] = 2 / 255
    """How far the attack behind `adversarial_accuracy` may move a pixel, where white is 1."""

    rules = (
        Rule(
            "searchEpochs",
            "is only for method enas, proxyless or darts; remove it, or choose one of them",
            f"!has(self.searchEpochs) || {_SHARES}",
            lambda task: task.search_epochs is None or task.method in SHARING,
        ),
        Rule(
            "hardware.targetMs",
            "is only for method enas, proxyless or darts; give a constraint on latency_ms instead",
            f"!self.?hardware.?targetMs.hasValue() || {_SHARES}",
            lambda task: not (task.hardware and task.hardware.target_ms) or task.method in SHARING,
        ),
        Rule(
            "screen",
            "cannot go with method enas, proxyless or darts, which train all designs at once; remove it",
            f"!has(self.screen) || !({_SHARES})",
            lambda task: task.screen is None or task.method not in SHARING,
        ),
        Rule(
            "sparsity",
            "must be below 1; for nine weights in ten, give 0.9",
            "!has(self.sparsity) || self.sparsity < 1.0",
            lambda task: (task.sparsity or 0) < 1,
        ),
    )
