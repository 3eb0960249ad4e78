"""From a file's bytes to the objects in it, read as kubectl would."""

import re
from typing import Any

from yaml import Node

from halvard.api.manifest import resources_in
from halvard.api.nodes import Reader
from halvard.api.rules import Problem
from halvard.api.scalars import NULL
from halvard.api.validation import InvalidStudyError, refuse
from halvard.katib.experiment import Data

MAX_BYTES = 16 * 2**20

# These can only be strings, so quotes or none, they are taken as they are spelt.
_TEXT = re.compile(
    r"spec\.(.*\.feasibleSpace\.(min|max|step|list\[\d+\])|(.*\.algorithmSettings|parameterAssignments)\[\d+\]\.value)"
    r"|.*\.(name|reference|(command|args)\[\d+\]|env\[\d+\]\.value)|status\..*|metadata\.\w+Timestamp"
)
_UNUSED = ("metadata.managedFields", "spec.runSpec")  # most of what `kubectl get trials` prints


class _KatibReader(Reader):
    def read(self, node: Node, path: str, depth: int) -> Any:
        if path in _UNUSED and not isinstance(node.value, str):
            return None
        value = super().read(node, path, depth)
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value

    def unquoted(self, text: str, path: str) -> Any:
        return text if _TEXT.fullmatch(path) and not NULL.fullmatch(text) else super().unquoted(text, path)


def read_objects(content: bytes, source: str) -> list[Data]:
    """Without the null fields and empty documents that kubectl drops."""
    if len(content) > MAX_BYTES:
        raise InvalidStudyError(f"{source}: is over {MAX_BYTES // 2**20} MiB; split it, or leave some Trials out")
    reader, objects = _KatibReader(len(content)), []
    for node in resources_in(content, source):
        try:
            body = reader.read(node, "", 0)
        except InvalidStudyError as error:
            raise InvalidStudyError(f"{source}: {error}") from error
        if isinstance(body, dict) and isinstance(body.get("kind"), str):
            objects.append(body)
        elif body is not None:
            complaint = "is not a Kubernetes object, as it has no kind; remove it, or check the indentation"
            reader.problems.append(Problem(f"line {node.start_mark.line + 1}", complaint))
    refuse(Problem(source, str(problem)) for problem in reader.problems[:20])
    return objects
