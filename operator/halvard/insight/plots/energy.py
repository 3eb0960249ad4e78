"""The energy used so far, by what became of the trials."""

import numpy as np

from halvard.insight.plots import canvas, selection
from halvard.insight.plots.canvas import Figure, NothingToDraw
from halvard.insight.results import Results
from halvard_trial.protocol import ESTIMATE

MOST_POINTS = 300


def energy(results: Results, explanation: object = None, theme: str = "light") -> Figure:
    colours = canvas.palette(theme)
    if not (trials := [trial for trial in results.trials if trial.status.joules]):
        raise NothingToDraw("No trial has recorded its energy yet.")
    joules = np.array([trial.status.joules for trial in trials], float)
    phases = np.array([trial.status.phase for trial in trials])
    name, unit = next(((n, size) for n, size in (("kWh", 3.6e6), ("Wh", 3.6e3)) if joules.sum() >= size), ("J", 1))
    # The sums are of all trials, so fewer points lose only detail.
    picks = np.unique(np.linspace(0, len(trials) - 1, MOST_POINTS).round().astype(int))
    numbers = [trials[pick].spec.number for pick in picks]
    data = []
    for phase in selection.by_phase(trials):
        used, colour = np.cumsum(joules * (phases == phase))[picks] / unit, colours.phase(phase)
        # From nothing, so that a single trial has an area too.
        trace = canvas.line(phase, [trials[0].spec.number, *(n + 1 for n in numbers)], [0, *used.tolist()], colour, 1)
        trace |= {"stackgroup": "all", "fillcolor": canvas.translucent(colour, 0.6), "customdata": [None, *numbers]}
        data.append(trace | {"hoverinfo": "all", "hovertemplate": f"{phase}: %{{y:.3g}} {name}<extra></extra>"})
    estimated = any(ESTIMATE in (trial.status.energy_source or "") for trial in trials)
    up = {"title": f"{'Estimated energy' if estimated else 'Energy'} so far ({name})"}
    across = {"title": "Trials started", "tickformat": ",d"} | ({"dtick": 1} if len(trials) < 10 else {})
    return canvas.figure(colours, data, xaxis=across, yaxis=up, hovermode="x unified", showlegend=True)
