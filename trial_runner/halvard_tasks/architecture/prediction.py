"""What `halvard predict` says of images."""

from __future__ import annotations

from pathlib import Path

from halvard_tasks.architecture import images, saved
from halvard_tasks.architecture.export import Classifier

COLUMNS = ("image", "prediction", "probability")


def predict(model: Path, data: Path, trial: int | None) -> tuple[list[tuple[str, str, float]], list[str]]:
    """A row for each image, and notes on those that were skipped."""
    classifier = Classifier(saved.read(model, trial))
    names, pixels, notes = images.read_new(data, classifier.shape)
    chances, labels = classifier.logits(pixels).softmax(1).max(1)
    found = zip(names, labels.tolist(), chances.tolist(), strict=True)
    return [(str(name), classifier.classes[label], round(chance, 6)) for name, label, chance in found], notes
