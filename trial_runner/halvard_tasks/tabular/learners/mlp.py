"""A small network that needs no PyTorch. What is judged and kept is a running mean of its weights."""

from __future__ import annotations

import copy
import itertools

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from halvard_tasks.tabular.learners.base import Fitted, Learner, Lesson, Pace, Settings
from halvard_tasks.tabular.scores import loss

STEP_ROWS = 8192  # between looks at the validation loss
MOST_STEPS = 400
JUDGED_ROWS = 4000


def fit(lesson: Lesson, params: Settings, pace: Pace) -> Learner:
    rows = len(lesson.y)
    network = (MLPClassifier if lesson.classes else MLPRegressor)(
        hidden_layer_sizes=(params["mlp.width"],) * 2,
        alpha=params["mlp.penalty"],
        batch_size=min(rows, int(np.clip(rows / 16, 32, 256))),
        learning_rate_init=0.004,
        random_state=np.random.RandomState(lesson.seed),
    )
    told = {"classes": np.arange(lesson.classes)} if lesson.classes else {}
    stopper, mean, best = pace.stopper(patience=8), None, None
    parts = itertools.cycle(np.array_split(np.arange(rows), -(-rows // STEP_ROWS)))
    for step, part in enumerate(itertools.islice(parts, MOST_STEPS)):
        network.partial_fit(lesson.x[part], lesson.y[part], **told)
        if mean is None:
            mean = copy.deepcopy(network)
            del mean._optimizer  # twice the size of the weights
        for own, new in zip(mean.coefs_ + mean.intercepts_, network.coefs_ + network.intercepts_, strict=True):
            new[np.abs(new) < 1e-12] = 1e-12  # decayed weights would become denormal, and very slow
            own += (new - own) * max(0.1, 3 / (step + 3))
        guess = Fitted(mean, lesson.classes).predict(lesson.valid_x[:JUDGED_ROWS])
        if stopper.improves(loss(lesson.valid_y[:JUDGED_ROWS], guess)):
            best = [layer.copy() for layer in mean.coefs_], [layer.copy() for layer in mean.intercepts_]
        if stopper.done:
            break
    assert mean and best
    mean.coefs_, mean.intercepts_ = best
    return Fitted(mean, lesson.classes)
