"""Three small but real training jobs, on the handwritten digits that come with scikit-learn.

The data is by E. Alpaydin and C. Kaynak, from the UCI Machine Learning Repository.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from benchmarks.studies import Parameters, number
from halvard.api.base import Params

CLASSES = 10
GUESSING = float(np.log(CLASSES))  # the log-loss of a model that has learnt nothing

# Each item is one more step of training, and measures the validation log-loss when called.
Steps = Iterator[Callable[[], float]]


@dataclass(frozen=True)
class TrainingJob:
    train: Callable[[Params, int], Steps]  # from the settings and a seed
    full: int
    parameters: Parameters


@cache
def digits() -> list[np.ndarray]:
    """Images to train and to validate on, then the labels of each."""
    images, labels = load_digits(return_X_y=True)
    return train_test_split(np.float32(images / 16), labels, train_size=600, stratify=labels, random_state=0)


def trees(params: Params, seed: int) -> Steps:
    import lightgbm

    images, held_images, labels, held_labels = digits()
    fixed = {"objective": "multiclass", "num_class": CLASSES, "bagging_freq": 1, "force_col_wise": True}
    settings = params | fixed | {"seed": seed, "num_threads": 1, "verbosity": -1}
    data = lightgbm.Dataset(images, labels, params=settings)
    booster = lightgbm.Booster(settings, data)
    booster.add_valid(data.create_valid(held_images, held_labels), "validation")
    while True:
        booster.update()
        yield lambda: booster.eval_valid()[0][2]


def mlp(params: Params, seed: int) -> Steps:
    import torch
    from torch import nn

    torch.manual_seed(seed)
    layers, inputs = [], 64
    for _ in range(params["layers"]):
        layers += [nn.Linear(inputs, params["width"]), getattr(nn, params["activation"])()]
        layers.append(nn.Dropout(params["dropout"]))
        inputs = params["width"]
    model = nn.Sequential(*layers, nn.Linear(inputs, CLASSES))
    optimiser = torch.optim.AdamW(model.parameters(), params["rate"], weight_decay=params["decay"], fused=True)
    yield from _epochs(model, optimiser, params["batch"])


def cnn(params: Params, seed: int) -> Steps:
    import torch
    from torch import nn

    torch.manual_seed(seed)
    first, second = params["channels1"], params["channels2"]
    model = nn.Sequential(
        nn.Unflatten(1, (1, 8, 8)),
        *(nn.Conv2d(1, first, 3), nn.ReLU()),
        *(nn.Conv2d(first, second, 3), nn.BatchNorm2d(second), nn.ReLU()),
        *(nn.Flatten(), nn.Dropout(params["dropout"]), nn.Linear(16 * second, CLASSES)),
    )
    optimiser = torch.optim.SGD(model.parameters(), params["rate"], params["momentum"], weight_decay=params["decay"])
    yield from _epochs(model, optimiser, params["batch"])


def _epochs(model: Any, optimiser: Any, batch: int) -> Steps:
    import torch
    from torch.nn.functional import cross_entropy

    torch.set_num_threads(1)
    images, held_images, labels, held_labels = map(torch.from_numpy, digits())

    @torch.no_grad()
    def validate() -> float:
        return cross_entropy(model.eval()(held_images), held_labels).item()

    while True:
        model.train()
        for rows in torch.randperm(len(images)).tensor_split(round(len(images) / batch)):
            optimiser.zero_grad()
            cross_entropy(model(images[rows]), labels[rows]).backward()
            optimiser.step()
        yield validate


JOBS = {
    "trees": TrainingJob(
        trees,
        120,
        [
            number("learning_rate", 0.005, 1.0, log=True),
            number("num_leaves", 2, 64, log=True),
            number("min_data_in_leaf", 2, 100, log=True),
            number("feature_fraction", 0.05, 1.0),
            number("bagging_fraction", 0.3, 1.0),
            number("lambda_l1", 1e-4, 10.0, log=True),
            number("lambda_l2", 1e-4, 100.0, log=True),
        ],
    ),
    "mlp": TrainingJob(
        mlp,
        27,
        [
            number("rate", 1e-4, 0.1, log=True),
            number("decay", 1e-5, 1.0, log=True),
            number("batch", 16, 256, log=True),
            number("layers", 1, 3),
            number("width", 16, 256, log=True),
            number("dropout", 0.0, 0.7),
            {"name": "activation", "type": "categorical", "values": ["ReLU", "Tanh", "GELU"]},
        ],
    ),
    "cnn": TrainingJob(
        cnn,
        9,
        [
            number("rate", 1e-4, 1.0, log=True),
            number("momentum", 0.0, 0.99),
            number("decay", 1e-6, 0.1, log=True),
            number("batch", 16, 256, log=True),
            number("channels1", 2, 24, log=True),
            number("channels2", 2, 32, log=True),
            number("dropout", 0.0, 0.7),
        ],
    ),
}
