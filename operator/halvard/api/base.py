"""What every resource shares."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from halvard.api.rules import Rules, Schema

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


def is_among(value: Value, values: Iterable[Value]) -> bool:
    """Python holds True equal to 1, and a study does not."""
    return any(value == other and isinstance(value, bool) == isinstance(other, bool) for other in values)


@contextmanager
def in_bulk() -> Iterator[None]:
    """For building thousands of models, which make no cycles, but which the collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this moves them to the oldest generation unsearched
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", use_attribute_docstrings=True
    )
    rules: ClassVar[Rules] = ()

    def dump(self) -> dict[str, Any]:
        """As the API server would hold it."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Metadata(Model):
    model_config = ConfigDict(extra="allow")

    name: ObjectName
    namespace: ObjectName | None = None
    uid: str | None = None
    generation: int | None = None
    labels: dict[str, str] | None = None
    annotations: dict[str, str] | None = None
