"""Each plot as a Plotly figure in a plain dict, for the dashboard and for Python.

Only SVG traces are used, so a figure draws without a GPU. A point's `customdata` is its trial's number.
"""

from collections.abc import Callable

from halvard.insight.plots.canvas import Figure, NothingToDraw
from halvard.insight.plots.curves import curves
from halvard.insight.plots.dependence import dependence
from halvard.insight.plots.energy import energy
from halvard.insight.plots.explained import ablation, fidelities, importance
from halvard.insight.plots.footprint import footprint
from halvard.insight.plots.front import front
from halvard.insight.plots.parallel import parallel
from halvard.insight.plots.progress import best_over_compute, best_over_time, compare
from halvard.insight.plots.timeline import timeline

__all__ = ["EXPLAINED", "FIGURES", "TITLES", "NothingToDraw", "compare"]

FIGURES: dict[str, Callable[..., Figure]] = {
    "best_over_time": best_over_time,
    "best_over_compute": best_over_compute,
    "curves": curves,
    "timeline": timeline,
    "parallel": parallel,
    "front": front,
    "footprint": footprint,
    "fidelities": fidelities,
    "energy": energy,
    "importance": importance,
    "ablation": ablation,
    "dependence": dependence,
}
EXPLAINED = ("importance", "ablation", "dependence")  # these work out an explanation unless they are given one

TITLES = {
    "best_over_time": ("Best value over time", "Each full result when it arrived, and the best so far."),
    "best_over_compute": (
        "Best value over compute",
        "The best so far against the time that all workers had spent, on pruned and failed trials too.",
    ),
    "curves": ("Learning curves", "Each trial's progress, the rungs at which it was judged and where it was stopped."),
    "timeline": ("Workers", "What each worker ran, and when."),
    "parallel": ("Parallel coordinates", "One line for each trial, through its settings to its result."),
    "front": ("Pareto front", "The trials that no other beats on every objective."),
    "footprint": ("Footprint", "The search space flattened to two dimensions, shaded where no trial has been."),
    "fidelities": (
        "Do early results predict late ones?",
        "How well the order of trials at each rung agrees with their later order; near 1, pruning there is safe.",
    ),
    "energy": ("Energy", "The energy used so far, by what became of the trials that used it."),
    "importance": ("Importance", "The share of the variation in the result that each parameter explains alone."),
    "ablation": ("Ablation path", "The predicted result as the best trial's settings are adopted one at a time."),
    "dependence": (
        "Partial dependence",
        "The predicted result as one parameter varies: on average, for single settings and in the best-known region.",
    ),
    "compare": ("Studies compared", "Each study's best so far, with a panel for each metric and direction."),
}
