"""Regret against budget, with a panel for each scenario."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks import command, suite

NAMED_PEERS = {
    "optuna_gp_flat": ("Optuna GP", "#0072b2"),
    "optuna_tpe": ("Optuna TPE", "#56b4e9"),
    "synetune_asha_cqr": ("Syne Tune ASHA-CQR", "#009e73"),
    "smac_mf": ("SMAC3 multi-fidelity", "#8c6bb1"),
    "random": ("Random search", "#555555"),
}
MARKS = [("o", "#d62700"), ("s", "#f09000"), ("^", "#000000"), ("D", "#0072b2"), ("v", "#56b4e9")]


def draw(runs: Sequence[Mapping[str, Any]], peers: Mapping[str, Mapping[str, np.ndarray]], path: Path) -> None:
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    tuners = dict.fromkeys(run["tuner"] for run in runs)
    for panel, scenario in zip(panels, [suite.OVERALL, *suite.SCENARIOS], strict=True):
        for peer, curves in peers.items():
            name, colour = NAMED_PEERS.get(peer, ("Other peers", "#dddddd"))
            budgets = np.arange(len(curves[scenario])) + 1
            panel.plot(budgets, curves[scenario], color=colour, label=name, lw=1.2, zorder=1 + (peer in NAMED_PEERS))
        shown = [curves[scenario][9] for peer, curves in peers.items() if peer == "random"]
        for tuner, (marker, colour) in zip(tuners, MARKS, strict=False):
            points = {run["budget"]: run["scenarios"][scenario] for run in runs if run["tuner"] == tuner}
            means, errors = [*map(np.mean, points.values())], [*map(command.standard_error, points.values())]
            name = tuner if tuner.startswith("Halvard") else f"{tuner}, this run"
            panel.errorbar(list(points), means, errors, fmt=marker, color=colour, label=name, ms=5, zorder=3)
            shown += means
        # The first few trainings are far off the scale, and say little.
        panel.set(title=scenario, xlim=(0, None), ylim=(0, 1.4 * max(shown)))
        panel.spines[["top", "right"]].set_visible(False)
    handles, names = panels[0].get_legend_handles_labels()
    entries = dict(sorted(zip(names, handles, strict=True), key=lambda entry: entry[0]))
    key.legend(entries.values(), entries.keys(), loc="center", frameon=False, fontsize=9)
    key.axis("off")
    figure.supxlabel("Budget, in full trainings", fontsize=10)
    figure.supylabel("Regret (lower is better)", fontsize=10)
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # text as text keeps an SVG small
        figure.savefig(path, dpi=110)
