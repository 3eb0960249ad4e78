"""What each worker ran, and when."""

import heapq
import re

from halvard.api.trial import Trial
from halvard.insight.plots import canvas, scales, selection, text
from halvard.insight.plots.canvas import Figure, NothingToDraw, Part
from halvard.insight.results import Results

MOST_BARS = 1000
MOST_NAMED = 16
Spans = dict[int, tuple[float, float]]


def timeline(results: Results, explanation: object = None, theme: str = "light") -> Figure:
    colours = canvas.palette(theme)
    if not (started := [trial for trial in results.trials if trial.status.start_time]):
        raise NothingToDraw("No trial has started yet.")
    spans = _spans(started)
    end = max(end for _, end in spans.values()) or 1
    name, unit = scales.time_unit(end)
    rows, up = _rows(started, spans)
    drawn, note = selection.thinned(results, started, MOST_BARS)
    data = []
    for phase, trials in selection.by_phase(drawn).items():
        numbers = selection.numbers(trials)
        bars = {
            "type": "bar",
            "orientation": "h",
            "name": phase,
            "base": [spans[number][0] / unit for number in numbers],
            "x": [max(spans[number][1] - spans[number][0], end / 1000) / unit for number in numbers],
            "y": [rows[number] for number in numbers],
            "width": 0.7,
            "marker": {
                "color": colours.phase(phase),
                "line": {"color": colours.surface, "width": 0.5 if len(drawn) <= 300 else 0},
            },
            "customdata": numbers,
        }
        data.append(bars | canvas.hover([*map(_card, trials)]))
    in_pieces = results.spec.promotion != "continue" or results.spec.instances
    notes = [
        note,
        note and "A gap may therefore be a trial that is not drawn.",
        "A trial's runs are drawn as one, from its first start, on its last worker." if in_pieces else None,
    ]
    across = {"title": f"Time since the first trial began ({name})", "range": [0, 1.01 * end / unit]}
    return canvas.figure(colours, data, notes, xaxis=across, yaxis=up, barmode="overlay", showlegend=True)


def _spans(trials: list[Trial]) -> Spans:
    """A running trial lasts until the latest moment that any trial knows of, so that no clock is read."""
    first, spans = scales.first_start(trials), {}
    for trial in trials:
        start = scales.moment(trial.status.start_time or "") - first
        spans[trial.spec.number] = (start, start + trial.status.seconds)
    now = max(end for _, end in spans.values())
    return spans | {t.spec.number: (spans[t.spec.number][0], now) for t in trials if t.status.phase == "Running"}


def _rows(trials: list[Trial], spans: Spans) -> tuple[dict[int, int], Part]:
    workers = {trial.spec.number: trial.status.worker or "unknown" for trial in trials}
    if len(names := set(workers.values())) <= MOST_NAMED:
        in_order = sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))
        rows = {number: in_order.index(worker) + 1 for number, worker in workers.items()}
        up: Part = {"title": "Worker", "tickvals": [*range(1, len(names) + 1)]}
        up["ticktext"] = [text.escaped(name, 22) for name in in_order]
    else:  # each command gets a pod of its own, so a row for each would be a row for each trial
        rows, up = _packed(spans), {"title": "Worker slot", "tickformat": "d"}
        up["dtick"] = max(1, max(rows.values()) // 10)
    return rows, up | {"range": [max(rows.values()) + 0.6, 0.4], "showgrid": False}


def _packed(spans: Spans) -> dict[int, int]:
    rows: dict[int, int] = {}
    ends: list[tuple[float, int]] = []
    for number, (start, end) in sorted(spans.items(), key=lambda item: item[1]):
        free = ends and ends[0][0] < start + 1  # starts are stored in whole seconds
        rows[number] = heapq.heappop(ends)[1] if free else len(ends) + 1
        heapq.heappush(ends, (end, rows[number]))
    return rows


def _card(trial: Trial) -> str:
    return f"{text.heading(trial)}<br>{trial.status.seconds:,.1f} s on {text.escaped(trial.status.worker or 'unknown')}"
