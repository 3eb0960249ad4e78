"""The limits that no single field's schema can state. docs/limits.md lists them all."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from halvard.api.parameters import Parameter
from halvard.api.rules import Check, Problem

if TYPE_CHECKING:
    from halvard.api.spec import StudySpec

# A restarted operator peaks at 27 kB for each trial with 30 parameters, 20 metrics and a full curve, and has 1 GiB.
MOST_TRIALS = 25_000
MOST_METRICS = 64  # on a Trial, which keeps its objectives and constrained metrics whatever these two say
LONGEST_METRIC = 100  # bytes

# Half of what etcd takes. The rest is for the results' metrics, and for the copy of the spec that kubectl adds.
MOST_KIB = 768
MOST_SETTINGS_SHOWN = 51  # in a Study's status: the best, and its schedule or the front
_LONGEST_NUMBER = -1.2345678901234567e-100


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))


def _longest(parameter: Parameter) -> object:
    return max(parameter.values or [_LONGEST_NUMBER], key=_size)


def _too_large(spec: "StudySpec") -> Iterator[Problem]:
    """Refused now, since the study would otherwise run until its status could no longer be written."""
    shown = MOST_SETTINGS_SHOWN if len(spec.objectives) > 1 or spec.search.scheduler == "pbt" else 1
    sizes = {field: _size(value) for field, value in spec.dump().items()}
    sizes["parameters"] += shown * _size({parameter.name: _longest(parameter) for parameter in spec.parameters})
    if (total := sum(sizes.values()) // 1024) > MOST_KIB:
        yield Problem(
            max(sizes, key=sizes.__getitem__),
            f"makes the study {total} KiB with the settings in its status, and {MOST_KIB} is the most; "
            "move long text to the image or a ConfigMap, and refer to it by a short name",
        )


RULES = (Check("", f"must be at most {MOST_KIB} KiB, with the settings that its status will hold", _too_large),)
