"""Follows a program's own count of epochs, or whatever the fidelity is called, and turns it into steps from 1."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from halvard_trial.output.values import WRAPPER

_MAX_WORDINGS = 100
_WORDING_LENGTH = 40
_NOT_A_COUNT = "".join(rf"(?<!\b{word} )" for word in ("best", "per", "from", "num", "max", "total"))
_ABOUT_CHECKPOINTS = re.compile(r"checkpoint|\bsav(?:ed|ing)\b|\bresum|\brestor", re.I)
# `time of epoch: 8.2` gives seconds, unlike `time of epoch 8: 2.1` and `end of epoch: 8`.
_BEFORE_A_TIMING = re.compile(r"\b(?:time|duration|seconds)(?: taken| spent)? (?:of|for) (?:the |this |last )?$", re.I)
_LIGHTNING_RICH_BAR = re.compile(r"Epoch \d+/\d+ +━.{0,200} • .{0,40}it/s")
_RICH_ADVICE = (
    "Lightning's Rich progress bar shows only the last epoch, too late for pruning; "
    "give the Trainer halvard_trial.hooks.lightning.HalvardCallback(), or callbacks=[TQDMProgressBar()]"
)
_DIGITS = re.compile(r"\d+")


def singular(fidelity: str) -> str:
    return re.sub(r"(?<=ch)es$|(?<!s)s$", "", fidelity)


class StepCounter:
    """A first mention of the fidelity may be a setting being echoed, so it is tentative.

    It becomes certain when the objective follows it, or when the same wording comes again with a larger number.
    """

    def __init__(self, fidelity: str, start: int, resource: int | None, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._start = start
        self._resource = resource or math.inf
        self._shift = 0
        self._first_counts: dict[str, float] = {}  # by wording
        self.is_certain = False
        self.has_risen = False
        self._name = re.compile(rf"{re.escape(singular(fidelity))}(?P<plural>e?s)?", re.I)
        self._mention = re.compile(
            rf"""(?<![\w/-]){_NOT_A_COUNT}{self._name.pattern}(?!\w)["']?\s{{0,8}}(?:(?P<equals>[=:])|#)?\s{{0,8}}["'\[(]?\s{{0,8}}"""
            rf"""{WRAPPER}(?P<count>\d{{1,15}}(?P<fraction>\.\d{{1,20}}(?:e-\d{{1,3}})?|e-\d{{1,3}})?)"""
            r"""(?![\w%]|[.,]\d|-\w|:\d\d:)(?P<total>\s{0,8}(?:/|of)\s{0,8}\d)?""",
            re.I,
        )

    def is_named(self, name: str) -> bool:
        return self._name.fullmatch(name) is not None

    def read(self, text: str, has_objective: bool) -> int | None:
        """The step that this line names, if it names one."""
        # In `epochs=27 epoch=3`, the singular is the count.
        mentions = (found for found in self._mention.finditer(text) if not _is_a_timing(found))
        mention = min(mentions, key=lambda found: bool(found["plural"]), default=None)
        if mention is None or (not has_objective and _ABOUT_CHECKPOINTS.search(text)):
            return None
        if _LIGHTNING_RICH_BAR.match(text):  # it counts from 0, but never shows the 0
            if not self.is_certain:
                self._warn(_RICH_ADVICE)
            self.is_certain = True
            return math.ceil(float(mention["count"])) + 1
        count = float(mention["count"])
        wording = _DIGITS.sub("", text[max(0, mention.start() - _WORDING_LENGTH) : mention.start("count")]).strip()
        first = self._first_counts.get(wording, count)
        if len(self._first_counts) < _MAX_WORDINGS:
            self._first_counts[wording] = first
        has_risen = count > first
        if not (has_objective or has_risen or mention["total"]) and self._is_setting(count, bool(mention["plural"])):
            return None
        if mention["fraction"]:
            self._shift = 0
        elif not self.is_certain:
            self._shift = int(min(first, count) in (0, self._start))
        self.is_certain |= has_objective or has_risen
        self.has_risen |= has_risen
        return max(1, math.ceil(count) + self._shift)

    def _is_setting(self, count: float, is_plural: bool) -> bool:
        if self.is_certain:
            return is_plural
        return count > self._start + 1 and (is_plural or count >= self._resource)


def _is_a_timing(mention: re.Match[str]) -> bool:
    start = mention.start()
    return bool(mention["equals"] and _BEFORE_A_TIMING.search(mention.string, max(0, start - _WORDING_LENGTH), start))
