"""What counts as better, and where the metrics are read."""

from halvard.katib import patterns, space
from halvard.katib.experiment import Data, MetricsCollector, Objective
from halvard.katib.notes import Notes, refusal

_PATH = "spec.metricsCollectorSpec"
_SOURCES = {
    "StdOut": {"filter"},
    "File": {"filter", "fileSystemPath"},
    "TensorFlowEvent": {"fileSystemPath"},
    "PrometheusMetric": {"httpGet"},
}


def strategy(objective: Objective, metric: str) -> str:
    """`min`, `max` or `latest`. Unless told otherwise, Katib takes the best value ever reported."""
    given = (each.value for each in objective.metric_strategies if each.name == metric)
    return next(given, objective.type[:3])


def convert_objective(objective: Objective, notes: Notes) -> Data:
    metric, best = objective.objective_metric_name, objective.type[:3]
    chosen = strategy(objective, metric)
    if chosen not in (best, "latest"):
        raise refusal(
            "spec.objective.metricStrategies",
            f"{chosen} is neither the best {metric} nor the last; use {best} or latest, "
            "and have the program print any other summary as a metric of its own",
        )
    others = dict.fromkeys([*objective.additional_metric_names, *(each.name for each in objective.metric_strategies)])
    if differing := [n for n in others if n != metric and (chosen == best or strategy(objective, n) != "latest")]:
        when = f"the best {metric}" if chosen == best else "the end"
        theirs = ", ".join(f"the {strategy(objective, name)} of {name}" for name in differing)
        notes.add("spec.objective", f"other metrics are recorded as they stood at {when}; Katib kept {theirs}")
    return {
        "metric": metric,
        "direction": objective.type,
        "goal": objective.goal,
        "aggregate": "best" if chosen == best else "last",
    }


def convert_collector(collector: MetricsCollector, notes: Notes) -> Data:
    kind, source = collector.collector.kind, collector.source
    if kind == "Custom":
        raise refusal(
            f"{_PATH}.collector.kind",
            "a Custom sidecar reports to Katib's database; use kind File with the same path and a filter, "
            "or StdOut, and Halvard reads the metrics itself",
        )
    if kind not in _SOURCES:
        raise refusal(
            f"{_PATH}.collector.kind",
            f"under {kind} the program reports to Katib's database; "
            "replace report_metrics with a print of name=value, and use kind StdOut",
        )
    unused = [f"source.{name}" for name, value in source.dump().items() if name not in _SOURCES[kind] and _says(value)]
    for name in unused + ["collector.customCollector"] * bool(collector.collector.custom_collector):
        notes.add(f"{_PATH}.{name}", f"is not for a {kind} collector, and is left out")
    path = source.file_system_path.path
    if kind == "TensorFlowEvent":
        notes.add(f"{_PATH}.collector", "the objective must name its tag, where Katib took any tag that began with it")
        return {"tensorboard": path or "/var/log/katib/tfevent/"}
    if kind == "PrometheusMetric":
        port = space.whole(str(source.http_get.port), f"{_PATH}.source.httpGet.port")
        return {"endpoint": {"port": port or 8080, "path": source.http_get.path or "/metrics"}}
    result: Data = {"file": path or "/var/log/katib/metrics.log"} if kind == "File" else {}
    filters, field = source.filter.metrics_format, f"{_PATH}.source.filter.metricsFormat"
    if filters and kind == "File" and source.file_system_path.format == "JSON":
        raise refusal(field, "cannot go with format JSON; remove it")
    if filters:
        result["patterns"] = [patterns.to_python(text, f"{field}[{index}]") for index, text in enumerate(filters)]
    return result


def _says(part: object) -> bool:
    return isinstance(part, dict) and any(part.values())
