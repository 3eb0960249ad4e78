"""A study for notebooks and scripts: its trials as a data frame, its plots as figures, and its explanations."""

import copy
import importlib
from pathlib import Path
from typing import Any

from halvard.api.study import Best, Study
from halvard.insight import energy, frame, plots
from halvard.studies import Source, open_study
from halvard_tasks import extras


def load(study: str | Path, namespace: str | None = None, context: str | None = None) -> "Analysis":
    """A study's folder, or its name on the cluster that your kubeconfig reaches."""
    return Analysis(open_study(study, namespace, context))


class Analysis:
    """It shows the study as it stood when it was loaded, so that all its views agree, until `refresh`."""

    def __init__(self, source: Source) -> None:
        self._source, self.results = source, source.results()
        self._explanations: dict[str, dict[str, Any]] = {}

    def __repr__(self) -> str:
        return f"<Study {self.study.metadata.name}: {self.study.status.phase}, {len(self.results.trials):,} trials>"

    def refresh(self) -> "Analysis":
        results = self._source.results()
        if results is not self.results:
            self.results, self._explanations = results, {}
        return self

    @property
    def study(self) -> Study:
        return self.results.study

    @property
    def best(self) -> Best | None:
        """The best trial that was trained to the end, within the constraints."""
        return next(iter(self.results.ranked), None)

    @property
    def front(self) -> list[Best]:
        """With several objectives, all the trials that no other beats on every one."""
        return [*self.results.front]

    def frame(self) -> Any:
        """A `pandas.DataFrame` with the columns of `halvard trials -o csv`, then where and when each trial ran."""
        pandas, trials = _from_extra("pandas"), self.results.trials
        columns, rows = frame.table(self.results.spec, trials, {found.trial for found in self.results.front})
        statuses = [trial.status for trial in trials]
        # The gaps in these would make objects of them, which cannot select rows.
        kinds = {name: "boolean" for name in ("feasible", "front") if name in columns} | {"score": "float64"}
        table = pandas.DataFrame(rows, columns=columns).astype(kinds)
        return table.assign(
            joules=[status.joules if status.energy_source else float("nan") for status in statuses],
            worker=[status.worker for status in statuses],
            startTime=pandas.to_datetime([status.start_time for status in statuses], utc=True),
            completionTime=pandas.to_datetime([status.completion_time for status in statuses], utc=True),
        )

    def figure(self, name: str, *, theme: str = "light", **options: Any) -> Any:
        """A `plotly.graph_objects.Figure`. It raises `halvard.NothingToDraw` if there is nothing to show yet."""
        if name not in plots.FIGURES:
            raise ValueError(f"there is no figure {name!r}; give one of {', '.join(plots.FIGURES)}")
        draw = _from_extra("plotly.graph_objects").Figure
        explanation = self.explain(options.pop("metric", None)) if name in plots.EXPLAINED else None
        return draw(_untemplated(plots.FIGURES[name](self.results, explanation, theme, **options)))

    def compare(self, *others: "Analysis", theme: str = "light", over: str = "compute") -> Any:
        """A figure of each study's best value so far, `over` compute or time."""
        draw = _from_extra("plotly.graph_objects").Figure
        return draw(_untemplated(plots.compare([each.results for each in (self, *others)], theme, over=over)))

    def explain(self, metric: str | None = None) -> dict[str, Any]:
        """Importances, the ablation path, partial dependence, a formula and advice. `metric` is the first objective
        unless given."""
        from halvard.insight.explanations import explain  # slow to import

        metric = metric or self.results.spec.objectives[0].metric
        if metric not in self._explanations:
            self._explanations[metric] = explain(self.results, metric)
        return copy.deepcopy(self._explanations[metric])

    def energy(self) -> dict[str, Any]:
        """The energy and CO2 that the study took, and what pruning saved."""
        return energy.summary(self.results)


def _untemplated(figure: dict[str, Any]) -> dict[str, Any]:
    """Plotly's default template would draw over the theme."""
    return figure | {"layout": figure["layout"] | {"template": "none"}}


def _from_extra(module: str) -> Any:
    extras.require("insight", ImportError, module.partition(".")[0])
    return importlib.import_module(module)
