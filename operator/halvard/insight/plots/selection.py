"""Which trials are drawn, and in which group."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass

from halvard.api.goals import Objective
from halvard.api.trial import Trial
from halvard.insight.plots.canvas import Palette
from halvard.insight.results import Results

LEADERS = 10
GRADES = ((0.1, "Top tenth"), (0.25, "Top quarter"), (0.5, "Top half"), (1, "Lower half"))


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    symbol: str
    trials: list[Trial]


def objective(results: Results, metric: str | None) -> Objective:
    objectives = results.spec.objectives
    if found := next((each for each in objectives if metric in (None, each.metric)), None):
        return found
    raise ValueError(f"metric {metric!r} is not an objective; give one of {', '.join(o.metric for o in objectives)}")


def by_phase(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    phases: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        phases[trial.status.phase].append(trial)
    order = ("Pruned", "Pending", "Paused", "Succeeded", "Failed", "Running")  # the later are drawn on top
    return {phase: phases[phase] for phase in order if phase in phases}


def thinned(
    results: Results, trials: list[Trial], most: int, keep: Container[int | None] = ()
) -> tuple[list[Trial], str | None]:
    """About `most`, with the best, the front and each phase in its share, and a note if any were left out."""
    if len(trials) <= most:
        return trials, None
    leaders = {found.trial for found in (*results.ranked[:LEADERS], *results.front)}
    chosen: list[Trial] = []
    for own in by_phase(trials).values():
        rest = [trial for trial in own if trial.spec.number not in leaders and trial.spec.number not in keep]
        share = min(len(rest), max(1, round(most * len(own) / len(trials))))
        chosen += [trial for trial in own if trial.spec.number in leaders or trial.spec.number in keep]
        chosen += [rest[(2 * index + 1) * len(rest) // (2 * share)] for index in range(share)]
    if len(chosen) == len(trials):
        return trials, None
    always = "the best and the front" if results.front else "the best"
    note = f"Thinned to {len(chosen):,} of {len(trials):,} trials: {always}, and an even sample of each outcome."
    return sorted(chosen, key=lambda trial: trial.spec.number), note


def graded(results: Results, trials: list[Trial], colours: Palette) -> list[Group]:
    """By rank and not by value, so that no outlier uses up the colours. The best come last, to be drawn on top."""
    places = {found.trial: place for place, found in enumerate(results.ranked)}
    winners = {found.trial for found in results.front or results.ranked[:1]}
    top = "Front" if results.front else "Best"
    looks = {
        "Pruned": (colours.faint, "circle-open"),
        "Unfinished": (colours.running, "circle-open"),
        "Infeasible": (colours.waiting, "square-open"),
        "Failed": (colours.failed, "x"),
        **{name: (colour, "circle") for (_, name), colour in zip(GRADES[::-1], colours.grades[::-1], strict=True)},
        top: (colours.best, "diamond"),
    }
    members = defaultdict(list)
    for trial in trials:
        number, phase = trial.spec.number, trial.status.phase
        if number in places:
            name = top if number in winners else next(n for share, n in GRADES if places[number] < share * len(places))
        else:
            name = {"Succeeded": "Infeasible", "Pruned": "Pruned", "Failed": "Failed"}.get(phase, "Unfinished")
        members[name].append(trial)
    return [Group(name, *look, members[name]) for name, look in looks.items() if name in members]


def numbers(trials: Iterable[Trial]) -> list[int]:
    return [trial.spec.number for trial in trials]


def with_results(results: Results) -> list[Trial]:
    """Those trained to the end, within the constraints or not."""
    wanted = {objective.metric for objective in results.spec.objectives}
    return [t for t in results.counting if t.status.phase == "Succeeded" and wanted <= t.status.metrics.keys()]
