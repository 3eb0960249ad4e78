"""A Study as YAML that people can read, and that means the same to kubectl as to us."""

import io
import re
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from halvard.api import scalars

_ONE_LINE = 90  # characters in a list or map that is written in brackets
_ALWAYS_BLOCKS = ("metadata", "spec", "trial")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _stays_text(text: str) -> bool:
    try:
        return scalars.resolve(text) == text
    except ValueError:
        return False


def _text(dumper: _Dumper, text: str) -> Node:
    odd_breaks = re.search("[\x85\u2028\u2029]", text)  # readers differ on them unless they are escaped
    style = '"' if odd_breaks or not _stays_text(text) else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _lay_out(node: Node, items: list[Node]) -> Node:
    assert isinstance(node, MappingNode | SequenceNode)
    node.flow_style = all(isinstance(item, ScalarNode) and "\n" not in item.value for item in items) and (
        sum(len(item.value) + 2 for item in items) <= _ONE_LINE
    )
    return node


def _list(dumper: _Dumper, items: list[Any]) -> Node:
    node = dumper.represent_list(items)
    return _lay_out(node, node.value)


def _map(dumper: _Dumper, fields: dict[str, Any]) -> Node:
    node = dumper.represent_dict(fields)
    for key, value in node.value:
        if key.value in _ALWAYS_BLOCKS and isinstance(value, MappingNode):
            value.flow_style = False
    return _lay_out(node, [item for pair in node.value for item in pair])


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(dict, _map)


def to_yaml(studies: list[dict[str, Any]]) -> str:
    return yaml.dump_all(studies, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)


def on_one_line(value: object) -> str:
    """For a manifest that is laid out by hand, to hold comments."""
    node = _Dumper(io.StringIO(), sort_keys=False).represent_data([value])
    assert isinstance(node, SequenceNode)
    node.flow_style = True
    return str(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=2**30)).strip()[1:-1]
