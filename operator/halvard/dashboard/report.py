"""The page as one file, with every answer that the server would give."""

import base64
import itertools
import json
import posixpath
import re
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime

from halvard.dashboard import assets, content, insights
from halvard.dashboard.catalog import Catalog
from halvard.dashboard.masking import Mask
from halvard.dashboard.parts import KINDS, Query, as_json, metrics, part
from halvard.studies import StudyError

FORMAT = 1
MOST_LOGS, LOG_BYTES = 200, 8000
QUOTING = ("state", "studies")  # the parts whose conditions may quote a trial's output

Answer = tuple[str, Query, bytes]


def report(catalog: Catalog) -> str:
    plotly, nonce = assets.plotly_script().read_bytes(), secrets.token_urlsafe(16)
    imports = {f"halvard/{name}": _inlined(_module(name)) for name in assets.modules()}
    # With no `<` in it, nothing that a user wrote can end the element.
    data = _data(catalog).replace("<", "\\u003c")
    policy = assets.policy("", f"'nonce-{nonce}'")
    return assets.page(
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<style>{(assets.STATIC / 'style.css').read_text(encoding='utf-8')}</style>\n"
        f'<script type="importmap" nonce="{nonce}">{as_json({"imports": imports}).decode()}</script>\n'
        f'<script type="application/json" id="report">{data}</script>\n'
        f'<script nonce="{nonce}" src="{_inlined(plotly)}"></script>\n'
        f'<script type="module" nonce="{nonce}">import "halvard/main.js";</script>'
    )


def _inlined(script: bytes) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(script).decode()}"


def _module(name: str) -> bytes:
    """A data URL has no folder, so the modules import each other by their names in the import map."""

    def renamed(found: re.Match[str]) -> str:
        return f'from "{posixpath.normpath(posixpath.join("halvard", name, "..", found[1]))}"'

    return re.sub(r'from "(\.[^"]+)"', renamed, (assets.STATIC / name).read_text(encoding="utf-8")).encode()


def _data(catalog: Catalog) -> str:
    mask = Mask(catalog[key].now()[0].study for key in catalog.names)

    def answer(name: str, query: Query) -> bytes:
        found = part(catalog, name, query)
        return as_json(mask.over(json.loads(found))) if name in QUOTING else found

    asked = ((name, query, answer(name, query)) for name, query in _questions(catalog))
    answers = itertools.chain(asked, *(_trials(catalog, key, mask) for key in catalog.names))
    parts = b",".join(b"[%s,%s,%s]" % (as_json(name), as_json(query), answer) for name, query, answer in answers)
    return f'{{"format":{FORMAT},"written":"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC","parts":[{parts.decode()}]}}'


def _questions(catalog: Catalog) -> Iterator[tuple[str, Query]]:
    yield from (("keys", {}), ("studies", {}))
    yield from (("comparison", {"study": catalog.names, "theme": [theme]}) for theme in insights.THEMES)
    for key in catalog.names:
        study = {"study": [key]}
        yield from ((name, study) for name in ("state", "trials", "space", "energy"))
        yield from (("preferences", study | {"kind": [kind]}) for kind in KINDS)
        for theme in insights.THEMES:
            themed = study | {"theme": [theme]}
            yield from (("figure", themed | {"name": [name]}) for name in insights.plain_figures())
            yield from (("explanations", themed | {"metric": [metric]}) for metric in metrics(catalog[key].now()[0]))


def _trials(catalog: Catalog, key: str, mask: Mask) -> Iterator[Answer]:
    """Each one's details, and the logs of the latest failures and the best trials."""
    results, _ = catalog[key].now()
    failed = [trial.spec.number for trial in results.trials if trial.status.phase == "Failed"]
    wanted = [*failed[-MOST_LOGS // 2 :], *(best.trial for best in results.ranked)]
    logged = {*[*dict.fromkeys([*wanted, *(trial.spec.number for trial in results.trials)])][:MOST_LOGS]}
    for trial in results.trials:
        query, details = {"study": [key], "trial": [str(trial.spec.number)]}, content.details(trial)
        yield "trial", query, as_json(mask.over(details))
        if trial.spec.number in logged:
            try:
                log = content.log(catalog[key].source, trial, LOG_BYTES)
            except StudyError as error:
                log = {"text": str(error)}
            yield "log", query, as_json(mask.over(log))
