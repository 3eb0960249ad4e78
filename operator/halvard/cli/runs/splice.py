"""Adds a warm start to a manifest's own text, so that its comments and layout stay."""

import json
import re
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from halvard.api import scalars
from halvard.api.base import Params, Value
from halvard.api.manifest import read_study
from halvard.api.nodes import Loader
from halvard.api.study import Study
from halvard.api.validation import InvalidStudyError, parse_study
from halvard.cli.errors import BadInputError
from halvard.cli.runs.columns import Note
from halvard_trial.csv_file import decode


def with_warm_start(manifest: Path, study: Study, settings: list[Params], note: Note) -> str:
    body, source = study.model_dump(mode="json", by_alias=True, exclude_unset=True), {"settings": settings}
    sources = body["spec"].get("warmStart") or []
    is_new = source not in sources
    body["spec"]["warmStart"] = [*sources, source] if is_new else sources
    try:
        expected = parse_study(body)
    except InvalidStudyError as error:
        raise BadInputError(f"{manifest} would not be valid with these settings: {error}") from error
    if not is_new:
        note(f"{manifest} has these settings already.")
    # An alias or a List can defeat an insertion, so the result is read back.
    with suppress(InvalidStudyError, LookupError), tempfile.NamedTemporaryFile() as draft:
        text = re.sub(r"\r\n?", "\n", decode(manifest.read_bytes())).removesuffix("\n") + "\n"
        text = _inserted(text, settings) if is_new else text
        Path(draft.name).write_bytes(text.encode())
        if read_study(Path(draft.name)) == expected:
            return text
    note(f"The layout of {manifest} could not be kept, so this is its Study alone, as JSON.")
    return _json(body, indent=2) + "\n"


def _inserted(text: str, settings: list[Params]) -> str:
    documents = map(_fields, yaml.compose_all(text, Loader))
    spec = [fields["spec"] for fields in documents if "kind" in fields and fields["kind"].value == "Study"][0]  # noqa: RUF015
    sources, lines = _fields(spec).get("warmStart"), text.split("\n")
    target = spec if sources is None else sources
    if getattr(target, "flow_style", None):  # as in JSON
        item = '{"settings": [\n' + ",\n".join(map(_json, settings)) + "]}"
        addition = f'"warmStart": [{item}]' if sources is None else item
        line, column = target.end_mark.line, target.end_mark.column - 1
        if target.value:
            last = target.value[-1][1] if sources is None else target.value[-1]
            line, column, addition = last.end_mark.line, last.end_mark.column, f", {addition}"
        indented = addition.replace("\n", "\n" + " " * (target.start_mark.column + 2))
        lines[line] = lines[line][:column] + indented + lines[line][column:]
    else:
        block = "- settings:\n" + "\n".join(f"    - {_flow(params)}" for params in settings)
        block = "warmStart:\n" + textwrap.indent(block, "  ") if sources is None else block
        lines.insert(target.end_mark.line, textwrap.indent(block, " " * target.start_mark.column))
    return "\n".join(lines)


def _fields(node: Any) -> dict[str, Any]:
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def _flow(params: Params) -> str:
    return "{" + ", ".join(f"{_scalar(name)}: {_scalar(value)}" for name, value in params.items()) + "}"


def _scalar(value: Value) -> str:
    with suppress(ValueError):
        if isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w.-]*", value) and scalars.resolve(value) == value:
            return value
    return _json(value)


def _json(value: object, indent: int | None = None) -> str:
    """YAML has no surrogate pairs, and forbids or folds a few characters that JSON leaves as they are."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)
