"""Partial dependence on one parameter, with single settings, uncertainty and the best-known region."""

from typing import Any

from halvard.insight.plots import canvas, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.plots.explained import Explanation, basis, explained
from halvard.insight.results import Results

MOST_STRANDS = 40


def dependence(
    results: Results, explanation: Explanation | None = None, theme: str = "light", *, parameter: str | None = None
) -> Figure:
    """Of the most important parameter, unless one is named."""
    colours, known = canvas.palette(theme), {each.name: each for each in results.spec.parameters}
    if parameter is not None and parameter not in known:
        raise ValueError(f"parameter {parameter!r} is not in the study; give one of {', '.join(known)}")
    explanation = explained(results, explanation, "dependence")
    name = parameter or max(explanation["dependence"], key=lambda name: explanation["importance"].get(name, 0))
    if not (found := explanation["dependence"].get(name)):
        raise NothingToDraw(f"No dependence on {name} was worked out.")
    declared, grid = known[name], found["grid"]
    region = found["region"] if found["region"]["mean"] != found["mean"] else None  # it may be the whole space
    across: Part = {"title": text.escaped(name), "type": "log" if declared.log else "linear"}
    x = grid if declared.numeric else [*range(len(grid))]
    if not declared.numeric:
        across |= {"tickvals": x, "ticktext": [text.shown(value, 18) for value in grid], "showgrid": False}
        across["range"] = [-0.5, len(x) - 0.5]
    elif declared.log and grid[-1] >= 100 * grid[0]:
        across["dtick"] = 1
    strands = found["ice"][:MOST_STRANDS]
    faint = canvas.translucent(colours.faint, 0.45)
    data = [canvas.line("Single settings", canvas.joined(x for _ in strands), canvas.joined(strands), faint, 1)]
    curve, apart = (_band, 0.0) if declared.numeric else (_whiskers, 0.06 if region else 0.0)
    data += curve("Average", [place - apart for place in x], found, colours.main)
    if region:
        data += curve("In the region", [place + apart for place in x], region, colours.best)
    notes = [basis(explanation), f"The region: {text.escaped(region['words'], 80)}" if region else None]
    up = {"title": f"Predicted {text.escaped(explanation['metric'], 32)}"}
    return canvas.figure(colours, data, notes, xaxis=across, yaxis=up, showlegend=True)


def _band(name: str, x: list[float], curve: dict[str, Any], colour: str) -> list[Part]:
    outline = canvas.line(name, [*x, *x[::-1]], [*curve["high"], *curve["low"][::-1]], canvas.CLEAR, 0)
    outline |= {"fill": "toself", "fillcolor": canvas.translucent(colour, 0.18), "showlegend": False}
    return [outline | {"legendgroup": name}, canvas.line(name, x, curve["mean"], colour, 2.5) | _tips(name, curve)]


def _whiskers(name: str, x: list[float], curve: dict[str, Any], colour: str) -> list[Part]:
    above = [high - mean for high, mean in zip(curve["high"], curve["mean"], strict=True)]
    below = [mean - low for low, mean in zip(curve["low"], curve["mean"], strict=True)]
    errors = {"array": above, "arrayminus": below, "symmetric": False, "color": colour, "thickness": 2, "width": 4}
    return [canvas.dots(name, x, curve["mean"], colour, 10) | {"error_y": errors} | _tips(name, curve)]


def _tips(name: str, curve: dict[str, Any]) -> Part:
    rows = zip(curve["mean"], curve["low"], curve["high"], strict=True)
    return canvas.hover([f"{name}: {m:.4g} ({low:.4g} to {high:.4g})" for m, low, high in rows]) | {"legendgroup": name}
