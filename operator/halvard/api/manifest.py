"""Reads a study from a YAML or JSON file as kubectl would, so that it means the same here as on a cluster."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from halvard.api.base import API_VERSION
from halvard.api.nodes import MAX_BYTES, MAX_DEPTH, Loader, Reader
from halvard.api.rules import Problem, suggest
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, parse_study, refuse

# The model takes any metadata, since an API server may add to it. In a file, anything else is a mistake.
_METADATA = (
    *("name", "generateName", "namespace", "labels", "annotations", "ownerReferences", "finalizers"),
    *("uid", "resourceVersion", "generation", "managedFields", "selfLink"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)


def read_study(path: Path) -> Study:
    return parse_manifest(_content(path), str(path))


def parse_manifest(content: bytes, source: str) -> Study:
    reader = Reader()
    body = reader.read(_only_study(resources_in(content, source), source), "", 0)
    refuse([*reader.problems, *_header_problems(body)])
    return parse_study(body)


def resources_in(content: bytes, source: str) -> list[Node]:
    """Each document, or each item of one that is a List."""
    return [resource for document in _documents(content, source) for resource in _resources(document)]


def kind_of(node: Node) -> str:
    kind = _field(node, "kind")
    return str(kind.value) if isinstance(kind, ScalarNode) else ""


def _header_problems(body: dict[str, Any]) -> Iterator[Problem]:
    if body.get("apiVersion") is None:
        yield Problem("apiVersion", f"is required; write apiVersion: {API_VERSION}")
    for name in body["metadata"] if isinstance(body.get("metadata"), dict) else ():
        if name not in _METADATA:
            yield Problem(f"metadata.{name}", f"is not a field; {suggest(name, _METADATA, 'make it an annotation')}")


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidStudyError(f"{path}: cannot be read: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InvalidStudyError(f"{path}: is over 3 MiB, which no cluster accepts; move data out of the manifest")
    return content


def _documents(content: bytes, path: str) -> list[Node]:
    try:
        _limit_nesting(content, path)
        return list(yaml.compose_all(content, Loader))
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise InvalidStudyError(
            f"{path}: {line}{error.problem}{context}; check the quotes and brackets, and indent with spaces"
        ) from error
    except yaml.reader.ReaderError as error:
        raise InvalidStudyError(f"{path}: byte {error.position}: {error.reason}; save it as UTF-8 text") from error


def _limit_nesting(content: bytes, path: str) -> None:
    """libyaml builds its tree by recursion in C, where running out of stack ends the process."""
    depth = 0
    for event in yaml.parse(content, Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InvalidStudyError(f"{path}: is nested over {MAX_DEPTH} levels deep; check the brackets")


def _field(node: Node, name: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _resources(document: Node) -> list[Node]:
    items = _field(document, "items")
    return list(items.value) if kind_of(document).endswith("List") and isinstance(items, SequenceNode) else [document]


def _only_study(resources: list[Node], path: str) -> Node:
    studies = [resource for resource in resources if kind_of(resource) == "Study"]
    if not studies:
        kinds = sorted({kind_of(resource) for resource in resources} - {""})
        only = f", only {', '.join(kinds)}" if kinds else ""
        remedy = f"one needs kind: Study and apiVersion: {API_VERSION}"
        if "Experiment" in kinds:
            remedy = "turn a Katib Experiment into one with halvard import katib"
        raise InvalidStudyError(f"{path}: holds no Study{only}; {remedy}")
    if len(studies) > 1:
        lines = ", ".join(str(study.start_mark.line + 1) for study in studies)
        raise InvalidStudyError(f"{path}: holds {len(studies)} studies (lines {lines}); keep one to a file")
    return studies[0]
