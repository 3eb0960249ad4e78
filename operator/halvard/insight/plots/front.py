"""The Pareto front, with a panel for each pair of objectives."""

from itertools import combinations

from halvard.api.goals import Objective
from halvard.api.trial import Trial
from halvard.insight.plots import canvas, scales, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results

MOST_POINTS = 1200  # over all panels


def front(
    results: Results, explanation: object = None, theme: str = "light", *, favourite: int | None = None
) -> Figure:
    """The trial `favourite` is ringed."""
    colours, objectives = canvas.palette(theme), results.spec.objectives
    if len(objectives) < 2:
        raise NothingToDraw("A front needs two objectives or more, and this study has one.")
    if not (full := selection.with_results(results)):
        raise NothingToDraw("No trial has been trained to the end yet.")
    pairs = [*combinations(objectives, 2)]
    drawn, note = selection.thinned(results, full, MOST_POINTS // len(pairs), {favourite})
    scale = {o.metric: scales.Scale.of(_values(full, o), o.sign) for o in objectives}
    winners, feasible = {found.trial for found in results.front}, {found.trial for found in results.ranked}
    leading = [trial for trial in drawn if trial.spec.number in winners]
    beaten = [trial for trial in drawn if trial.spec.number in feasible and trial.spec.number not in winners]
    groups: list[tuple[str, list[Trial], str, float, str]] = [
        ("Infeasible", [t for t in drawn if t.spec.number not in feasible], colours.waiting, 7, "square-open"),
        ("Dominated", beaten, canvas.translucent(colours.main, 0.4), 6, "circle"),
        ("Front", leading, colours.best, 9, "diamond"),
        ("Favourite", [t for t in drawn if t.spec.number == favourite], colours.ink, 17, "circle-open"),
    ]
    cards = {trial.spec.number: text.card(trial, objectives) for trial in drawn}

    def placed(trials: list[Trial], objective: Objective) -> list[float]:
        return [*map(scale[objective.metric].pinned, _values(trials, objective))]

    def edge_mark(trial: Trial, across: Objective, up: Objective) -> str | None:
        x, y = (trial.status.metrics[objective.metric] for objective in (across, up))
        return scale[across.metric].arrow(x, "left", "right") or scale[up.metric].arrow(y)

    def axis(objective: Objective) -> Part:
        return scale[objective.metric].axis(text.goal(objective))

    places, layout = canvas.panels([(axis(across), axis(up)) for across, up in pairs])
    data = []
    if len(pairs) == 1:  # the edge of what the front dominates; in a projection it would be no such thing
        steps = sorted(leading, key=lambda trial: objectives[0].sign * trial.status.metrics[objectives[0].metric])
        edge = canvas.line(
            "", placed(steps, objectives[0]), placed(steps, objectives[1]), colours.best, 1.5, shape="hv"
        )
        data.append(edge | {"showlegend": False, "legendgroup": "Front"})
    for place, (across, up) in zip(places, pairs, strict=True):
        for name, trials, colour, size, symbol in groups:
            numbers = selection.numbers(trials)
            symbols = [symbol if name == "Favourite" else edge_mark(t, across, up) or symbol for t in trials]
            trace = canvas.dots(name, placed(trials, across), placed(trials, up), colour, size, symbol=symbols)
            trace |= {"customdata": numbers, "legendgroup": name, "showlegend": place is places[0]}
            data.append(trace | place | canvas.hover([cards[number] for number in numbers]))
    off = sum(not all(scale[o.metric].holds(t.status.metrics[o.metric]) for o in objectives) for t in drawn)
    return canvas.figure(colours, data, [note, scales.beyond(off)], showlegend=True, **layout)


def _values(trials: list[Trial], objective: Objective) -> list[float]:
    return [trial.status.metrics[objective.metric] for trial in trials]
