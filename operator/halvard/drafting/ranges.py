"""Which options are worth tuning, and over what. It goes by their names and defaults."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from halvard.api.base import Number
from halvard.drafting.options.option import Option, words
from halvard.drafting.script import LARGEST, is_number

Scale = Literal["linear", "log", "doubling"]


@dataclass(frozen=True)
class Range:
    low: Number
    high: Number
    scale: Scale
    prior: Number | None = None
    ceiling: Number = LARGEST
    """Beyond it, the option makes no sense."""

    def fields(self, option: Option) -> dict[str, Any]:
        prior = {} if self.prior is None else {"prior": {"value": self.prior}}
        if self.scale == "doubling":
            return {"type": "ordinal", "values": self.doublings(option), **prior}
        log = {"log": True} if self.scale == "log" else {}
        return {"type": option.kind, "min": self.low, "max": self.high, **log, **prior}

    def doublings(self, option: Option) -> list[int]:
        """Sizes often have to divide by something, which the default's doubles and halves are likeliest to do."""
        sizes = (int(option.default or self.low) * 2.0**power for power in range(-10, 11))
        return [int(size) for size in sizes if size.is_integer() and self.low <= size <= self.high]


# The first pattern that a name fits gives its usual range, and by what factor to search around a default, if any.
_KNOWN: tuple[tuple[str, Range, int | None], ...] = (
    (r"(^|_)(lr|learning_?rate|eta|step_?size)$|^(lr|learning_rate)_(?!.*(decay|gamma|factor|step|warm|drop|patience))",
     Range(1e-5, 0.1, "log"), 30),
    (r"weight_?decay|(^|_)(wd|l1|l2|reg|regulari[sz]ation|lambda)($|_)|^c$", Range(1e-6, 0.1, "log"), 100),
    (r"dropout|drop_(rate|prob|path)", Range(0, 0.5, "linear", ceiling=0.95), None),
    (r"batch_?size|^(bs|batch)$", Range(16, 256, "doubling"), 4),
    (r"momentum|beta_?1", Range(0.5, 0.99, "linear", ceiling=0.9999), None),
    (r"hidden(?!_layers)|units|width|channels|filters|embed|latent|factors|^(d_model|dim|rank|lora_r)$",
     Range(32, 512, "doubling"), 4),
    (r"layers|blocks", Range(1, 6, "linear"), 2),
    (r"depth", Range(2, 12, "linear"), 2),
    (r"estimators|trees|leaves|neighbou?rs|min_(samples|child)", Range(2, 256, "log"), 4),
    (r"subsample|colsample|(feature|bagging)_fraction", Range(0.5, 1, "linear", ceiling=1), None),
    (r"smoothing|warmup_(ratio|frac)", Range(0, 0.2, "linear", ceiling=0.95), None),
)  # fmt: skip
_CHOICES = re.compile(
    r"optim|^opt$|activation|^act$|schedul|arch|^model$|kernel|criterion|solver|penalty|norm|pool|init|booster|"
    r"nesterov|amsgrad|augment|bias|residual|bidirectional"
)
# Housekeeping, and whatever changes the task or its measure, since the search would then pick the easiest.
_LEFT_ALONE = re.compile(
    r"(^|_)(seed|random_state|device|gpus?|cuda|workers?|threads|jobs|local_rank|world|port|pin|key|token|secret|password|"
    r"id|path|dir|file|folder|root|data|dataset|log|print|save|checkpoint|ckpt|resume|verbose|debug|every|interval|freq|"
    r"timeout|time|seconds|minutes|hours|memory|test|val|valid|validation|eval|split|train_(size|frac\w*|ratio)|noise|"
    r"folds?|classes|in|input|out|output|image|img|vocab|version|eps|epsilon|tol|tolerance|limit|min_lr|lr_min)($|_)"
)


def spelled(option: Option) -> str:
    return "_".join(words(option.name))


def is_housekeeping(option: Option) -> bool:
    distributed = option.name == "rank" and not (is_number(option.default) and float(option.default or 0) > 0)
    return distributed or bool(_LEFT_ALONE.search(spelled(option).replace("drop_path", "dropout")))


def is_known(option: Option) -> bool:
    return any(re.search(pattern, spelled(option)) for pattern, _, _ in _KNOWN)


def is_worth_choosing(option: Option) -> bool:
    return len(option.choices) > 1 and (is_known(option) or bool(_CHOICES.search(spelled(option))))


def range_of(option: Option) -> Range | None:
    default = option.default if isinstance(option.default, int | float) and is_number(option.default) else None
    if option.kind not in ("int", "float") or option.choices or (default and default < 1 / LARGEST):
        return None
    for pattern, usual, factor in _KNOWN:
        is_for_counts = usual.low >= 1
        if re.search(pattern, spelled(option)) and is_for_counts == (option.kind == "int"):
            return _around(default, usual, factor)
    if option.kind == "int" or not default:
        return None
    if 0.5 <= default < 1:  # likely a rate of decay, whose distance from 1 is what counts
        low, high = (round(1 - _round((1 - default) * factor), 15) for factor in (5, 0.2))
        return Range(min(max(low, _round(default / 2)), default), max(high, default), "linear", default, 1)
    ceiling = 1 if default < 1 else LARGEST
    return Range(_round(default / 4), min(_round(default * 4), ceiling), "log", default, ceiling)


def _around(default: Number | None, usual: Range, factor: int | None) -> Range | None:
    if default is None:
        return usual
    if default == 0 and usual.low >= 1:  # stands for "none" or "all"
        return None
    if default > usual.ceiling:  # in some other unit
        return None
    if default == 0 and usual.scale == "log":  # "off", which a log scale can only come near
        return usual
    if factor is None:
        return replace(usual, low=min(usual.low, default), high=max(usual.high, default), prior=default)
    if usual.low >= 1:
        least = 2 if usual.low == 2 and default >= 2 else 1
        return replace(usual, low=max(least, math.ceil(default / factor)), high=default * factor, prior=default)
    high = _round(default * factor)
    return replace(usual, low=_round(default / factor), high=min(high, 1) if default < 1 else high, prior=default)


def _round(number: float) -> float:
    return float(f"{number:.1g}")
