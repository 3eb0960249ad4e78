"""A few designs that between them use every option that can run."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator

from torch import nn

from halvard_tasks.architecture.choices import Choice, Design, menu, random_design
from halvard_tasks.architecture.hardware.timing import Part
from halvard_tasks.contract import TaskError

ATTEMPTS = 100


def covering(network: nn.Module, run: Callable[[Design], object]) -> tuple[list[Design], dict[Part, str]]:
    """The designs, and why each part that is in none of them fails."""

    def fault(design: Design) -> str | None:
        try:
            run(design)
        except Exception as error:  # a user's module may raise anything
            return f"{type(error).__name__}: {error}".splitlines()[0]
        return None

    options, rng = menu(network), random.Random(0)
    draws = (random_design(options, rng) for _ in range(ATTEMPTS))
    base = next((design for design in draws if not fault(design)), None)
    if base is None:
        first = fault({name: each[0] for name, each in options.items()})
        raise TaskError(f"No design that was tried can run ({first}); check the space, the image size and the batch.")

    wanted = [part for part in dict.fromkeys(_parts(network)) if not uses(base, part)]
    rng.shuffle(wanted)
    designs, broken = [base], {}
    while wanted:
        group = _agreeing(wanted)
        wanted = [part for part in wanted if part not in group]
        design = base | dict(pair for part in group for pair in part)
        if not fault(design):
            designs.append(design)
            continue
        for part in group:
            if reason := fault(base | dict(part)):
                broken[part] = reason
            else:
                designs.append(base | dict(part))
    return designs, broken


def uses(design: Design, part: Part) -> bool:
    return all(design.get(name) == option for name, option in part)


def _parts(module: nn.Module, outer: Part = ()) -> Iterator[Part]:
    if isinstance(module, Choice):
        for option, child in module.options.items():
            if dict(outer).get(module.name, option) == option:
                yield (part := (*outer, (module.name, option)))
                yield from _parts(child, part)
    else:
        for child in module.children():
            yield from _parts(child, outer)


def _agreeing(parts: list[Part]) -> list[Part]:
    """As many as fit in one design."""
    taken: Design = {}
    for part in parts:
        if uses(dict(part) | taken, part):
            taken |= dict(part)
    return [part for part in parts if uses(taken, part)]
