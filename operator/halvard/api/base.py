"""What every resource shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

GROUP = "halvard.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

Value = bool | int | float | str
Params = dict[str, Value]
Number = int | float


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, extra="forbid", use_attribute_docstrings=True
    )

    def dump(self) -> dict[str, Any]:
        """As the API server would hold it."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Metadata(Model):
    model_config = ConfigDict(extra="allow")

    name: str
    namespace: str | None = None
    uid: str | None = None
    generation: int | None = None
    labels: dict[str, str] | None = None
