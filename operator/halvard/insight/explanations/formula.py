"""A short formula for the surrogate, fitted on even draws from the space and scored on others (after Segel 2023).

Terms are picked greedily from a library and not evolved, which is quick and gives the same formula every time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from halvard.api.parameters import Parameter
from halvard.insight.explanations.surrogate import Surrogate
from halvard.insight.explanations.terms import Term, library
from halvard.search.dimensions import Array

DRAWS = 768  # a third of them are held out
MOST_PARAMETERS, MOST_TERMS = 8, 8
LEAST_GAIN = 0.003  # the share of the variance that a term must explain
SIZE_COST = 0.0002
ROUNDING = 0.01  # the error that shortening the numbers may add, in deviations


def formula(surrogate: Surrogate, parameters: Sequence[Parameter]) -> dict[str, Any] | None:
    space = surrogate.space
    rows = space.canonical(surrogate.uniform[:DRAWS])
    labels, cut = surrogate.predict(rows), 2 * len(rows) // 3
    if cut < 8 * MOST_TERMS or not (spread := float((labels / surrogate.unit).std()) * surrogate.unit):
        return None
    terms = library(_most_varied(surrogate, parameters), [*map(space.decode, np.nan_to_num(rows))])
    targets = (labels - labels[:cut].mean()) / spread
    if not terms or not (chosen := _select(terms, targets[:cut])):
        return None
    columns = np.column_stack([term.values for term in chosen])
    means, scales = columns[:cut].mean(axis=0), columns.std(axis=0)
    exact = np.linalg.lstsq((columns[:cut] - means) / scales, targets[:cut])[0] * spread / scales
    exact, columns = np.append(labels[:cut].mean() - means @ exact, exact), np.insert(columns, 0, 1, axis=1)
    for digits in range(2, 18):
        numbers = np.array([float(f"{number:.{digits}g}") for number in exact])
        if np.abs(columns @ (numbers - exact)).mean() < ROUNDING * spread:
            break
    misses = float(np.mean(((columns @ numbers - labels)[cut:] / spread) ** 2))
    pieces = (
        f" {'-' if number < 0 else '+'} {_written(abs(number))}*{term.text}"
        for number, term in zip(numbers[1:], chosen, strict=True)
    )
    return {"text": _written(numbers[0]) + "".join(pieces), "error": misses**0.5 * spread, "fit": 1 - misses}


def _written(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _most_varied(surrogate: Surrogate, parameters: Sequence[Parameter]) -> list[Parameter]:
    """By all that they change, so that one which acts only together with another is kept."""
    effects = surrogate.total_effects
    return [parameters[column] for column in np.sort(np.argsort(-effects)[:MOST_PARAMETERS])]


def _select(terms: list[Term], targets: Array) -> list[Term]:
    """Adds the most useful term, then looks again at each earlier one, which may now be replaced or dropped."""
    columns = np.column_stack([term.values[: len(targets)] for term in terms])
    columns -= columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0).clip(1e-200)
    costs = SIZE_COST * np.array([term.size for term in terms])

    def extended(chosen: list[int]) -> list[int]:
        basis = np.linalg.qr(columns[:, chosen])[0]
        left = 1 - ((basis.T @ columns) ** 2).sum(axis=0)
        gains = ((targets - basis @ (basis.T @ targets)) @ columns) ** 2 / left.clip(1e-7) / len(targets)
        best = int((gains - costs).argmax())
        return [*chosen, best] if gains[best] >= LEAST_GAIN else chosen

    chosen: list[int] = []
    for _ in range(2 * MOST_TERMS):
        before = set(chosen)
        chosen = extended(chosen) if len(chosen) < MOST_TERMS else chosen
        for term in list(chosen):
            chosen = extended([other for other in chosen if other != term])
        if set(chosen) == before:
            break
    return [terms[index] for index in sorted(chosen)]
