"""Where the search has been. The projection is linear, so a cell that is empty here is empty in the whole space."""

import numpy as np

from halvard.api.parameters import Parameter
from halvard.insight.plots import canvas, rulers, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results
from halvard.search.dimensions import Array
from halvard.search.space import Space

MOST_POINTS = 800
PROBES = 4000  # random settings, which show how far the space reaches
CELLS = 18
MOST_CATEGORIES = 12  # further choices share columns
CATEGORY = 0.35  # two choices are then as far apart as half of a range


def footprint(results: Results, explanation: object = None, theme: str = "light") -> Figure:
    colours, trials, spec = canvas.palette(theme), results.counting, results.spec
    if len(parameters := rulers.varied(spec.parameters)) < 2:
        raise NothingToDraw("A footprint needs two parameters that vary.")
    if not trials:
        raise NothingToDraw("There are no trials yet.")
    space = Space(spec.parameters, spec.forbidden or [])
    rows = space.canonical(np.random.default_rng(0).random((PROBES, len(space))))
    rows = rows[space.permitted(rows)]
    blocks = [_columns(p, np.r_[rulers.positions(p, trials), rows[:, space.names.index(p.name)]]) for p in parameters]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    features = np.hstack(blocks)
    directions = np.eye(2) if features.shape[1] == 2 else _principal(features, len(trials))
    flat = features @ directions
    flat = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-12)
    places = dict(zip(selection.numbers(trials), flat[: len(trials)].round(4).tolist(), strict=True))
    drawn, note = selection.thinned(results, trials, MOST_POINTS)
    data = [_unexplored(flat[: len(trials)], flat[len(trials) :], colours)]
    for group in selection.graded(results, drawn, colours):
        numbers, size = selection.numbers(group.trials), {"Best": 12, "Front": 10, "Pruned": 5}.get(group.name, 7)
        x, y = [places[number][0] for number in numbers], [places[number][1] for number in numbers]
        cards = canvas.hover([text.card(trial, spec.objectives) for trial in group.trials])
        data.append(canvas.dots(group.name, x, y, group.colour, size, symbol=group.symbol) | cards)
        data[-1]["customdata"] = numbers
    bare = {"showticklabels": False, "showgrid": False, "range": [-0.03, 1.03]}
    across, up = (
        bare | {"title": _title(parameters, np.bincount(owners, way**2).astype(float))} for way in directions.T
    )
    return canvas.figure(colours, data, [note], xaxis=across, yaxis=up, showlegend=True)


def _columns(parameter: Parameter, positions: Array) -> Array:
    """An unused parameter stands in the middle. Its parent tells such trials apart."""
    if parameter.type != "categorical":
        return np.nan_to_num(positions, nan=0.5)[:, None]
    count = len(parameter.values or [])
    choices = np.floor(positions * count) % MOST_CATEGORIES
    return np.asarray(CATEGORY * (choices[:, None] == np.arange(min(count, MOST_CATEGORIES))))


def _principal(features: Array, tried: int) -> Array:
    """Trials and probes weigh the same in all, which turns the view towards where they differ."""
    weights = np.r_[np.full(tried, 1 / tried), np.full(len(features) - tried, 1 / max(1, len(features) - tried))]
    directions = np.linalg.eigh(np.cov(features.T, aweights=weights, ddof=0))[1][:, :-3:-1]
    # A direction's sign is arbitrary, and must not flip from one update to the next.
    return np.asarray(directions * np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]]))


def _unexplored(tried: Array, probes: Array, colours: canvas.Palette) -> Part:
    visited, possible = (np.histogramdd(points, CELLS, [(0, 1), (0, 1)])[0] > 0 for points in (tried, probes))
    cells, near, far = np.argwhere(possible & ~visited).tolist(), 0.03, 0.97
    x = canvas.joined([round((left + side) / CELLS, 4) for side in (near, far, far, near)] for left, _ in cells)
    y = canvas.joined([round((foot + side) / CELLS, 4) for side in (near, near, far, far)] for _, foot in cells)
    shade = {"fill": "toself", "fillcolor": canvas.translucent(colours.faint, 0.22)}
    return canvas.line("Unexplored", x, y, canvas.CLEAR, 0) | shade


def _title(parameters: list[Parameter], shares: Array) -> str:
    first, second = np.argsort(-shares)[:2]
    names = [text.escaped(parameters[index].name, 20) for index in (first, second)]
    if shares[first] > 0.8:
        return names[0] if shares[first] > 0.999 else f"Mostly {names[0]}"
    return f"A mix, led by {names[0]} and {names[1]}"
