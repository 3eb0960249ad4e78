"""Parallel coordinates, drawn from lines because Plotly's own need WebGL."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from halvard.api.goals import Objective
from halvard.api.parameters import Parameter
from halvard.api.trial import Trial
from halvard.insight.plots import canvas, rulers, scales, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results

MOST_LINES = 250
MOST_AXES = 10
UNUSED = -0.12  # the place of a conditional parameter that a trial does not have


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[tuple[float, str]]
    points: dict[int, tuple[float, str]]  # each trial's position, and what hovering there says


def parallel(
    results: Results,
    explanation: dict[str, Any] | None = None,
    theme: str = "light",
    *,
    parameters: Sequence[str] | None = None,
) -> Figure:
    """A line with no full result stops short of the objectives."""
    colours = canvas.palette(theme)
    if not results.counting:
        raise NothingToDraw("There are no trials yet.")
    chosen, left_out = _chosen(results, explanation, parameters)
    drawn, note = selection.thinned(results, results.counting, MOST_LINES)
    axes, off = [_parameter_axis(parameter, drawn) for parameter in chosen], set()
    full = selection.with_results(results)
    for objective in results.spec.objectives if full else []:
        scale = scales.Scale.of([trial.status.metrics[objective.metric] for trial in full], objective.sign)
        values = {t.spec.number: t.status.metrics[objective.metric] for t in drawn if t.status.phase == "Succeeded"}
        off |= {number for number, value in values.items() if not scale.holds(value)}
        axes.append(_objective_axis(objective, scale, values))
    if len(axes) < 2:
        raise NothingToDraw("There is only one axis until a trial has been trained to the end.")
    data = [_lines(group, axes) for group in selection.graded(results, drawn, colours)]
    upright = {"type": "line", "y0": 0, "y1": 1, "line": {"color": colours.quiet, "width": 1}}
    label = {"showarrow": False, "xanchor": "right", "xshift": -2, "font": {"size": 10}, "borderpad": 0}
    label["bgcolor"] = canvas.translucent(colours.surface, 0.8)
    across = {"tickvals": [*range(len(axes))], "ticktext": [axis.title for axis in axes], "showgrid": False}
    across |= {"range": [-0.08 * len(axes), len(axes) * 1.04 - 1], "tickfont": {"size": 12}, "fixedrange": True}
    across["ticklabeloverflow"] = "allow"
    bottom = min(place for axis in axes for place, _ in [*axis.ticks, (0, "")])
    return canvas.figure(
        colours,
        data,
        [note, left_out, scales.beyond(len(off))],
        xaxis=across,
        yaxis={"visible": False, "range": [bottom - 0.04, 1.04], "fixedrange": True},
        shapes=[upright | {"x0": x, "x1": x} for x in range(len(axes))],
        annotations=[label | {"x": x, "y": y, "text": say} for x, axis in enumerate(axes) for y, say in axis.ticks],
        showlegend=True,
    )


def _chosen(
    results: Results, explanation: dict[str, Any] | None, names: Sequence[str] | None
) -> tuple[list[Parameter], str | None]:
    known = {parameter.name: parameter for parameter in results.spec.parameters}
    if names is not None:
        if unknown := [name for name in names if name not in known]:
            raise ValueError(f"parameters has {unknown[0]!r}, which the study lacks; give some of {', '.join(known)}")
        return [known[name] for name in names], None
    if len(varied := rulers.varied(results.spec.parameters)) <= MOST_AXES:
        return varied, None
    shares = (explanation or {}).get("importance") or {}
    varied.sort(key=lambda parameter: -shares.get(parameter.name, 0))
    which = f"The {MOST_AXES} most important" if shares else f"The first {MOST_AXES}"
    return varied[:MOST_AXES], f"{which} of {len(varied)} parameters."


def _parameter_axis(parameter: Parameter, trials: list[Trial]) -> Axis:
    name, points = text.escaped(parameter.name), {}
    for trial, place in zip(trials, rulers.positions(parameter, trials), strict=True):
        said = f"{name}: {text.shown(trial.spec.params.get(parameter.name))}"
        points[trial.spec.number] = (UNUSED if math.isnan(place) else place, said)
    ticks = rulers.ticks(parameter) + ([(UNUSED, text.shown(None))] if parameter.when else [])
    return Axis(text.escaped(parameter.name, 18) + ("<br>(log)" if parameter.log else ""), ticks, points)


def _objective_axis(objective: Objective, scale: scales.Scale, values: dict[int, float]) -> Axis:
    name = text.escaped(objective.metric, 18)
    ticks = [(scale.position(v), f"{v:.7g}") for v in rulers.round_values(scale.low, scale.high, scale.log)]
    points = {number: (scale.position(value), f"{name}: {text.shown(value)}") for number, value in values.items()}
    return Axis(f"<b>{name}</b><br>({objective.direction})", ticks, points)


def _lines(group: selection.Group, axes: list[Axis]) -> Part:
    paths = [(n, [axis.points[n] for axis in axes if n in axis.points]) for n in selection.numbers(group.trials)]
    x = canvas.joined(range(len(path)) for _, path in paths)
    y = canvas.joined((round(place, 4) for place, _ in path) for _, path in paths)
    looks = {"Best": (1, 3), "Front": (0.9, 1.8), "Pruned": (0.3, 1), "Failed": (0.45, 1)}
    opacity, width = looks.get(group.name, (0.75, 1.3))
    dash = "dot" if group.name in ("Failed", "Infeasible") else "solid"
    trace = canvas.line(group.name, x, y, canvas.translucent(group.colour, opacity), width, dash=dash)
    cards = canvas.joined((f"<b>Trial {number}</b><br>{said}" for _, said in path) for number, path in paths)
    return trace | canvas.hover(cards) | {"customdata": canvas.joined([n] * len(path) for n, path in paths)}
