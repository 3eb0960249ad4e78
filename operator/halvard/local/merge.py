"""Joins what steering made of a manifest with what the manifest has since become, as a three-way merge."""

import json
from collections.abc import Iterator
from typing import Any

from halvard.api.spec import StudySpec

Tree = dict[str, Any]
_SETS = ("handPicked", "preferences")


def merge(base: StudySpec, steered: StudySpec, manifest: StudySpec) -> tuple[Tree, list[str]]:
    """The manifest with the steering, and the steering that it overrules, having changed the same field."""
    overruled: list[str] = []

    def merged(path: str, old: Any, ours: Any, theirs: Any) -> Any:
        if _same(old, ours) or _same(ours, theirs):
            return theirs
        if path.removeprefix("spec.") in _SETS:
            was, kept = {*map(_text, old or [])}, {*map(_text, ours or [])}
            items = [item for item in theirs or [] if _text(item) not in was - kept]
            items += [item for item in ours or [] if _text(item) not in was | {*map(_text, items)}]
            return items or None
        if _are_maps(old, ours, theirs):
            return {
                key: merged(f"{path}.{key}", *(each.get(key) for each in (old, ours, theirs))) for key in theirs | ours
            }
        if not _same(old, theirs):
            overruled.extend(_changes(path, old, ours))
            return theirs
        return ours

    tree = merged("spec", _tree(base), _tree(steered), _tree(manifest))
    # Running a study is how one resumes it.
    return tree | {"parameters": [*filter(None, tree["parameters"].values())], "suspend": manifest.suspend}, overruled


def differences(old: StudySpec, new: StudySpec) -> list[str]:
    """In words, what `new` has that `old` has not."""
    return [*_changes("spec", _tree(old), _tree(new))]


def _changes(path: str, old: Any, new: Any) -> Iterator[str]:
    if _are_maps(old, new):
        for key in old | new:
            yield from _changes(f"{path}.{key}", old.get(key), new.get(key))
    elif not _same(old, new):
        yield f"{path} is removed" if new is None else f"{path} is {_text(new)[:300]}"


def _are_maps(*values: Any) -> bool:
    return all(isinstance(value, dict) for value in values)


def _tree(spec: StudySpec) -> Tree:
    tree = spec.dump()
    return tree | {"parameters": {parameter["name"]: parameter for parameter in tree["parameters"]}}


def _same(one: Any, other: Any) -> bool:
    return _text(one) == _text(other)  # as text, since True equals 1


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
