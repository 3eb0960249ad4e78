"""How a model states what is valid.

Declaring is all that happens here. `validation` applies these to a manifest and `crds` hands them to the API server,
so a model that Python code constructs is checked for its types only.
"""

import difflib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


class Problem(NamedTuple):
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Schema:
    """OpenAPI keywords for one field, as in `Annotated[int, Schema(minimum=1)]`.

    Two keywords are ours: `hint` says in words what a string should look like, and `open` allows fields beyond the
    listed `properties`.
    """

    def __init__(self, **keywords: Any) -> None:
        self.keywords = keywords


@dataclass(frozen=True)
class Rule:
    """A condition on a model, once for the API server (`cel`) and once for Python (`holds`)."""

    field: str
    message: str
    cel: str
    holds: Callable[[Any], object]
    cluster_only: bool = False

    def problems(self, model: Any) -> Iterator[Problem]:
        if not self.holds(model):
            yield Problem(self.field, self.message)


@dataclass(frozen=True)
class Check:
    """A rule for which Python finds each culprit and words its own message. Without `cel`, only Python applies it."""

    field: str
    message: str
    problems: Callable[[Any], Iterable[Problem]]
    cel: str | None = None
    cluster_only: bool = False


Rules = tuple[Rule | Check, ...]


def join(path: str, field: str) -> str:
    return f"{path}.{field}" if path and field else path or field


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    """The remedy for a word that is not among the known ones."""
    by_spelling = {name.lower(): name for name in known}
    closest = difflib.get_close_matches(word[:200].lower(), by_spelling, n=1)
    return f"did you mean {by_spelling[closest[0]]}?" if closest else otherwise
