"""The last run: scores the best network on the test images, and saves it with the rest of the front."""

from __future__ import annotations

import json
from typing import Any

import torch

from halvard_tasks import model_file
from halvard_tasks.architecture import images, saved
from halvard_tasks.architecture.attempt import RESULT
from halvard_tasks.architecture.export import Classifier
from halvard_tasks.contract import Facts, Orders, TaskError

SECONDS_TO_SAVE = 0.5
LEAST_TESTED = 500


def finish(orders: Orders) -> Facts:
    files = {number: folder / RESULT for number, folder in orders.trials.items()}
    results = {number: json.loads(file.read_text()) for number, file in files.items() if file.exists()}
    with model_file.replacing(orders.output):
        if (best := orders.best) is None or best not in results:
            limited = "constraints: no design kept to the limits. Loosen them, or give the search more trials."
            raise TaskError(limited if orders.trials else "budget: no network was trained in the time. Give it more.")
    kept = {number: orders.trials[number] for number in [best, *orders.front] if number in results}
    metrics = results[best]["metrics"]
    scores = {f"validation_{name}" if name.endswith(("accuracy", "loss")) else name: metrics[name] for name in metrics}
    scores |= _test(Classifier({name: (kept[best] / name).read_bytes() for name in saved.FILES}), orders)
    order = sorted(
        results, key=lambda number: (number != best, number not in kept, -results[number]["metrics"]["accuracy"])
    )
    board = [_row(number, results[number], number in kept) for number in order]
    saved.save(orders.output, {"method": orders.task["method"], "scores": scores, "leaderboard": board}, best, kept)

    print(f"It is the network of trial {best}, the best of {len(results)} that trained to the end.")
    if (share := results[best]["share"]) < 1:
        print(f"To end in time, it had {100 * share:.2g}% of a full training. More time would improve it.")
    if len(kept) > 1:
        print(f"The file holds the whole front, for --trial to choose from: {', '.join(map(str, sorted(kept)))}.")
    return scores


def _test(classifier: Classifier, orders: Orders) -> Facts:
    """The only use of the test images. They are shuffled, so those that there is time for are a fair sample."""
    test, parts = images.load(orders.folder).test, []
    for start in range(0, len(test), classifier.batch):
        if start >= LEAST_TESTED and orders.seconds_left < SECONDS_TO_SAVE:
            break
        parts.append(classifier.logits(test.images[start : start + classifier.batch]))
    if not parts:
        return {}
    logits = torch.cat(parts)
    labels = test.labels[: len(logits)]
    return {
        "test_accuracy": float((logits.argmax(1) == labels).double().mean()),
        "test_loss": float(torch.nn.functional.cross_entropy(logits, labels)),
        "test_images": len(labels),
    }


def _row(number: int, result: dict[str, Any], is_saved: bool) -> dict[str, Any]:
    return {"trial": number, **result["metrics"], "saved": is_saved, "design": result["design"]}
