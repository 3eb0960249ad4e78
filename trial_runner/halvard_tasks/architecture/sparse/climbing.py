"""Late acceptance hill climbing."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Callable

from halvard_tasks.architecture.choices import Design

MEMORY = 3


def climb(start: Design, values: list[str], loss: Callable[[Design], float], steps: int, rng: random.Random) -> Design:
    """The best design met. A change of one value is kept if it is no worse than now, or than `MEMORY` steps ago."""

    def judged(design: Design) -> float:
        return math.inf if math.isnan(value := loss(design)) else value

    if not (start and steps):
        return start
    best = current = start
    least = now = judged(start)
    earlier = deque([now] * MEMORY, MEMORY)
    for _ in range(steps):
        place = rng.choice(list(current))
        changed = current | {place: rng.choice([value for value in values if value != current[place]])}
        tried = judged(changed)
        if tried <= max(now, earlier[0]):
            current, now = changed, tried
        if now < least:
            best, least = current, now
        earlier.append(now)
    return best
