"""A setting from the model, checked against the space. A reply is only ever data, and no message quotes it."""

from typing import Any

import numpy as np

from halvard.api.base import Params, is_among
from halvard.api.parameters import Parameter
from halvard.language import prompt
from halvard.language.client import BadReplyError, Endpoint, ask, json_in
from halvard.search import Search
from halvard.search.space import fingerprint


async def propose(endpoint: Endpoint, search: Search) -> Params:
    """An allowed setting that has not been tried, or else a LanguageError."""
    seed = int(np.random.default_rng([search.spec.search.seed, search.next_trial]).integers(2**31))
    reply = await ask(endpoint, prompt.messages(search), prompt.schema(search.spec), seed=seed)
    return setting_in(reply, search)


def setting_in(reply: str, search: Search) -> Params:
    """Inactive and unknown names are dropped, and a number between two steps goes to the nearer."""
    given, space = json_in(reply), search.history.space
    sound = {each.name: given[each.name] for each in search.spec.parameters if _takes(each, given.get(each.name))}
    params = space.decode(np.zeros(len(space)), space.fit(sound))
    if name := next((name for name in params if name not in sound), None):
        raise BadReplyError(f"The reply gives {name} {'a value that it cannot take' if name in given else 'no value'}.")
    if not space.allows(params):
        raise BadReplyError("The reply's setting is forbidden.")
    seen = {fingerprint(prompt.rounded(trial.params, search.spec)) for trial in prompt.shown(search)}
    if search.history.tried(params) or fingerprint(params) in seen:  # a copy has the rounding that it was shown with
        raise BadReplyError("The reply's setting was tried already.")
    return params


def _takes(parameter: Parameter, value: Any) -> bool:
    if not parameter.numeric:
        return isinstance(value, str | int | float) and is_among(value, parameter.landmarks)
    assert parameter.min is not None and parameter.max is not None
    is_in_range = type(value) in (int, float) and parameter.min <= value <= parameter.max
    return is_in_range and (parameter.type == "float" or value == int(value))
