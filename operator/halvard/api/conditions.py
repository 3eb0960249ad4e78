"""Rules for `when`, which ties a parameter to the values of others."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from halvard.api.base import Value
from halvard.api.parameters import Parameter
from halvard.api.rules import Check, Problem, suggest

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec


def _conditions(spec: "StudySpec") -> Iterator[tuple[str, Parameter, str, list[Value]]]:
    for index, child in enumerate(spec.parameters):
        for parent, values in (child.when or {}).items():
            yield f"parameters[{index}].when.{parent}", child, parent, values


def _unfit_parents(spec: "StudySpec") -> Iterator[Problem]:
    types = {parameter.name: parameter.type for parameter in spec.parameters}
    for field, child, parent, _ in _conditions(spec):
        if parent not in types:
            yield Problem(field, f"is not a parameter; {suggest(parent, types, 'declare it, or remove the condition')}")
        elif parent == child.name:
            yield Problem(field, "is this parameter itself; name another")
        elif types[parent] == "float":
            yield Problem(field, "is a float, which hardly ever equals a listed value; make it an ordinal")


def _impossible_values(spec: "StudySpec") -> Iterator[Problem]:
    parameters = {parameter.name: parameter for parameter in spec.parameters}
    for field, _, name, values in _conditions(spec):
        parent = parameters.get(name)
        for index, value in enumerate(values):
            if parent and parent.type != "float" and (complaint := parent.objection(value)):
                yield Problem(f"{field}[{index}]", complaint)


def _cycles(spec: "StudySpec") -> Iterator[Problem]:
    parents = {p.name: [parent for parent in p.when or {} if parent != p.name] for p in spec.parameters}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1]
        index = [parameter.name for parameter in spec.parameters].index(cycle[0])
        yield Problem(
            f"parameters[{index}].when", f"forms a cycle ({' -> '.join(cycle)}); remove one of its conditions"
        )


RULES = (
    Check(
        "parameters",
        "each name under when must be another parameter, of type categorical, ordinal or int",
        _unfit_parents,
        # The API server cannot bound a loop over `when`, so this counts the parameters that `when` names.
        cel="self.parameters.all(p, !has(dyn(p).when) || size(dyn(p).when) == self.parameters.filter(q, "
        "dyn(p).when[?q.name].hasValue() && q.type != 'float' && q.name != p.name).size())",
    ),
    Check("parameters", "each value under when must be one that the named parameter can take", _impossible_values),
    Check("parameters", "conditions must not form a cycle", _cycles),
)
