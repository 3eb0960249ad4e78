"""The lines that a script would print, with a number of its own standing for each value."""

import ast
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice

from halvard.drafting.script import Script, keywords, last_name, owner

MOST_LINES = 300
LONGEST_LINE = 500
STAND_IN = re.compile(r"\b73\d{5}\b")

_PRINTERS = ("print", "pprint", "echo", "secho", "set_description", "set_postfix", "set_postfix_str", "warning")
_STREAMS = ("tqdm", "stdout", "stderr")
_SETTINGS = ("args", "opt", "opts", "options", "config", "cfg", "FLAGS")
_PERCENT = re.compile(r"%%|%(?:\(\w+\))?[-+ #0]*\d*(?:\.\d+)?[a-z]")


@dataclass(frozen=True)
class Line:
    text: str
    number: int
    repeats: bool
    """It is in a loop, or in a function that a loop calls."""


def printed_lines(script: Script) -> list[Line]:
    return list(islice(_Printer(script).lines(), MOST_LINES))


class _Printer:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._stand_ins = count(7_300_001)
        self._looped = {last_name(call) for call in script.calls if self._repeats(call, set())}
        # Python's logging says nothing at this level until it is told to.
        self._logs_info = any(
            last_name(node) in ("INFO", "DEBUG")
            or (isinstance(node, ast.Constant) and node.value in ("INFO", "DEBUG"))
            or (isinstance(node, ast.ImportFrom) and node.module == "loguru")
            for node in script.nodes
        )

    def lines(self) -> Iterator[Line]:
        for call in filter(self._prints, self._script.calls):
            name, given = last_name(call), keywords(call)
            if name in ("info", "warning") and call.args[1:]:
                text = self._percent(call.args[0], call.args[1:])
            elif name == "set_postfix" and given:
                text = ", ".join(f"{key}={self._text(value)}" for key, value in given.items())
            else:
                separator = self._script.constant(given.get("sep"))
                text = (separator if isinstance(separator, str) else " ").join(map(self._text, call.args))
            for line in filter(STAND_IN.search, text.splitlines()):
                yield Line(line[:LONGEST_LINE], call.lineno, self._repeats(call, self._looped))

    def _prints(self, call: ast.Call) -> bool:
        name, file = last_name(call), keywords(call).get("file")
        if name in _PRINTERS:
            return file is None or last_name(file) in _STREAMS
        return (name == "info" and self._logs_info) or (name == "write" and owner(call) in _STREAMS)

    def _repeats(self, node: ast.AST, looped: set[str]) -> bool:
        while not isinstance(node, ast.For | ast.While | ast.FunctionDef | ast.Module):
            node = self._script.parents[node]
        return node.name in looped if isinstance(node, ast.FunctionDef) else not isinstance(node, ast.Module)

    def _text(self, node: ast.AST, follows_names: bool = True) -> str:
        match node:
            case ast.Constant(value):
                return str(value)[:LONGEST_LINE] if isinstance(value, str) else "constant"
            case ast.JoinedStr(parts):
                return "".join(self._text(part, follows_names) for part in parts)
            case ast.FormattedValue(value, _, spec):
                return _grouped(self._text(value, False), ast.unparse(spec) if spec else "")
            case ast.BinOp(ast.Constant(str()) as template, ast.Mod(), values):
                return self._percent(template, values.elts if isinstance(values, ast.Tuple) else [values])
            case ast.BinOp(left, ast.Add(), right) if _holds_text(node):
                return self._text(left, False) + self._text(right, False)
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values):
                return self._format(template, values)
            case ast.Call(_, [record, *_]) if last_name(node) == "dumps":
                return self._text(record, follows_names).replace("'", '"')
            case ast.Call(ast.Name("dict"), []):
                return self._record({repr(key): value for key, value in keywords(node).items()})
            case ast.Dict(keys, values):
                return self._record({repr(self._script.constant(k)): v for k, v in zip(keys, values, strict=True)})
            case ast.Name(name) if follows_names and _holds_text(defined := self._script.definitions.get(name)):
                return self._text(defined or node, False)
            case ast.Attribute() if owner(node) in _SETTINGS:
                return "1"  # an echo of a setting is no result
        return str(next(self._stand_ins))

    def _record(self, fields: dict[str, ast.expr]) -> str:
        return "{" + ", ".join(f"{key}: {self._text(value, False)}" for key, value in fields.items()) + "}"

    def _percent(self, template: ast.expr, values: list[ast.expr]) -> str:
        texts = (self._text(value, False) for value in values)
        return _PERCENT.sub(
            lambda field: "%" if field[0] == "%%" else next(texts, None) or str(next(self._stand_ins)),
            self._text(template, False),
        )

    def _format(self, template: str, values: list[ast.expr]) -> str:
        texts, text = (self._text(value, False) for value in values), ""
        with suppress(ValueError):
            for before, name, spec, _ in string.Formatter().parse(template[:LONGEST_LINE]):
                value = "" if name is None else (not name and next(texts, None)) or str(next(self._stand_ins))
                text += before + _grouped(value, spec or "")
        return text


def _holds_text(node: ast.AST | None) -> bool:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Mod(), right):
            return _holds_text(left) or _holds_text(right)
        case ast.Constant(str()) | ast.JoinedStr() | ast.Dict():
            return True
    return isinstance(node, ast.Call) and last_name(node) in ("format", "dumps", "dict")


def _grouped(value: str, spec: str) -> str:
    """Thousands with commas between them are not read as a number."""
    return "1,000" if "," in spec else value
