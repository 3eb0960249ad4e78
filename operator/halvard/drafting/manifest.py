"""A draft as a manifest, with a comment on each guess."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePath

from halvard.api.base import API_VERSION
from halvard.api.manifest import parse_manifest
from halvard.api.validation import InvalidStudyError
from halvard.api.writing import on_one_line
from halvard.drafting.draft import Draft
from halvard.drafting.options.option import literal
from halvard.drafting.script import DraftError

TRIALS_PER_PARAMETER = 10


def manifest_of(draft: Draft, script: PurePath) -> str:
    """`script` is its path from the manifest's folder."""
    text = "".join(f"{line}\n" for line in _lines(draft, script))
    try:
        parse_manifest(text.encode(), "the draft")
    except InvalidStudyError as error:
        raise DraftError(f"gives no valid study, so write one by hand:\n{error}") from error
    return text


def _lines(draft: Draft, script: PurePath) -> Iterator[str]:
    name = "-".join(re.findall("[a-z0-9]+", script.stem.lower()))[:40].rstrip("-") or "study"
    objective = draft.objective
    yield from _comment("Drafted from the script's source, without running it. Check each guess.")
    yield from (f"apiVersion: {API_VERSION}", "kind: Study", "metadata:", f"  name: {on_one_line(name)}", "spec:")
    yield "  objectives:"
    others = ", ".join(metric.name for metric in draft.metrics if metric.name != objective.name and not metric.pattern)
    yield from _comment(f"A guess: {objective.origin}." + (f" It also prints {others}." if others else ""), 4)
    yield f"    - {on_one_line({'metric': objective.name, 'direction': objective.direction})}"
    yield "  parameters:"
    for tuned in draft.tuned:
        yield from _comment(f"{tuned.origin[0].upper()}{tuned.origin[1:]}.", 4)
        yield f"    - {on_one_line(tuned.parameter())}"
    if left := [option.name for option in draft.untouched if option.kind != "switch"]:
        yield from _comment(f"Left at their defaults: {', '.join(left)}.", 4)
    if switches := [option.name for option in draft.untouched if option.kind == "switch"]:
        yield from _comment(f"Switches that are not given: {', '.join(switches)}.", 4)
    if draft.length and (fidelity := draft.fidelity):
        yield from _comment(f"A guess: {draft.length.name} says how long to train, so poor trials can get less.", 2)
        if "promotion" in fidelity:
            yield from _comment(f"Good ones start again, as the objective is not printed by {fidelity['name']}.", 2)
        yield f"  fidelity: {on_one_line(fidelity)}"
    yield f"  budget: {{trials: {TRIALS_PER_PARAMETER * len(draft.tuned)}}} # a guess"
    yield "  trial:"
    yield from _comment("A cluster also needs an image that holds the script.", 4)
    if script.parent.parts:
        yield f"    workingDir: {on_one_line(str(script.parent))}"
    if objective.pattern:
        yield from _comment("The usual reading would miss the objective, or mix it up with another value.", 4)
        yield f"    metrics: {on_one_line({'patterns': [objective.pattern]})}"
    yield "    command:"
    path = f"./{script.name}" if script.name.startswith("-") else script.name
    for argument, comment in [("python3", ""), (literal(path), ""), *draft.arguments]:
        yield from _comment(comment, 6)
        yield f"      - {on_one_line(argument)}"


def _comment(text: str, indent: int = 0) -> list[str]:
    """Only printable ASCII, since YAML knows more line breaks than one."""
    start = f"{' ' * indent}# "
    return textwrap.wrap(re.sub("[^ -~]", "?", text), 120, initial_indent=start, subsequent_indent=start)
