"""A script as a syntax tree. It is never run or imported."""

import ast
import math
import operator
import platform
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_BYTES = 1 << 20
MAX_DEPTH = 200
MAX_ITEMS = 100  # in a list of choices
MAX_TERMS = 500  # in a constant, with those of the names in it
LARGEST = 1e12

_ARITHMETIC: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, power: base**power if abs(power) <= 64 else None,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_CALLS: dict[str, Callable[..., Any]] = {
    "int": int,
    "float": float,
    "range": lambda *ends: list(range(*ends)[: MAX_ITEMS + 1]),
    "sorted": sorted,
    "list": list,
    "tuple": list,
}


class DraftError(Exception):
    """Says why no study can be drafted, with the remedy."""


class Script:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.nodes = _nodes(path)
        """In the order of the source."""
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        stores = [node for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        counts = Counter(name.id for name in stores)
        self.definitions = {
            name.id: statement.value
            for name in stores
            if counts[name.id] == 1 and isinstance(statement := self.parents[name], ast.Assign | ast.AnnAssign)
        }
        """The names that are given a value only once."""
        self._terms_left = 0

    def constant(self, node: ast.AST | None) -> Any:
        """Its value if that is a short text, a modest number or a list of those. Otherwise None."""
        self._terms_left = MAX_TERMS
        with suppress(ArithmeticError, ValueError, TypeError, LookupError, RecursionError):
            return self._value(node)
        return None

    def _value(self, node: ast.AST | None) -> Any:
        self._terms_left -= 1
        value: Any = self._compute(node) if self._terms_left > 0 else None
        if isinstance(value, list):
            is_plain = len(value) <= MAX_ITEMS and not any(isinstance(item, list) for item in value)
        elif isinstance(value, str):
            is_plain = len(value) <= 200 and value.isprintable()
        else:
            is_plain = math.isfinite(value) and abs(value) <= LARGEST
        if not is_plain:
            raise ValueError
        return value

    def _compute(self, node: ast.AST | None) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self._value(self.definitions[name])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(items):
                return [self._value(item) for item in items]
            case ast.UnaryOp(sign, operand):
                return _ARITHMETIC[type(sign)](self._value(operand))
            case ast.BinOp(left, sign, right):
                terms = self._value(left), self._value(right)
                return _ARITHMETIC[type(sign)](*terms) if all(map(is_number, terms)) else None
            case ast.Call(ast.Attribute(table, "keys"), []):
                return self._value(table)
            case ast.Call(ast.Name(name), arguments, []):
                return _CALLS[name](*map(self._value, arguments))
        return None


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def last_name(node: ast.AST | None) -> str:
    """`c` in `c`, `a.b.c` and `a.b.c(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def owner(node: ast.AST | None) -> str:
    """`b` in `a.b.c` and `a.b.c(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return last_name(node.value) if isinstance(node, ast.Attribute) else ""


def keywords(call: ast.Call) -> dict[str, ast.expr]:
    return {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}


def _nodes(path: Path) -> list[ast.AST]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise DraftError("is over 1 MiB; give the script that declares the options, without any data")
    if path.suffix == ".ipynb":
        raise DraftError("is a notebook; export it as a script that takes options")
    if b"\0" in content:
        raise DraftError("is not text that Python can run; give a script, saved as UTF-8")
    too_deep = DraftError(f"is nested over {MAX_DEPTH} levels deep; split its longest expression")
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an unknown escape
            pending: list[tuple[ast.AST, int]] = [(ast.parse(content), 0)]
    except SyntaxError as error:
        line = f"line {error.lineno}: " if error.lineno else ""
        raise DraftError(f"{line}{error.msg}; give a script that Python {platform.python_version()} can read") from None
    except ValueError:
        raise DraftError("is not text that Python can run; save it as UTF-8") from None
    except (RecursionError, MemoryError):
        raise too_deep from None
    nodes = []
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise too_deep
        nodes.append(node)
        pending += [(child, depth + 1) for child in reversed(list(ast.iter_child_nodes(node)))]
    return nodes
