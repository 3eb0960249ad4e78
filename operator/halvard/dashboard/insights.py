"""Figures, explanations and preferences, as the page takes them. Numerics load late, while the browser is busy."""

from collections.abc import Callable
from functools import partial
from typing import Any

from halvard.api.preferences import can_follow
from halvard.dashboard.content import Json, edit
from halvard.insight.results import Results
from halvard.studies import steering

THEMES = ("light", "dark")


def plain_figures() -> list[str]:
    from halvard.insight.plots import EXPLAINED, FIGURES

    return [name for name in FIGURES if name not in EXPLAINED]


def figure(results: Results, name: str, theme: str, **options: Any) -> Json:
    from halvard.insight.plots import FIGURES

    return _drawing(name, partial(FIGURES[name], results, theme=theme, **options))


def comparison(several: list[Results], theme: str) -> Json:
    from halvard.insight.plots import compare

    drawing = _drawing("compare", partial(compare, several, theme))
    return drawing if several else drawing | {"note": "Choose the studies to compare."}


def explanation(results: Results, metric: str | None) -> Json:
    from halvard.insight.explanations import explain

    return explain(results, metric)


def explained(results: Results, found: Json, theme: str) -> Json:
    """All of its figures at once, so that they come from the same trials while the study goes on."""
    told = {field: found.get(field) for field in ("metric", "trials", "note", "formula")}
    told["metrics"] = [goal.metric for goal in results.spec.objectives]
    if told["note"]:
        return told
    draw = partial(figure, results, theme=theme, explanation=found)
    return told | {
        "importance": draw("importance"),
        "ablation": draw("ablation"),
        "dependence": [draw("dependence", parameter=name) | {"parameter": name} for name in found["dependence"]],
        "advice": [
            {"text": each["text"], "edit": edit(results.study, each["patch"]) if each.get("patch") else None}
            for each in found["advice"]
        ],
    }


def preferences(results: Results, kind: Any) -> Json | None:
    from halvard.insight.preferences import question, summary

    if not results.front:
        return None
    study, sides = results.study, question(results, kind)
    answers = [("A", sides["a"], sides["b"]), ("B", sides["b"], sides["a"])] if sides else []
    return {
        "summary": summary(results),
        "canFollow": can_follow(results.spec),
        "metrics": [goal.metric for goal in results.spec.objectives],
        "choices": [
            {"name": name, "points": prefer, "edit": edit(study, steering.preference(study, prefer, over))}
            for name, prefer, over in answers
        ],
    }


def energy(results: Results) -> Json:
    from halvard.insight.energy import summary

    return summary(results)


def _drawing(name: str, draw: Callable[[], Json]) -> Json:
    from halvard.insight.plots import TITLES, NothingToDraw

    words = dict(zip(("title", "help"), TITLES[name], strict=True))
    try:
        return words | {"figure": draw()}
    except NothingToDraw as why:
        return words | {"note": str(why)}
