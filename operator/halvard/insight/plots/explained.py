"""What the explanations found: importance, the ablation path and how well rungs agree."""

from typing import Any

from halvard.insight.plots import canvas, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import MUCH_UNKNOWN, Results

MOST_ROWS = 15
Explanation = dict[str, Any]


def explained(results: Results, given: Explanation | None, part: str) -> Explanation:
    from halvard.insight.explanations import explain  # it takes scikit-learn, which the other plots do without

    explanation = given or explain(results)
    if not explanation.get(part):
        raise NothingToDraw(explanation.get("note") or "No parameter was found to change the result.")
    return explanation


def basis(explanation: Explanation) -> str:
    fit = "" if explanation.get("fit") is None else f" (held-out R² {explanation['fit']:.2f})"
    at = f", at a resource of {explanation['resource']:g}" if explanation.get("resource") else ""
    rough = "<br>It is rough, as much of the space is unexplored." * (explanation.get("unknown", 0) >= MUCH_UNKNOWN)
    return f"From a model of {explanation['trials']:,} trials{fit}{at}.{rough}"


def importance(results: Results, explanation: Explanation | None = None, theme: str = "light") -> Figure:
    colours, explanation = canvas.palette(theme), explained(results, explanation, "importance")
    shares = sorted(explanation["importance"].items(), key=lambda item: -item[1])
    rows = [(text.escaped(name, 28), share, colours.main) for name, share in shares[:MOST_ROWS]]
    if rest := shares[MOST_ROWS:]:
        rows.append((f"<i>{len(rest)} more</i>", sum(share for _, share in rest), colours.faint))
    if explanation.get("interactions"):
        rows.append(("<i>interactions</i>", explanation["interactions"], colours.faint))
    labels, values, fills = map(list, zip(*rows, strict=True))
    across: Part = {"title": f"Share of the variance in {text.escaped(explanation['metric'], 32)}", "tickformat": ".0%"}
    across["range"] = [0, 1.15 * max(values) or 1]
    bars = _bars(values, fills, [f"{value:.1%}" for value in values])
    return canvas.figure(colours, [bars], [basis(explanation)], xaxis=across, yaxis=_rows(labels))


def ablation(results: Results, explanation: Explanation | None = None, theme: str = "light") -> Figure:
    colours, explanation = canvas.palette(theme), explained(results, explanation, "ablation")
    steps = explanation["ablation"][:MOST_ROWS]
    labels = ["<i>default settings</i>"] + [
        f"{text.escaped(step['parameter'], 22)}: {text.shown(step['from'], 14)} → {text.shown(step['to'], 14)}"
        for step in steps
    ]
    values = [steps[0]["before"], *(step["value"] for step in steps)]
    path = canvas.line("", values, [*range(len(values))], colours.main) | {"mode": "lines+markers+text"}
    path |= {"marker": {"size": 9}, "text": [f"  {text.shown(value)}" for value in values], "cliponaxis": False}
    path["textposition"] = "bottom right" if values[0] >= values[-1] else "top right"
    room = (max(values) - min(values)) or abs(values[0]) or 1
    across: Part = {"title": f"Predicted {text.escaped(explanation['metric'], 32)} after each change"}
    across["range"] = [min(values) - 0.06 * room, max(values) + 0.2 * room]
    left = len(explanation["ablation"]) - len(steps)
    notes = [basis(explanation), f"The last {left} changes are not drawn." if left else None]
    return canvas.figure(colours, [path], notes, xaxis=across, yaxis=_rows(labels) | {"showgrid": True})


def fidelities(results: Results, explanation: object = None, theme: str = "light") -> Figure:
    from halvard.insight.explanations import fidelity_correlations

    colours, fidelity = canvas.palette(theme), results.spec.fidelity
    if fidelity is None:
        raise NothingToDraw("This study has no fidelity, so no trial is judged early.")
    if not (found := fidelity_correlations(results)):
        raise NothingToDraw("Too few trials have reached two rungs to compare them.")
    kept = found[:: -(-len(found) // MOST_ROWS)]
    values = [rung["correlation"] for rung in kept]
    labels = [f"{text.shown(rung['resource'])} → {text.shown(rung['against'])}" for rung in kept]
    said = [f"{rung['correlation']:.2f} ({rung['trials']:,} trials)" for rung in kept]
    bars = _bars(values, [colours.main if value > 0 else colours.failed for value in values], said)
    across: Part = {"title": "Rank correlation", "range": [-1.02 if min(values) < 0 else 0, 1.02]}
    across |= {"zeroline": True, "zerolinecolor": colours.faint}
    notes = ["Only trials that reached both rungs count.", f"{len(kept)} of {len(found)} rungs." * (kept != found)]
    up = _rows(labels) | {"title": text.escaped(fidelity.name)}
    return canvas.figure(colours, [bars | {"textposition": "auto"}], notes, xaxis=across, yaxis=up)


def _bars(values: list[float], fills: list[str], said: list[str]) -> Part:
    bars = {"type": "bar", "orientation": "h", "x": values, "y": [*range(len(values))], "marker": {"color": fills}}
    labels = {"text": said, "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    return bars | labels | {"width": min(0.62, 0.14 * len(values))}


def _rows(labels: list[str]) -> Part:
    """By number and not by name, since two names may be cut to the same."""
    places = {"tickvals": [*range(len(labels))], "ticktext": labels, "range": [len(labels) - 0.4, -0.6]}
    return places | {"showgrid": False, "tickfont": {"size": 12}}
