"""One option, whichever library declares it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from halvard.api.base import Value

Kind = Literal["int", "float", "text", "switch", "list", "subcommand"]


@dataclass
class Option:
    name: str
    flag: str | None
    """None for a positional argument."""
    kind: Kind
    default: Value | None = None
    choices: list[Value] = field(default_factory=list)
    """For a switch, the flags that turn it on and off, if it has both."""
    required: bool = False
    reachable: bool = True
    """False if a command cannot be sure to give it, as when it excludes another."""
    count: int = 1
    """How many values it needs at least."""

    def __post_init__(self) -> None:
        self.name = re.sub(r"[^A-Za-z0-9_]", "_", self.name)[:100] or "option"
        if isinstance(self.default, list):
            self.default = None
        elif isinstance(self.default, str) and self.kind in ("int", "float"):  # each library converts it
            self.default = float(self.default) if re.fullmatch(r"\d{1,9}(\.\d*)?(e-\d\d?)?", self.default) else None
        if self.kind == "int" and isinstance(self.default, float):
            self.default = int(self.default)
        self.choices = list(dict.fromkeys(self.choices)) if isinstance(self.choices, list) else []

    def arguments(self, value: str) -> list[str]:
        flag = literal(self.flag or "")
        if flag.startswith("--") and self.count == 1:
            return [f"{flag}={value}"]
        return [*([flag] if flag else []), *[value] * self.count]


def literal(text: str) -> str:
    """As a command must spell it, so that it is no placeholder."""
    return text.replace("$", "$$")


def named(flags: list[str]) -> tuple[str, str]:
    """The name that goes with these aliases, and the alias to use."""
    flag = next((flag for flag in flags if flag.startswith("--")), flags[0])
    return flag.lstrip("-"), flag


def kind_of(type_name: str) -> Kind:
    """Also knows such types as `positive_int` and `FloatRange`."""
    found = set(words(type_name))
    return "int" if "int" in found else "float" if "float" in found else "text"


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*", name)]
