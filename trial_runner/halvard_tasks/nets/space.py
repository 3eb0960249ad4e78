"""What to search for a network. Without its prefix, each name is an argument of the estimators."""

from __future__ import annotations

from typing import Any

SKIPS = ["none", "plain", "shake_shake", "shake_drop"]
AUGMENTATIONS = ["none", "mixup", "cutmix", "cutout", "fgsm"]

_OWN: dict[str, dict[str, Any]] = {
    "layers": {"type": "int", "min": 1, "max": 6},
    "width": {"type": "int", "min": 32, "max": 512, "log": True},
    "taper": {"type": "float", "min": 0.1, "max": 1.0},
    "epochs": {"type": "int", "min": 7, "max": 105, "log": True},
    "learning_rate": {"type": "float", "min": 3e-4, "max": 1e-2, "log": True},
    "weight_decay": {"type": "ordinal", "values": [0, 1e-5, 1e-4, 1e-3, 1e-2, 0.1]},
    "dropout": {"type": "ordinal", "values": [0, 0.1, 0.2, 0.3, 0.5, 0.8]},
    "lookahead": {"type": "categorical", "values": [False, True]},
    "batch_norm": {"type": "categorical", "values": [False, True]},
    "swa": {"type": "categorical", "values": [False, True]},
    "snapshots": {"type": "categorical", "values": [False, True]},
    "skip": {"type": "categorical", "values": SKIPS},
    "blocks": {"type": "int", "min": 1, "max": 4, "when": {"net.skip": SKIPS[1:]}},
    "augmentation": {"type": "categorical", "values": AUGMENTATIONS},
    "strength": {"type": "float", "min": 0.05, "max": 1.0, "when": {"net.augmentation": AUGMENTATIONS[1:]}},
}
PARAMETERS = [{"name": f"net.{name}", "when": {"model": ["net"]}} | own for name, own in _OWN.items()]

# A small network to try first, as one drawn at random can be a hundred times as large.
_SHAPE = {"layers": 2, "width": 128, "taper": 0.5, "skip": "none", "batch_norm": False, "dropout": 0.1}
_TRAINING = {"epochs": 21, "learning_rate": 3e-3, "weight_decay": 0.01, "augmentation": "none"}
_AVERAGING = {"lookahead": False, "swa": True, "snapshots": False}
FIRST: dict[str, Any] = {f"net.{name}": value for name, value in (_SHAPE | _TRAINING | _AVERAGING).items()}
