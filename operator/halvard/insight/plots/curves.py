"""Learning curves, with the rungs and the points at which trials were stopped."""

from halvard.api.trial import Curve, Trial
from halvard.insight.plots import canvas, scales, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results

MOST_CURVES = 200
MOST_RUNGS = 12  # with more, as under median stopping, every step is one
ENDS = {"Pruned": "circle", "Failed": "x", "Running": "triangle-right", "Paused": "square", "Pending": "square"}


def curves(results: Results, explanation: object = None, theme: str = "light", *, trial: int | None = None) -> Figure:
    """`trial` is picked out in place of the best."""
    colours, spec, objective = canvas.palette(theme), results.spec, results.spec.objectives[0]
    found = {each.spec.number: each.status.curve for each in results.counting if each.status.curve}
    if not any(len(curve.steps) > 1 for curve in found.values()):
        raise NothingToDraw("No trial has reported its objective at more than one step.")
    star = trial if trial is not None else next((best.trial for best in results.ranked), -1)
    reported = [each for each in results.counting if each.spec.number in found and found[each.spec.number].steps]
    drawn, note = selection.thinned(results, reported, MOST_CURVES, {star})
    own = [found[number] for number in selection.numbers(drawn)]
    # A curve counts once at each end, so that long ones do not outvote short ones.
    ends = [value for curve in own for value in (curve.values[0], curve.values[-1])]
    peak = objective.sign * min(objective.sign * value for curve in own for value in curve.values)
    scale = scales.Scale.of([*ends, peak], objective.sign)
    step = text.escaped(spec.fidelity.name if spec.fidelity else "instances run" if spec.instances else "step")
    tip = (
        f"<b>Trial %{{customdata}}</b><br>{step}: %{{x}}<br>{text.escaped(objective.metric)}: %{{y:.4g}}<extra></extra>"
    )

    def bundle(name: str, trials: list[Trial], colour: str, width: float) -> Part:
        lines = [(number, found[number]) for number in selection.numbers(trials)]
        x, y = canvas.joined(c.steps for _, c in lines), canvas.joined(c.values for _, c in lines)
        owners = canvas.joined([number] * len(curve.steps) for number, curve in lines)
        trace = canvas.line(name, x, y, colour, width) | {"customdata": owners, "legendgroup": name}
        return trace | {"hoverinfo": "all", "hovertemplate": tip}

    def stops(phase: str, trials: list[Trial]) -> Part:
        last: list[Curve] = [found[number] for number in selection.numbers(trials)]
        x, y = [curve.steps[-1] for curve in last], [scale.pinned(curve.values[-1]) for curve in last]
        trace = canvas.dots(phase, x, y, colours.phase(phase), 5 if phase == "Pruned" else 8, symbol=ENDS[phase])
        cards = canvas.hover([text.card(each, []) for each in trials])
        return trace | cards | {"customdata": selection.numbers(trials), "legendgroup": phase}

    data = []
    for phase, trials in selection.by_phase(drawn).items():
        strands = bundle(phase, trials, canvas.translucent(colours.phase(phase), 0.6), 1.2)
        data += [strands | {"showlegend": False}, stops(phase, trials)] if phase in ENDS else [strands]
    label = f"Trial {star}" if trial is not None else f"Best (trial {star})"
    data.append(bundle(label, [each for each in drawn if each.spec.number == star], colours.best, 3))
    rungs = sorted({rung.resource for each in drawn for rung in each.status.rungs})
    across: Part = {"title": step}
    if marked := rungs if 1 < len(rungs) <= MOST_RUNGS and spec.fidelity else []:
        spread = min(curve.steps[0] for curve in own) > 0 and marked[-1] >= 9 * marked[0]
        across = {"title": f"{step} (dotted lines are rungs)", "type": "log" if spread else "linear", "showgrid": False}
        across |= {"tickvals": marked, "ticktext": [text.shown(level) for level in marked]}
    dotted = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    dotted["line"] = {"color": colours.quiet, "width": 1, "dash": "dot"}
    shapes = [dotted | {"x0": level, "x1": level} for level in marked]
    off = sum(not scale.holds(curve.values[-1]) for curve in own)
    notes = [note, f"Curves that end off the scale: {off:,}." if off else None]
    up = scale.axis(text.goal(objective))
    return canvas.figure(colours, data, notes, xaxis=across, yaxis=up, shapes=shapes, showlegend=True)
