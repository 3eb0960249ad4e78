"""What a worker knows, written as Prometheus text exposition and read back."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from halvard_trial.protocol import Assignment, Point, Result, Update

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SAMPLE = re.compile(r"^(\w+)\{(.*)\} (\S+)$", re.M)
_LABEL = re.compile(r'(\w+)="([^"\\]*(?:\\.[^"\\]*)*)"')

_Samples = Iterable[tuple[dict[str, str], float]]


def encode(update: Update) -> bytes:
    """Labels that are not text hold JSON, which keeps 3, 3.0 and None apart."""
    runs = [] if update.run is None else [({"run": update.run}, 1)]
    points = [
        ({"sequence": str(point.sequence), "step": json.dumps(point.step)}, point.settled) for point in update.points
    ]
    values = [
        ({"sequence": str(point.sequence), "metric": name}, value)
        for point in update.points
        for name, value in point.metrics.items()
    ]
    results = [] if update.result is None else [(_labels(update.result), update.result.seconds)]
    return _Page(
        [
            _gauge("halvard_run_info", "The current or last run.", runs),
            _gauge("halvard_point_settled", "1 if the point's step is over, 0 for a glimpse.", points),
            _gauge("halvard_point_metric", "A metric of a point.", values),
            _gauge("halvard_result_seconds", "How the run ended, and how long it took.", results),
        ]
    ).render()


def decode(text: str) -> Update:
    """Reads only what `encode` writes. The general parser is several times slower, on the operator's event loop."""
    run, result = None, None
    points: dict[str, Point] = {}
    for name, written, value in _SAMPLE.findall(text):
        labels = {key: _unescape(label) for key, label in _LABEL.findall(written)}
        if name == "halvard_point_metric":
            points[labels["sequence"]].metrics[labels["metric"]] = float(value)
        elif name == "halvard_point_settled":
            sequence = labels["sequence"]
            points[sequence] = Point(int(sequence), json.loads(labels["step"]), {}, bool(float(value)))
        elif name == "halvard_run_info":
            run = labels["run"]
        elif name == "halvard_result_seconds":
            result = _result(labels, float(value))
    return Update(run, list(points.values()), result)


def encode_latest(assignment: Assignment | None, step: float | None, metrics: Mapping[str, float]) -> bytes:
    """The page for a Prometheus server."""
    trial = {"study": assignment.study, "trial": str(assignment.number)} if assignment else {}
    values = [({**trial, "metric": name}, value) for name, value in metrics.items()]
    return _Page(
        [
            _gauge("halvard_trial_metric", "The latest value of a trial's metric.", values),
            _gauge("halvard_trial_step", "The latest step of a trial.", [] if step is None else [(trial, step)]),
        ]
    ).render()


def _unescape(label: str) -> str:
    """The format's three escapes are all JSON's too."""
    return str(json.loads(f'"{label}"', strict=False)) if "\\" in label else label


def _labels(result: Result) -> dict[str, str]:
    return {
        "outcome": result.outcome,
        "reason": result.reason,
        "message": result.message,
        "output": result.output,
        "used": json.dumps(result.used),
        "prints_per_step": json.dumps(result.prints_per_step),
        "findings": result.findings,
        "joules": json.dumps(result.joules),
        "energy_source": result.energy_source,
        "outgrew_disk": json.dumps(result.outgrew_disk),
    }


def _result(labels: Mapping[str, Any], seconds: float) -> Result:
    return Result(
        outcome=labels["outcome"],
        reason=labels["reason"],
        message=labels["message"],
        output=labels["output"],
        seconds=seconds,
        used=json.loads(labels["used"]),
        prints_per_step=json.loads(labels["prints_per_step"]),
        findings=labels.get("findings", ""),  # a worker may be older than the operator
        joules=json.loads(labels.get("joules", "0")),
        energy_source=labels.get("energy_source", ""),
        outgrew_disk=json.loads(labels.get("outgrew_disk", "false")),
    )


def _gauge(name: str, description: str, samples: _Samples) -> Metric:
    gauge = GaugeMetricFamily(name, description)
    for labels, value in samples:
        # An exception that quotes a file name can hold lone surrogates, which UTF-8 cannot carry.
        gauge.add_sample(name, {key: text.encode(errors="replace").decode() for key, text in labels.items()}, value)
    return gauge


@dataclass
class _Page:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families

    def render(self) -> bytes:
        return generate_latest(self)
