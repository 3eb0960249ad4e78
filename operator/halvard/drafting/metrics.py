"""What a script's output could be judged by. Each guess is tried on the reader that trials use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from halvard.drafting.options.option import words
from halvard.drafting.prints import MOST_LINES, STAND_IN, Line, printed_lines
from halvard.drafting.script import Script, keywords, last_name
from halvard_trial.output.counter import StepCounter
from halvard_trial.output.values import ValueFinder

Direction = Literal["minimize", "maximize"]
MOST_METRICS = 12

_DIRECTIONS: dict[Direction, str] = {
    "minimize": "loss|logloss|error|err|rmse|mse|mae|mape|perplexity|ppl|nll|wer|cer|regret|fid",
    "maximize": r"acc(\d|uracy)?|auc|auroc|f1|score|reward|return|r2|bleu|rouge|m?iou|map|dice|precision|recall|top\d",
}
_SPLITS = {"val": 3, "valid": 3, "validation": 3, "dev": 3, "eval": 3, "cv": 3, "test": 2, "train": 0, "training": 0}
_QUALIFIERS = "|".join([*_SPLITS, "best", "final", "mean", "average", "avg"])
_LABEL = re.compile(
    rf"""((?<![\w/.@-])(?:(?:{_QUALIFIERS}) ){{0,2}}[a-z][\w/.@-]{{0,40}})["']?(?: is| of)?\s*[=:]?\s*$""", re.I | re.A
)
_COUNTS = re.compile(r"epoch|step|iter|round|batch|episode|fold|time|sec|elapsed|lr|rate|seed|size|param|samples")


@dataclass(frozen=True)
class Metric:
    name: str
    direction: Direction | None
    origin: str
    """Why it is thought to be printed."""
    pattern: str | None = None
    """Needed if the usual reading would miss it, or mix it up with another."""
    repeats: bool = False


def metrics_of(script: Script) -> list[Metric]:
    """The likeliest objective comes first."""
    lines = printed_lines(script)
    ranked = list(islice((each for line in lines for each in _metrics_in(line, lines)), MOST_LINES))
    ranked += [((True, 3), metric) for metric in _of_frameworks(script)]
    metrics: dict[str, Metric] = {}
    for _, metric in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        metrics.setdefault(metric.name, metric)
    return list(metrics.values())[:MOST_METRICS]


def counts_aloud(script: Script, fidelity: str) -> bool:
    """Whether its output says how far it has got."""
    if fidelity == "epoch" and any(_of_frameworks(script)):
        return True
    lines = [line.text for line in printed_lines(script) if line.repeats]
    return any(StepCounter(fidelity, 0, None, print).read(text, has_objective=True) for text in lines)


def _metrics_in(line: Line, lines: list[Line]) -> Iterator[tuple[tuple[int, ...], Metric]]:
    for value in STAND_IN.finditer(line.text):
        before, after = line.text[: value.start()], line.text[value.end() :]
        if not (label := _LABEL.search(before)) or re.match(r"\s*/|[\w:]|,\d", after):
            continue
        name, split, direction = label[1], _split(before), _direction(label[1])
        if direction is None and (_COUNTS.search(name.lower()) or not re.search("[=:]", before[label.end(1) :])):
            continue
        pattern = None
        if not _is_read(name, value[0], split, line, lines):
            name = "_".join(dict.fromkeys([*([split] if split else []), *words(name)]))
            context = STAND_IN.split(before)[-1] if not split else before[before.lower().rindex(split) :]
            pattern = rf"{_as_pattern(context)}(?P<{name}>[-+.\w]+)"
        is_a_record = "best" in words(name)
        rank = (direction is not None, _SPLITS.get(split, 1), not is_a_record, line.repeats, direction == "maximize")
        yield rank, Metric(name, direction, f"line {line.number} prints it", pattern, line.repeats)


def _is_read(name: str, value: str, split: str, line: Line, lines: list[Line]) -> bool:
    """With this value, and from no line where it is about other data."""
    finder = ValueFinder([name], lambda _: None, lambda _: None)
    others = ((other.text, finder.read(other.text).values.get(name)) for other in lines if name in other.text)
    return finder.read(line.text).values.get(name) == float(value) and all(
        _split(text.partition(f"{found:.0f}")[0]) == split for text, found in others if found is not None
    )


def _as_pattern(text: str) -> str:
    """Padding may widen any space."""
    pieces = (r"\s*".join(map(re.escape, piece.split())) for piece in STAND_IN.split(text))
    return ".*?".join(pieces) + r"\s*"


def _split(before: str) -> str:
    """The data that the line last spoke of."""
    return next((word for word in reversed(words(before)) if word in _SPLITS), "")


def _direction(name: str) -> Direction | None:
    found = (way for way, known in _DIRECTIONS.items() if any(re.fullmatch(known, word) for word in words(name)))
    return next(found, None)


def _of_frameworks(script: Script) -> Iterator[Metric]:
    for call in script.calls:
        given = keywords(call)
        is_silent = "verbose" in given and not script.constant(given["verbose"])
        if last_name(call) == "fit" and given.keys() & {"validation_data", "validation_split"} and not is_silent:
            yield Metric("val_loss", "minimize", f"Keras prints it, at line {call.lineno}", repeats=True)
        elif last_name(call).endswith("TrainingArguments") and script.constant(given.get("eval_strategy")) == "epoch":
            yield Metric("eval_loss", "minimize", f"the Trainer prints it, by line {call.lineno}", repeats=True)
