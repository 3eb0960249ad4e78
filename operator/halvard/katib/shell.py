"""Katib joins a container's words with spaces and hands them to `sh -c`. Halvard runs them as they are."""

import re
import shlex
from pathlib import PurePosixPath

from halvard.katib.experiment import Data, at
from halvard.katib.notes import Notes, refusal
from halvard_trial import placeholders

_ORDINARY = r"[^\s'\"\\$`|&;<>()*?\[~#]"
_WORD = re.compile(f"{_ORDINARY}+")
# All that a shell would do with this is to split it and take the quotes off.
_QUOTED_WORDS = re.compile(rf"(?:{_ORDINARY}|[ \t]|'[^'$]*'|\"[^\"$`\\]*\")*+")
_ASSIGNMENT = re.compile(r"\s*\w+=")
_BUILT_IN = {"cd", "exec", "export", "eval", "set", "source", ".", "ulimit", "umask"}
_INTERPRETER = re.compile(r"(ba|da|z|a)?sh|python[0-9.]*|perl|ruby|node|Rscript")


def is_word(text: str) -> bool:
    """Whether a shell leaves it as it is."""
    return bool(_WORD.fullmatch(text))


def unjoin(container: Data, words_only: set[str], field: str, notes: Notes) -> None:
    """Rewrites `command` and `args` so that the program gets what it got under Katib.

    `words_only` are the names whose `$(name)` never gives anything that a shell would touch.
    """
    command, args = container.get("command", []), container.get("args", [])
    words = [*command, *args]
    blanks = dict.fromkeys(words_only, "0")
    for variable in container.get("env", []):
        is_a_name = at(variable, "valueFrom", "fieldRef") or ("valueFrom" in variable and not command)
        if is_a_name or is_word(placeholders.expand(variable.get("value", ""), blanks)):
            blanks[variable["name"]] = "0"
    samples = [placeholders.expand(word, blanks) for word in words]
    sample = " ".join(samples)
    needs_shell = bool(command) and bool(_ASSIGNMENT.match(sample) or _BUILT_IN.intersection(sample.split()[:1]))
    if command and words[:2] in (["sh", "-c"], ["bash", "-c"]):  # Katib adds no shell of its own to these
        if len(words) > 3:
            _run(container, [*words[:2], " ".join(words[2:])])
    elif all(map(is_word, samples)) and not needs_shell:
        return
    elif _has_bare_script(samples):
        notes.add(field, "its script now stays one argument, where Katib's shell split it at the spaces")
    elif not command:
        raise refusal(
            field,
            "has args that Katib's shell would split or expand, after an entry point that only the image knows; "
            "give that as command",
        )
    elif _QUOTED_WORDS.fullmatch(sample) and not needs_shell:
        _run(container, shlex.split(" ".join(words)))
    else:
        _run(container, ["sh", "-c", " ".join(words)])


def _has_bare_script(words: list[str]) -> bool:
    """As in `[python, -c, "print(1)"]`, which can only be meant as it is written."""
    return any(
        _INTERPRETER.fullmatch(PurePosixPath(program).name)
        and re.fullmatch(r"-[a-z]*[ce]", flag)
        and not is_word(script)
        and not script.lstrip().startswith(("'", '"'))
        for index, program in enumerate(words)
        for flag, script in zip(words[index + 1 : index + 3], words[index + 2 : index + 4], strict=False)
    )


def _run(container: Data, command: list[str]) -> None:
    container["command"] = command
    container.pop("args", None)
