"""What every resource shares."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from halvard.api.rules import Check, Problem, Rules, Schema

GROUP = "halvard.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

Value = bool | int | float | str
Params = dict[str, Value]
Number = int | float

Name = Annotated[
    str,
    Schema(
        maxLength=128,
        pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$",
        hint="letters, digits and underscores, with dots and dashes after the first character",
    ),
]
ObjectName = Annotated[
    str,
    Schema(
        maxLength=253,
        pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
        hint="lower-case letters and digits, with dashes and dots between them",
    ),
]
Positive = Annotated[Number, Schema(minimum=0, exclusiveMinimum=True)]


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", use_attribute_docstrings=True
    )
    rules: ClassVar[Rules] = ()

    def dump(self) -> dict[str, Any]:
        """As the API server would hold it."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


def _misspelt_metadata(metadata: Model) -> Iterator[Problem]:
    """Only near misses, as an API server may add fields of its own."""
    for name in metadata.model_extra or {}:
        for meant in get_close_matches(name, ("namespace", "labels", "annotations"), n=1, cutoff=0.8):
            if meant != name:
                yield Problem(name, f"is not a field; did you mean {meant}?")


class Metadata(Model):
    model_config = ConfigDict(extra="allow")

    name: ObjectName
    namespace: str | None = None
    uid: str | None = None
    generation: int | None = None
    labels: dict[str, str] | None = None

    rules = (Check("", "fields must not be misspelt", _misspelt_metadata),)
