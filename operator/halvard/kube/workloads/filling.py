"""Puts a trial's values into a parsed object, so that no value can change the object's structure."""

from typing import Any

from halvard.api.workload import takes_text
from halvard_trial import placeholders
from halvard_trial.protocol import Assignment, Value

# The kubelet expands `$(VARIABLE)` and `$$` below these once more.
EXPANDED_AGAIN = {"command", "args", "env"}


def filled(body: Any, assignment: Assignment, workload: str) -> Any:
    values = placeholders.values_of(assignment, assignment.start) | {"trial.workload": workload}

    def fill(value: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: fill(item, (*keys, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [fill(item, keys) for item in value if _is_active(item, assignment)]
        return _fill_text(value, keys, values) if isinstance(value, str) else value

    return fill(body, ())


def for_kubelet(text: str) -> str:
    return text.replace("$", "$$")


def _is_active(item: Any, assignment: Assignment) -> bool:
    text = item.get("value") if isinstance(item, dict) else item
    return not isinstance(text, str) or placeholders.is_active(text, assignment)


def _fill_text(text: str, keys: tuple[str, ...], values: dict[str, Value]) -> Value:
    if EXPANDED_AGAIN.intersection(keys):
        escaped = {name: for_kubelet(placeholders.spell(value)) for name, value in values.items()}
        return placeholders.expand(text.replace("$$", "$$$$"), escaped)
    name = text.removeprefix("$(").removesuffix(")")
    if text == f"$({name})" and name in values and not takes_text(keys):
        return values[name]
    return placeholders.expand(text, values)
