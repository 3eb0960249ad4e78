"""A trial's state between two epochs, of its search or of its training."""

from __future__ import annotations

from typing import Any

import torch

from halvard_trial import Trial

FORMAT = 1
FILE = "state.pt"


def save(trial: Trial, step: int, **state: Any) -> None:
    with trial.checkpoint(step) as folder:
        torch.save({"format": FORMAT, **state}, folder / FILE)


def restored(trial: Trial) -> dict[str, Any]:
    """Empty for a new trial. One whose state is from another version starts again."""
    state = torch.load(trial.restored / FILE, map_location="cpu", weights_only=True) if trial.restored else {}
    return state if state.get("format") == FORMAT else {}
