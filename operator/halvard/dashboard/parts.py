"""The parts of the page by name, as JSON text. The server answers with them, and a report holds them all."""

import json
from collections.abc import Callable, Collection
from typing import Any

from halvard.api.trial import Trial
from halvard.dashboard import content, insights
from halvard.dashboard.catalog import Catalog
from halvard.insight.results import Results
from halvard.studies import StudyError

Query = dict[str, list[str]]

KINDS = ("trade-offs", "fronts")


def as_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def part(catalog: Catalog, name: str, query: Query) -> bytes:
    """Raises StudyError, also for a request that makes no sense."""

    def given(field: str, allowed: Collection[str] | None = None) -> str:
        value = next(iter(query.get(field) or allowed or [""]))
        if allowed is not None and value not in allowed:
            raise StudyError(f"{field} must be one of {', '.join(allowed)}.")
        return value

    def kept(work: Callable[..., Any], *arguments: str) -> bytes:
        results, memo = catalog[given("study")].now()
        return bytes(memo.get((name, *arguments), lambda: as_json(work(results, *arguments))))

    theme = given("theme", insights.THEMES)
    match name:
        case "keys":
            return as_json(catalog.names)
        case "studies":
            return as_json([_listed(catalog, key) for key in catalog.look_again()])
        case "comparison":
            return as_json(insights.comparison([catalog[key].now()[0] for key in query.get("study", [])], theme))
        case "state":
            return as_json(content.state(catalog[given("study")].source.study()))
        case "trial":
            return as_json(content.details(_trial(catalog, given("study"), given("trial"))))
        case "log":
            trial = _trial(catalog, given("study"), given("trial"))
            return as_json(content.log(catalog[given("study")].source, trial))
        case "trials":
            return kept(content.table)
        case "space":
            return kept(content.space)
        case "energy":
            return kept(insights.energy)
        case "preferences":
            return kept(insights.preferences, given("kind", KINDS))
        case "figure":
            return kept(insights.figure, given("name", insights.plain_figures()), theme)
        case "explanations":
            results, memo = catalog[given("study")].now()
            metric = given("metric", metrics(results))
            found = memo.get(("explanation", metric), lambda: insights.explanation(results, metric))
            return bytes(memo.get((name, metric, theme), lambda: as_json(insights.explained(results, found, theme))))
    raise StudyError(f"The page has no part {name}.")


def metrics(results: Results) -> list[str]:
    return [goal.metric for goal in results.spec.objectives]


def _listed(catalog: Catalog, key: str) -> content.Json:
    try:
        return {"key": key} | content.state(catalog[key].source.study())
    except StudyError as error:  # one damaged study does not hide the others
        return {"key": key, "problem": str(error)}


def _trial(catalog: Catalog, key: str, number: str) -> Trial:
    if number.isdecimal() and len(number) < 10 and (trial := catalog[key].source.trial(int(number))):
        return trial
    raise StudyError(f"{key} has no trial {number}.")
