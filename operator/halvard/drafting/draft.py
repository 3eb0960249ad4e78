"""A study for a script, from its source alone."""

import re
from dataclasses import dataclass, field
from typing import Any

from halvard.drafting import ranges
from halvard.drafting.metrics import Metric, counts_aloud, metrics_of
from halvard.drafting.options import Option, read_options
from halvard.drafting.options.option import literal
from halvard.drafting.ranges import Range
from halvard.drafting.script import DraftError, Script
from halvard_trial.placeholders import spell

MOST_PARAMETERS = 8
FILL_IN = "FILL-IN"

_FIDELITIES = ("epoch", "round", "episode", "iteration", "iter", "step")
_NO_METRIC = Metric(
    "loss", "minimize", "no printed name is known as a metric, so check the objective and its direction"
)


@dataclass
class Tuned:
    option: Option
    range: Range | None
    """None if its choices are tried."""
    origin: str

    def parameter(self) -> dict[str, Any]:
        option = self.option
        if self.range:
            return {"name": option.name, **self.range.fields(option)}
        default = option.choices[not option.default] if option.kind == "switch" else option.default
        prior = next(({"prior": {"value": value}} for value in option.choices if value == default), {})
        if option.kind in ("int", "float") and not any(isinstance(value, str) for value in option.choices):
            return {"name": option.name, "type": "ordinal", "values": sorted(option.choices), **prior}
        return {"name": option.name, "type": "categorical", "values": option.choices, **prior}


@dataclass
class Draft:
    tuned: list[Tuned]
    metrics: list[Metric]
    objective: Metric
    arguments: list[tuple[str, str]]
    """Each with a comment, or with none."""
    length: Option | None
    """The option that says how long to train."""
    counts_aloud: bool
    untouched: list[Option]
    notes: list[str] = field(default_factory=list)

    @property
    def all_notes(self) -> list[str]:
        return [*([_NO_METRIC.origin] if self.objective is _NO_METRIC else []), *self.notes]

    @property
    def fidelity(self) -> dict[str, Any] | None:
        if self.length is None:
            return None
        name, most = _unit(self.length), int(self.length.default or 27)
        can_stop = self.counts_aloud and self.objective.repeats
        least = max(1, most // (27 if can_stop and name == "epoch" else 9))
        return {"name": name, "min": least, "max": most, **({} if can_stop else {"promotion": "restart"})}


def draft_for(script: Script) -> Draft:
    options = read_options(script)
    length = _length(options)
    unit = _unit(length) if length else ""
    candidates = filter(None, (_tuned(option) for option in options if option is not length and option.name != unit))
    tuned = sorted(candidates, key=lambda each: not ranges.is_known(each.option))[:MOST_PARAMETERS]
    if not tuned:
        raise DraftError(
            f"has no option that looks worth tuning, among {', '.join(option.name for option in options[:20])}; "
            "give a number's option type=float and a default, or write the study by hand"
        )
    names = {each.option.name: each.option.name for each in tuned} | ({length.name: unit} if length else {})
    arguments = [argument for option in options for argument in _arguments(option, names.get(option.name))]
    metrics = metrics_of(script)
    objective = next((metric for metric in metrics if metric.direction), _NO_METRIC)
    given = {*names, *(o.name for o in options if o.required or _is_output_folder(o))}
    untouched = [o for o in options if o.name not in given and o.kind != "subcommand"]
    notes = [comment for argument, comment in arguments if FILL_IN in argument]
    aloud = bool(unit) and counts_aloud(script, unit)
    return Draft(tuned, metrics, objective, arguments, length, aloud, untouched, list(dict.fromkeys(notes)))


def _unit(option: Option) -> str:
    match = re.fullmatch(
        rf"(?:(?:n|num|max|total|train|training|boost)_?)*({'|'.join(_FIDELITIES)})s?", ranges.spelled(option)
    )
    return match[1] if match and option.name != "step" else ""


def _length(options: list[Option]) -> Option | None:
    lengths = [o for o in options if o.kind == "int" and o.reachable and not o.choices and _unit(o)]
    lengths = [o for o in lengths if (o.required if o.default is None else int(o.default) >= 3)]
    return min(lengths, key=lambda option: _FIDELITIES.index(_unit(option)), default=None)


def _tuned(option: Option) -> Tuned | None:
    if not option.reachable or option.kind == "list" or ranges.is_housekeeping(option):
        return None
    if ranges.is_worth_choosing(option):
        return Tuned(option, None, "the script's own choices")
    if not (found := ranges.range_of(option)):
        return None
    if not ranges.is_known(option):
        return Tuned(option, found, "a guess from its default alone; remove it if it is not to be tuned")
    return Tuned(option, found, "a guess from its name" + ("" if found.prior is None else " and default"))


def _is_output_folder(option: Option) -> bool:
    named = re.fullmatch(
        r"(out|output|result|save|log|checkpoint|work)s?_?(dir|directory|folder)", ranges.spelled(option)
    )
    return bool(named) and (option.required or option.reachable) and option.kind not in ("switch", "subcommand")


def _arguments(option: Option, placeholder: str | None) -> list[tuple[str, str]]:
    comment = ""
    if option.kind == "switch" and placeholder:
        return [(f"$({placeholder})", "")]
    if option.kind == "subcommand" or (option.kind == "switch" and option.required):
        return [(literal(option.flag or ""), "")]
    if placeholder:
        value = f"$({placeholder})"
    elif _is_output_folder(option):
        value, comment = (
            "$(trial.directory)",
            "a folder for each trial, so that none overwrites another's files or yours",
        )
    elif not option.required:
        return []
    elif option.choices or option.default is not None:
        value = literal(spell(option.choices[0] if option.default is None else option.default))
        comment = "a guess, as it is required"
    elif "seed" in ranges.spelled(option):
        value = "0"
    else:
        value, comment = FILL_IN, f"{option.name} is required; replace {FILL_IN} with its value"
    return [(argument, comment) for argument in option.arguments(value)]
