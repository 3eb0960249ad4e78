"""Chooses the runs that a warm start begins from, and accounts for the rest."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from halvard.api import results
from halvard.api.base import Params, is_among
from halvard.api.spec import StudySpec
from halvard.api.study import Best
from halvard.cli import text
from halvard.cli.runs.cells import Cells
from halvard.cli.runs.columns import Note
from halvard.control.past import HELD_AT_ONCE
from halvard.search.past import winners
from halvard.search.space import Space, fingerprint
from halvard_trial.csv_file import Row, TableError


def best_settings(spec: StudySpec, cells: Cells, note: Note) -> list[Params]:
    """Best first, as this study's space holds them."""
    runs = _Runs(spec, cells)
    read = list(map(runs.read, cells.rows))
    left_out = Counter(run for run in read if isinstance(run, str))
    by_setting: dict[Hashable, Best] = {}
    for run in sorted((run for run in read if isinstance(run, Best)), key=lambda run: results.losses(spec, run)):
        if by_setting.setdefault(fingerprint(run.params), run) is not run:
            left_out["with the setting of a better run"] += 1
    for (name, fate), values in runs.unfit.items():
        note(f"{name}: {len(values)} of the values, such as {values[0]:.80}, cannot be taken by the study, and {fate}.")
    reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.most_common())
    if not by_setting:
        raise TableError(f"has no run to start from: {reasons or 'there are no rows under the header'}")
    usable, best = list(by_setting.values()), list[Best]()
    for start in range(0, len(usable), HELD_AT_ONCE):
        best = winners(spec, best + usable[start : start + HELD_AT_ONCE])
    if reasons:
        note(f"Left out: {reasons}.")
    note(f"Took the best {len(best)} of {len(read)} runs. The first is {text.pairs(best[0].params)}.")
    return [run.params for run in best]


class _Runs:
    def __init__(self, spec: StudySpec, cells: Cells) -> None:
        self._spec, self._cells, self._space = spec, cells, Space(spec.parameters, spec.forbidden or [])
        self._parameters = [parameter for parameter in spec.parameters if parameter.name in cells.columns.params]
        self._limits = [limit for limit in spec.constraints or [] if limit.metric in cells.columns.metrics]
        self.unfit: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for parameter in self._parameters:
            cells.check_percentages(cells.columns.params[parameter.name], parameter.landmarks)
        for name, at in cells.columns.metrics.items():
            cells.check_percentages(at, [b for c in self._limits if c.metric == name for b in (c.min, c.max)])

    def read(self, row: Row) -> Best | str:
        """The run, or why it is left out."""
        if shortfall := self._cells.shortfall(row):
            return shortfall
        metrics = {}
        for name in self._cells.columns.metrics:
            if (value := self._cells.metric(row, name)) is None:
                return f"with no finite {name}"
            metrics[name] = value
        if broken := [limit.metric for limit in self._limits if not limit.is_met(metrics)]:
            return f"beyond the constraint on {broken[0]}"
        if not (params := self._setting(row)):
            return "with no value that a parameter can take"
        return Best(trial=row.line, params=params, metrics=metrics) if self._space.allows(params) else "forbidden"

    def _setting(self, row: Row) -> Params:
        given = {p.name: value for p in self._parameters if (value := self._cells.value(row, p)) is not None}
        for parameter in self._parameters:  # trackers record every flag, in use or not
            if any(p in given and not is_among(given[p], values) for p, values in (parameter.when or {}).items()):
                given.pop(parameter.name, None)
        fitted = self._space.fit(given)
        for name, value in given.items():
            if fitted.get(name) != value:
                self.unfit[name, "move to the nearest" if name in fitted else "are dropped"].append(text.short(value))
        return fitted
