"""Rules for `$(name)` in a trial's command and environment.

An unknown name stays as it is, since it may be a shell's `$(date)` or a variable of the image. A misspelt one would
therefore reach the program as text, in every trial.
"""

import difflib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from halvard.api.rules import Check, Problem, suggest
from halvard.api.workload import texts
from halvard_trial import placeholders

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

# Often seen in a script's `$(...)`, and a letter away from names such as rate, wd and lr.
SHELL_COMMANDS = {"arch", "cat", "date", "env", "hostname", "id", "ls", "mktemp", "nproc", "pwd", "uname", "whoami"}
NODE_VARIABLES = ["MASTER_ADDR", "MASTER_PORT", "WORLD_SIZE", "RANK", "NODE_RANK", "LOCAL_RANK"]
_ASSIGNMENT = re.compile(r"[^\s=$]+=")
_VARIABLE = re.compile(r"\.env\[\d+\]\.name$")


def _texts(spec: "StudySpec") -> Iterator[tuple[str, str]]:
    if spec.trial is None:
        return
    for field, arguments in (("command", spec.trial.command), ("args", spec.trial.args)):
        for index, argument in enumerate(arguments or []):
            yield f"trial.{field}[{index}]", argument
    for index, variable in enumerate(spec.trial.env or []):
        yield f"trial.env[{index}].value", variable.value or ""
    yield from texts(spec.trial.resource, "trial.resource")
    if source := spec.trial.metrics:
        queries = source.prometheus and source.prometheus.queries
        places = {"file": source.file, "tensorboard": source.tensorboard, "prometheus.queries": queries}
        yield from texts(places, "trial.metrics")


def _names(spec: "StudySpec") -> list[str]:
    return [named.name for named in (*spec.parameters, spec.fidelity, spec.instances) if named]


def resembles(written: str, name: str) -> bool:
    a, b = (re.sub(r"[\s_.-]", "", word).lower() for word in (written, name))
    one_letter_differs = len(a) == len(b) > 1 and sum(x != y for x, y in zip(a, b, strict=True)) == 1
    return one_letter_differs or sorted(a) == sorted(b) or bool(difflib.get_close_matches(a, [b], cutoff=0.8))


def _near_misses(spec: "StudySpec") -> Iterator[Problem]:
    if spec.trial is None:
        return
    names = [*_names(spec), *placeholders.TRIAL_NAMES]
    variables = [variable.name for variable in spec.trial.env or []]
    variables += [variable["name"] for variable in spec.trial.container.get("env", [])]
    variables += [text for field, text in texts(spec.trial.resource, "") if _VARIABLE.search(field)]
    variables += ["trial.workload"] if spec.trial.resource else NODE_VARIABLES if spec.trial.nodes > 1 else []
    known = {*names, *variables, *SHELL_COMMANDS}
    for field, text in _texts(spec):
        for written in dict.fromkeys(placeholders.names(text)):
            if written in known or len(written.split()) != 1:
                continue
            meant = [f"$({name})" for name in names if resembles(written, name)]
            if not meant and written.startswith("trial."):
                meant = [f"$({name})" for name in placeholders.TRIAL_NAMES]
            if meant:
                remedy = suggest(f"$({written})", meant, f"did you mean {' or '.join(meant)}?")
                yield Problem(field, f"$({written}) names nothing; {remedy} To keep it as text, write $$({written})")


def _clashes(spec: "StudySpec") -> Iterator[Problem]:
    names = _names(spec)
    for index, variable in enumerate((spec.trial and spec.trial.env) or []):
        placeholder = f"$({variable.name})"
        if variable.name in names and variable.value != placeholder:
            yield Problem(
                f"trial.env[{index}].name",
                f"{placeholder} could mean this variable or the study's own {variable.name}; "
                f"rename one, or set the value to {placeholder}",
            )


def _misplaced_conditionals(spec: "StudySpec") -> Iterator[Problem]:
    conditional = {parameter.name for parameter in spec.parameters if parameter.when}
    for field, text in _texts(spec):
        for name in sorted(conditional.intersection(placeholders.names(text))):
            before = text.removesuffix(f"$({name})")
            is_value = field.endswith("].value")
            if not ((is_value and not before) or ((is_value or field.endswith("]")) and _ASSIGNMENT.fullmatch(before))):
                yield Problem(
                    field,
                    f"{name} is conditional, so it must be possible to leave out; "
                    f"write --{name}=$({name}) as an argument of its own, or make $({name}) a variable's whole value",
                )


RULES = (
    Check(
        "trial", "a $(name) must not be a near miss of a name that the study has, or of a trial.* name", _near_misses
    ),
    Check(
        "trial.env",
        "a variable named like a parameter, the fidelity or the instances must have $(name) as its value; or rename it",
        _clashes,
        cel="!self.?trial.?env.hasValue() || self.trial.env.all(e, (has(e.value) && e.value == '$(' + e.name + ')') || "
        "!((has(self.fidelity) && self.fidelity.name == e.name) || "
        "(has(self.instances) && self.instances.name == e.name) || self.parameters.exists(p, p.name == e.name)))",
    ),
    Check(
        "trial",
        "a conditional parameter may stand only as a whole --flag=$(name) or key=$(name), or as a variable's value",
        _misplaced_conditionals,
    ),
)
