"""The images as read once, for every trial to map into its memory."""

from __future__ import annotations

from pathlib import Path

import torch

from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.contract import TaskError
from halvard_tasks.drafts import draft_of

FORMAT = 1
FILE = "images.pt"


def save(data: Data, folder: Path) -> None:
    # A slice would be saved with all that it is cut from.
    splits = [
        (each.images.cpu().clone(), each.labels.cpu().clone()) for each in (data.train, data.validation, data.test)
    ]
    with draft_of(folder / FILE) as draft:
        torch.save({"format": FORMAT, "classes": data.classes, "splits": splits}, draft)


def load(folder: Path) -> Data:
    found = torch.load(folder / FILE, weights_only=True, mmap=True)
    if found["format"] != FORMAT:
        raise TaskError(f"{folder / FILE} is from another version of Halvard; start the study afresh.")
    train, validation, test = (Split(*each) for each in found["splits"])
    return Data(train, validation, test, found["classes"])
