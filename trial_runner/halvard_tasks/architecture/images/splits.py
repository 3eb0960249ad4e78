"""Divides each class among training, validation and the test, keeping any division that the user made."""

from __future__ import annotations

import hashlib

import numpy as np
import torch

from halvard_tasks.architecture.data import Data, Split
from halvard_tasks.architecture.images.pixels import TEST, TRAIN, VALIDATION, Array, Labelled
from halvard_tasks.contract import TaskError

VALIDATION_FRACTION, MOST_VALIDATED = 0.15, 10_000
MOST_CLASSES = 1000


def divide(found: Labelled, test_fraction: float, seed: int, notes: list[str]) -> Data:
    names, splits = np.array(found.labels), np.array(found.splits)
    rows = np.random.default_rng(seed).permutation(_distinct(found, notes))
    classes = _classes(names[rows[splits[rows] == TRAIN]])
    if unknown := sorted(set(found.labels) - set(classes)):
        notes.append(f"Left out the classes with no image to train on: {_some(unknown)}.")
    codes = {name: code for code, name in enumerate(classes)}
    labels = np.array([codes.get(name, -1) for name in found.labels], np.int64)
    rows = rows[labels[rows] >= 0]

    fractions = {VALIDATION: min(VALIDATION_FRACTION, MOST_VALIDATED / len(rows)), TEST: test_fraction}
    missing = {split: share for split, share in fractions.items() if share and split not in splits[rows]}
    rare = []
    for code, name in enumerate(classes):
        own = rows[(labels[rows] == code) & (splits[rows] == TRAIN)]
        total = len(own)
        if total <= len(missing):
            rare.append(name)
        for split, share in missing.items():
            count = min(max(1, round(total * share)), len(own) - 1)  # training keeps one at least
            splits[own[:count]], own = split, own[count:]
    if len(rare) == len(classes):
        raise TaskError(f"No class has over {len(missing)} different images, too few to judge a model; add images.")
    if rare:
        notes.append(f"These classes have too few images to be in every split: {_some(rare)}.")

    parts = (rows[splits[rows] == split] for split in (TRAIN, VALIDATION, TEST))
    train, validation, test = (Split(torch.from_numpy(found.images[p]), torch.from_numpy(labels[p])) for p in parts)
    return Data(train, validation, test, classes)


def _distinct(found: Labelled, notes: list[str]) -> Array:
    """One row for each image, so that none is judged that was trained on. A user's test set keeps its copy."""
    copies: dict[bytes, list[int]] = {}
    for row in np.argsort(-np.array(found.splits), kind="stable").tolist():
        copies.setdefault(hashlib.sha256(found.images[row].tobytes()).digest(), []).append(row)
    agreed = [rows for rows in copies.values() if len({found.labels[row] for row in rows}) == 1]
    if repeats := sum(len(rows) - 1 for rows in agreed):
        notes.append(f"Left out exact copies of other images: {repeats:,}.")
    if disputed := len(copies) - len(agreed):
        notes.append(f"Left out images that are in more than one class: {disputed:,}.")
    return np.array([rows[0] for rows in agreed], np.int64)


def _classes(names: Array) -> list[str]:
    """Numbers are in their own order, so that label 10 is output 10."""
    classes = sorted(set(names.tolist()), key=lambda name: (0, int(name), name) if name.isdecimal() else (1, 0, name))
    if len(classes) < 2:
        had = f"Only the class {classes[0]} has" if classes else "No class has"
        raise TaskError(f"{had} images to train on; give two classes at least, each in a folder or with a label.")
    if len(classes) > MOST_CLASSES:
        raise TaskError(f"There are {len(classes):,} classes, and the limit is {MOST_CLASSES:,}; merge or drop some.")
    return classes


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
