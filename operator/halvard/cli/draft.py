"""The `draft` command."""

import asyncio
import os
from pathlib import Path

import click

from halvard.cli.errors import BadInputError
from halvard.cli.terminal import plain
from halvard.drafting.draft import Draft, draft_for
from halvard.drafting.manifest import manifest_of
from halvard.drafting.refining import refined
from halvard.drafting.script import DraftError, Script
from halvard.language.client import LanguageError, from_environment


def write_draft(script: Path, output: Path | None, use_model: bool) -> None:
    if output and os.path.lexists(output):
        raise BadInputError(f"{output} exists, and is left as it is; give -o a new name.")
    path = Path(os.path.relpath(script.parent.resolve(), output.parent.resolve()), script.name) if output else script
    try:
        draft = draft_for(Script(script))
        draft = _with_model(draft) if use_model else draft
        manifest = manifest_of(draft, path).encode()
    except DraftError as error:
        raise BadInputError(f"{script}: {error}") from error
    if output:
        _create(output, manifest)
        click.echo(plain(f"Wrote {output}. Check its guesses, then give it to `halvard run`."), err=True)
    else:
        click.echo(manifest, nl=False)
    for note in draft.all_notes:
        click.echo(plain(f"Note: {note}"), err=True)


def _with_model(draft: Draft) -> Draft:
    try:
        endpoint = from_environment()
    except LanguageError as error:
        raise BadInputError(f"{error} Or give --no-model.") from error
    return asyncio.run(refined(draft, endpoint)) if endpoint else draft


def _create(path: Path, content: bytes) -> None:
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except OSError as error:
        path.unlink()  # half a manifest may be valid, and would block the next try
        raise OSError(error.errno, error.strerror, str(path)) from error
