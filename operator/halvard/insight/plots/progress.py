"""The best value so far, of one study or of several."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from halvard.api.goals import Objective
from halvard.api.trial import Trial
from halvard.insight.plots import canvas, scales, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results

MOST_POINTS = 600
CLOCKS = {"time": "Time since the first trial began", "compute": "Worker time spent"}
DASHES = ("solid", "dash", "dot", "dashdot")


@dataclass(frozen=True)
class Progress:
    seconds: dict[int, float]  # the clock at the end of each trial
    records: list[Trial]  # each was the best when it ended
    values: list[float]

    def staircase(self, name: str, colour: str, unit: float, dash: str = "solid") -> Part:
        """It runs on to the last trial, to show how long nothing better has been found."""
        numbers = selection.numbers(self.records)
        x = [seconds / unit for seconds in (*map(self.seconds.__getitem__, numbers), max(self.seconds.values()))]
        trace = canvas.line(name, x, [*self.values, self.values[-1]], colour, shape="hv", dash=dash)
        return trace | {"customdata": [*numbers, numbers[-1]]}


def best_over_time(
    results: Results, explanation: object = None, theme: str = "light", *, metric: str | None = None
) -> Figure:
    return _best_over("time", results, theme, metric)


def best_over_compute(
    results: Results, explanation: object = None, theme: str = "light", *, metric: str | None = None
) -> Figure:
    return _best_over("compute", results, theme, metric)


def compare(studies: Sequence[Results], theme: str = "light", *, over: str = "compute") -> Figure:
    """Only studies with the same first metric and direction share a panel."""
    if over not in CLOCKS:
        raise ValueError(f"over is {over!r}; give time or compute")
    colours, empty = canvas.palette(theme), []
    groups: dict[tuple[str, int], list[tuple[int, Progress]]] = defaultdict(list)
    for index, results in enumerate(studies):
        first = results.spec.objectives[0]
        if (progress := _progress(results, first, over)).records:
            groups[first.metric, first.sign].append((index, progress))
        else:
            empty.append(results.study.metadata.name)
    if not groups:
        raise NothingToDraw("None of these studies has a full result yet.")
    axes, traces = [], []
    for members in groups.values():
        first = studies[members[0][0]].spec.objectives[0]
        name, unit = scales.time_unit(max(max(progress.seconds.values()) for _, progress in members))
        values = [value for _, progress in members for value in progress.values]
        scale = scales.Scale.of(values, first.sign, [progress.values[-1] for _, progress in members])
        axes.append(({"title": f"{CLOCKS[over]} ({name})", "rangemode": "tozero"}, scale.axis(text.goal(first))))
        traces.append([_contender(studies[index], progress, index, unit, colours) for index, progress in members])
    places, layout = canvas.panels(axes)
    data = [trace | place for place, own in zip(places, traces, strict=True) for trace in own]
    note = f"No full result yet: {text.escaped(', '.join(empty))}." if empty else None
    return canvas.figure(colours, data, [note], showlegend=True, **layout)


def _contender(results: Results, progress: Progress, index: int, unit: float, colours: canvas.Palette) -> Part:
    name, (lap, place) = text.escaped(results.study.metadata.name), divmod(index, len(colours.series))
    cards = [f"{name}<br>{text.card(t, results.spec.objectives)}" for t in (*progress.records, progress.records[-1])]
    marker = {"size": [*(6 for _ in progress.records), 0], "opacity": 1, "line": {"width": 0}}
    trace = progress.staircase(name, colours.series[place], unit, DASHES[lap % len(DASHES)])
    return trace | {"mode": "lines+markers", "marker": marker} | canvas.hover(cards)


def _progress(results: Results, objective: Objective, clock: str) -> Progress:
    ended = sorted(
        (t for t in results.counting if t.status.completion_time), key=lambda t: t.status.completion_time or ""
    )
    if clock == "compute":
        times = [*accumulate(trial.status.seconds for trial in ended)]
    else:
        start = scales.first_start(results.counting) if ended else 0
        times = [scales.moment(trial.status.completion_time or "") - start for trial in ended]
    eligible = {found.trial: found.metrics[objective.metric] for found in results.ranked}
    records, values, least = [], [], math.inf
    for trial in ended:
        if (value := eligible.get(trial.spec.number)) is not None and objective.sign * value < least:
            least = objective.sign * value
            records.append(trial)
            values.append(value)
    return Progress(dict(zip(selection.numbers(ended), times, strict=True)), records, values)


def _best_over(clock: str, results: Results, theme: str, metric: str | None) -> Figure:
    colours, objective = canvas.palette(theme), selection.objective(results, metric)
    progress = _progress(results, objective, clock)
    if not (full := [trial for trial in selection.with_results(results) if trial.spec.number in progress.seconds]):
        raise NothingToDraw("No trial has been trained to the end yet.")
    values = {trial.spec.number: trial.status.metrics[objective.metric] for trial in full}
    scale = scales.Scale.of([*values.values()], objective.sign, progress.values[-1:])
    name, unit = scales.time_unit(max(progress.seconds.values()))
    records, feasible = set(selection.numbers(progress.records)), {found.trial for found in results.ranked}
    drawn, note = selection.thinned(results, full, MOST_POINTS, records)

    def marks(label: str, trials: list[Trial], colour: str, symbol: str, size: float = 7) -> Part:
        own = selection.numbers(trials)
        x, y = [progress.seconds[number] / unit for number in own], [scale.pinned(values[number]) for number in own]
        symbols = [scale.arrow(values[number]) or symbol for number in own]
        cards = canvas.hover([text.card(trial, results.spec.objectives) for trial in trials])
        return canvas.dots(label, x, y, colour, size, symbol=symbols) | cards | {"customdata": own}

    others = [trial for trial in drawn if trial.spec.number not in records]
    data = [
        marks(
            "Trial", [t for t in others if t.spec.number in feasible], canvas.translucent(colours.main, 0.4), "circle"
        ),
        marks("Infeasible", [t for t in others if t.spec.number not in feasible], colours.waiting, "square-open"),
        *([progress.staircase("Best so far", colours.main, unit)] if records else []),
        marks("Improvement", progress.records[:-1], colours.main, "circle") | {"showlegend": False},
        marks("Best", progress.records[-1:], colours.best, "diamond", 11),
    ]
    notes = [note, scales.beyond(sum(not scale.holds(values[number]) for number in selection.numbers(drawn)))]
    end = max(progress.seconds.values()) / unit or 1
    across = {"title": f"{CLOCKS[clock]} ({name})", "range": [-0.01 * end, 1.02 * end]}
    return canvas.figure(colours, data, notes, xaxis=across, yaxis=scale.axis(text.goal(objective)), showlegend=True)
