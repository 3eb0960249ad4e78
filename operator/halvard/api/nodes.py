"""From a YAML tree to plain data. Working on the tree keeps each value's line and spelling for the messages."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from halvard.api import scalars
from halvard.api.rules import Problem, join
from halvard.api.validation import InvalidStudyError

MAX_BYTES = 3 * 2**20  # The API server's limit on a request.
MAX_DEPTH = 64
MAX_VALUES = 300_000

_UNQUOTED = "unquoted"
_STANDARD_TAG = "tag:yaml.org,2002:"
_CHOICE = re.compile(r"spec\.((parameters|forbidden)\[\d+\]|instances)\.(values|when\..+)\[\d+\]")


class Loader(yaml.CBaseLoader):
    """Marks unquoted scalars and leaves their meaning to `scalars`."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return _UNQUOTED if kind is ScalarNode and implicit[0] else super().resolve(kind, value, implicit)


class Reader:
    """Turns nodes into data, and gathers every problem on the way."""

    def __init__(self, size: int = 0) -> None:
        """Input of a `size` beyond the limits may hold as much as it could without aliases."""
        self.problems: list[Problem] = []
        self._values_left = max(MAX_VALUES, size // 4)
        self._characters_left = max(MAX_BYTES, size)

    def read(self, node: Node, path: str, depth: int) -> Any:
        self._values_left -= 1
        self._characters_left -= len(node.value) if isinstance(node, ScalarNode) else 0
        if self._values_left < 0 or self._characters_left < 0 or depth > MAX_DEPTH:
            raise InvalidStudyError(
                f"line {node.start_mark.line + 1}: the manifest grows too large here; "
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
                return self.unquoted(node.value, path)
        except ValueError as error:
            self._complain(node, path, str(error))
        return node.value

    def unquoted(self, text: str, path: str) -> Any:
        return scalars.resolve(text, is_choice=bool(_CHOICE.fullmatch(path)))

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
