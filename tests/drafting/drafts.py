"""Drafts from a script's text."""

import tempfile
import textwrap
from pathlib import Path

from halvard.api.manifest import parse_manifest
from halvard.drafting.draft import draft_for
from halvard.drafting.manifest import manifest_of
from halvard.drafting.script import Script

LR = 'parser.add_argument("--lr", type=float, default=0.01)\n'


def draft(source):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.py")
        path.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).encode())
        return draft_for(Script(path))


def spec_of(drafted):
    return parse_manifest(manifest_of(drafted, Path("train.py")).encode(), "draft").spec


def spec(source):
    return spec_of(draft(source))


def arguments(source):
    return spec(source).trial.command[2:]


def space(found):
    return {p.name: (p.values or (p.min, p.max), p.log, p.prior and p.prior.value) for p in found.parameters}
