"""From plain data to a valid study, or to an error that names each field at fault.

As on the API server, the shape is checked first and the rules only once it is right.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from halvard.api import tasks
from halvard.api.base import Model
from halvard.api.edits import fixed_fields
from halvard.api.rules import Problem, join
from halvard.api.schema import schema_of
from halvard.api.shape import INT64, shape_problems
from halvard.api.spec import StudySpec
from halvard.api.study import Study

M = TypeVar("M", bound=Model)


class InvalidStudyError(ValueError):
    """Its text has one line for each problem: the field, what is wrong and the remedy."""


def parse_spec(spec: Mapping[str, Any]) -> StudySpec:
    """A study's `spec` on its own, in which `trial` may be absent."""
    return _parse(StudySpec, spec, "spec", on_cluster=False)


def parse_study(body: Mapping[str, Any], *, on_cluster: bool = False) -> Study:
    """A whole resource, as written or as the API server returns it."""
    return _parse(Study, body, "", on_cluster=on_cluster)


def cluster_problems(study: Study) -> list[str]:
    """What a study that runs locally still lacks to run on a cluster."""
    return [str(problem) for problem in _broken_rules(study, "", cluster_only=True)]


def check_edit(old: Study, new_spec: StudySpec) -> None:
    refuse(Problem(f"spec.{fixed.field}", fixed.message) for fixed in fixed_fields() if not fixed.allows(old, new_spec))


def refuse(problems: Iterable[Problem]) -> None:
    if lines := [str(problem) for problem in problems]:
        raise InvalidStudyError("\n".join(lines))


def _parse(kind: type[M], data: object, path: str, *, on_cluster: bool) -> M:
    data = _plain(data)
    if kind is StudySpec:
        data = tasks.filled(data)
    elif isinstance(data, dict) and "spec" in data:
        data = data | {"spec": tasks.filled(data["spec"])}
    refuse(shape_problems(data, schema_of(kind), path))
    model = kind.model_validate(data)
    problems = list(_broken_rules(model, path, cluster_only=False))
    if on_cluster:
        problems += _broken_rules(model, path, cluster_only=True)
    refuse(problems)
    return model


def _plain(value: Any) -> Any:
    """Dicts, lists and scalars only, without the null fields that kubectl drops."""
    if hasattr(value, "tolist"):  # numpy's arrays and scalars
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    if type(value) is int and value not in INT64:
        return float(Decimal(value))  # The API server writes 1e20 as twenty-one digits.
    return value


def _broken_rules(value: object, path: str, *, cluster_only: bool) -> Iterator[Problem]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _broken_rules(item, f"{path}[{index}]", cluster_only=cluster_only)
    elif isinstance(value, Model):
        for name, field in type(value).model_fields.items():
            yield from _broken_rules(getattr(value, name), join(path, field.alias or name), cluster_only=cluster_only)
        for rule in value.rules:
            if rule.cluster_only == cluster_only:
                yield from (Problem(join(path, found.field), found.message) for found in rule.problems(value))
