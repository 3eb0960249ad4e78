"""Reads a study from a YAML or JSON file as kubectl would, so that it means the same here as on a cluster."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from halvard.api import scalars
from halvard.api.base import API_VERSION
from halvard.api.rules import Problem, join
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, parse_study, refuse

MAX_BYTES = 3 * 2**20  # The API server's limit on a request.
MAX_DEPTH = 64
MAX_VALUES = 300_000

_UNQUOTED = "unquoted"
_STANDARD_TAG = "tag:yaml.org,2002:"
_CHOICE = re.compile(r"spec\.parameters\[\d+\]\.(values|when\..+)\[\d+\]")


class _Loader(yaml.CBaseLoader):
    """Marks unquoted scalars and leaves their meaning to `scalars`."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return _UNQUOTED if kind is ScalarNode and implicit[0] else super().resolve(kind, value, implicit)


def read_study(path: Path) -> Study:
    return parse_study(read_body(path))


def read_body(path: Path) -> dict[str, Any]:
    """The file's one Study as plain data, not yet validated."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidStudyError(f"{path}: cannot be read: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InvalidStudyError(f"{path}: is over 3 MiB, which no cluster accepts; move data out of the manifest")
    resources = [resource for document in _documents(content, path) for resource in _resources(document)]
    reader = _Reader()
    body: dict[str, Any] = reader.read(_only_study(resources, path), "", 0)
    if body.get("apiVersion") is None:
        reader.problems.append(Problem("apiVersion", f"is required; write apiVersion: {API_VERSION}"))
    refuse(reader.problems)
    return body


def _documents(content: bytes, path: Path) -> list[Node]:
    try:
        _limit_nesting(content, path)
        return list(yaml.compose_all(content, _Loader))
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise InvalidStudyError(
            f"{path}: {line}{error.problem}{context}; check the quotes and brackets, and indent with spaces"
        ) from error
    except yaml.reader.ReaderError as error:
        raise InvalidStudyError(f"{path}: byte {error.position}: {error.reason}; save it as UTF-8 text") from error


def _limit_nesting(content: bytes, path: Path) -> None:
    """libyaml builds its tree by recursion in C, where running out of stack ends the process."""
    depth = 0
    for event in yaml.parse(content, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InvalidStudyError(f"{path}: is nested over {MAX_DEPTH} levels deep; check the brackets")


def _field(node: Node, name: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _kind(node: Node) -> str:
    kind = _field(node, "kind")
    return str(kind.value) if isinstance(kind, ScalarNode) else ""


def _resources(document: Node) -> list[Node]:
    items = _field(document, "items")
    return list(items.value) if _kind(document).endswith("List") and isinstance(items, SequenceNode) else [document]


def _only_study(resources: list[Node], path: Path) -> Node:
    studies = [resource for resource in resources if _kind(resource) == "Study"]
    if not studies:
        kinds = ", ".join(sorted({_kind(resource) for resource in resources} - {""}))
        only = f", only {kinds}" if kinds else ""
        raise InvalidStudyError(f"{path}: holds no Study{only}; one needs kind: Study and apiVersion: {API_VERSION}")
    if len(studies) > 1:
        lines = ", ".join(str(study.start_mark.line + 1) for study in studies)
        raise InvalidStudyError(f"{path}: holds {len(studies)} studies (lines {lines}); keep one to a file")
    return studies[0]


class _Reader:
    """Turns nodes into data, and gathers every problem on the way."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._values = 0
        self._characters = 0

    def read(self, node: Node, path: str, depth: int) -> Any:
        self._values += 1
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values > MAX_VALUES or self._characters > MAX_BYTES or depth > MAX_DEPTH:
            raise InvalidStudyError(
                f"line {node.start_mark.line + 1}: the study grows too large here; "
                "look for an alias that repeats other aliases or itself"
            )
        if node.tag != _UNQUOTED and node.tag.removeprefix(_STANDARD_TAG) not in ("str", "map", "seq"):
            self._complain(node, path, f"the tag {node.tag.replace(_STANDARD_TAG, '!!')} is not supported; remove it")
        if isinstance(node, MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, SequenceNode):
            return [self.read(item, f"{path}[{index}]", depth + 1) for index, item in enumerate(node.value)]
        try:
            if node.tag == _UNQUOTED:
                return scalars.resolve(node.value, is_choice=bool(_CHOICE.fullmatch(path)))
        except ValueError as error:
            self._complain(node, path, str(error))
        return node.value

    def _mapping(self, node: MappingNode, path: str, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        written: set[str] = set()
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                self._complain(key, path, "a key must be text; fill in any {{ template }} first, or put it in quotes")
            elif key.tag == _UNQUOTED and key.value == "<<":
                merged = dict(self._merged(value, path, depth))
                # YAML lets the written key win, but kubectl lets whichever comes last.
                for name in sorted(written & merged.keys()):
                    self._complain(key, join(path, name), "is set again by the << below it; move << to the top")
                fields |= merged
            else:
                resolved = self.read(key, join(path, key.value), depth)
                name = str(resolved).lower() if isinstance(resolved, bool) else str(resolved)
                if name in written:
                    self._complain(key, join(path, name), "is given twice; remove one")
                if node.flow_style and value.tag == _UNQUOTED and not value.value:
                    # Dropped as a null, this would turn {trials: 1,000} into one trial.
                    remedy = "put a space after a colon and no comma in a number, or write null"
                    self._complain(key, join(path, name), f"has no value; {remedy}")
                written.add(name)
                written.add(name)
                fields[name] = self.read(value, join(path, name), depth)
        return fields

    def _merged(self, node: Node, path: str, depth: int) -> Iterator[tuple[str, Any]]:
        # In a list of maps, the earlier ones win.
        for source in reversed(node.value) if isinstance(node, SequenceNode) else [node]:
            if isinstance(source, MappingNode):
                yield from self.read(source, path, depth).items()
            else:
                self._complain(source, path, "<< takes a map or a list of maps; point it at one, as in <<: *name")

    def _complain(self, node: Node, path: str, message: str) -> None:
        self.problems.append(Problem(path, f"line {node.start_mark.line + 1}: {message}"))
