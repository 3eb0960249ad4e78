"""Words for figures. Plotly reads every string as markup, so whatever a user wrote goes through `escaped`."""

import html

from halvard.api.base import Value
from halvard.api.goals import Objective
from halvard.api.trial import Trial
from halvard_trial.placeholders import spell

MOST_IN_HOVER = 10
# `%{` opens a template's field and `$` a formula.
_ENTITIES = str.maketrans({"%": "&#37;", "$": "&#36;"})


def escaped(text: str, most: int = 60) -> str:
    """On one line, and cut to `most` characters in the middle, since names often differ only at their ends."""
    text = " ".join(text.split())
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
    return html.escape(text, quote=False).translate(_ENTITIES)


def shown(value: Value | None, most: int = 60) -> str:
    if value is None:
        return "not used"
    return f"{value:.4g}" if isinstance(value, float) else escaped(spell(value), most)


def goal(objective: Objective) -> str:
    return f"{escaped(objective.metric, 32)} ({'lower' if objective.sign > 0 else 'higher'} is better)"


def heading(trial: Trial) -> str:
    reason = f" ({escaped(trial.status.reason)})" if trial.status.reason else ""
    return f"<b>Trial {trial.spec.number}</b> {trial.status.phase.lower()}{reason}"


def card(trial: Trial, objectives: list[Objective]) -> str:
    """What hovering over a trial shows."""
    metrics = trial.status.metrics if trial.status.phase == "Succeeded" else {}
    facts = [*((o.metric, metrics[o.metric]) for o in objectives if o.metric in metrics), *trial.spec.params.items()]
    lines = [f"{escaped(name)}: {shown(value)}" for name, value in facts[:MOST_IN_HOVER]]
    return "<br>".join([heading(trial), *lines, *(["…"] if len(facts) > MOST_IN_HOVER else [])])
