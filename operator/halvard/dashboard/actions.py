"""What the page may ask for besides reading: to see an edit as a patch, and to apply a patch."""

from typing import Any

from pydantic import BaseModel, ValidationError

from halvard.api.base import Params, Value
from halvard.dashboard import content
from halvard.dashboard.catalog import Catalog, Shown
from halvard.studies import StudyError, steering


class Action(BaseModel):
    study: str

    def do(self, shown: Shown) -> content.Json:
        raise NotImplementedError


class Prior(Action):
    parameter: str
    value: Value
    confidence: str

    def do(self, shown: Shown) -> content.Json:
        study = shown.source.study()
        return content.edit(study, steering.prior(study, self.parameter, self.value, self.confidence))


class Pick(Action):
    params: Params

    def do(self, shown: Shown) -> content.Json:
        if not self.params:
            raise StudyError("Give a value for at least one parameter.")
        study = shown.source.study()
        return content.edit(study, steering.hand_pick(study, self.params))


class Apply(Action):
    patch: list[dict[str, Any]]

    def do(self, shown: Shown) -> content.Json:
        shown.edit(self.patch)
        return {}


ACTIONS: dict[str, type[Action]] = {"prior": Prior, "pick": Pick, "apply": Apply}


def act(catalog: Catalog, name: str, body: bytes) -> content.Json:
    if name not in ACTIONS:
        raise StudyError(f"The action must be one of {', '.join(ACTIONS)}.")
    try:
        action = ACTIONS[name].model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise StudyError(f"{next(iter(first['loc']), 'The request')}: {first['msg']}") from error
    return action.do(catalog[action.study])
