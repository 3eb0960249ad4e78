"""Reads each cell as the kind of value that the study has there."""

import re
from collections.abc import Iterable

from halvard.api.base import Value
from halvard.api.parameters import Parameter
from halvard.cli.exports import as_cell
from halvard.cli.runs.columns import Columns
from halvard_trial import csv_numbers
from halvard_trial.csv_file import Row, Table, TableError, loose

# Ray Tune calls a run that ended well terminated.
FINISHED = {"", "complete", "completed", "done", "finished", "ok", "succeeded", "success", "successful", "terminated"}
TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "falsch", "faux", "falso"), False),
}


class Cells:
    def __init__(self, table: Table, columns: Columns) -> None:
        self.rows, self.columns, self._header = table.rows, columns, table.columns
        used = [*columns.params.values(), *columns.metrics.values()]
        texts = {at: {row.cells[at] for row in table.rows} for at in used}
        # With semicolons, 1.024 may well be a thousand.
        usual = csv_numbers.decimal_mark(set[str]().union(*texts.values()))
        self._marks = {at: csv_numbers.decimal_mark(cells) or usual for at, cells in texts.items()}
        self._has_decimal_points = table.separator != ";"
        self._latest = max((self._revision(row) for row in self.rows if not self._unfinished(row)), default=0)

    def shortfall(self, row: Row) -> str | None:
        """Why the source itself would not count this run."""
        if state := self._unfinished(row):
            return f"in state {state:.40}"
        if self._revision(row) < self._latest:
            return f"from before revision {self._latest:g} (results of different revisions do not compare)"
        amounts = (word for at in self.columns.violations for word in re.split(r"[\[\]()]|, ", row.cells[at]))
        if any(word == "inf" or (csv_numbers.number(word, ".") or 0) > 0 for word in amounts):
            return "beyond Optuna's constraints"
        return None

    def metric(self, row: Row, name: str) -> float | None:
        at = self.columns.metrics[name]
        if (value := self._number(row, at)) is not None:
            return -value if name in self.columns.reversed else value
        if csv_numbers.is_blank(row.cells[at]):
            return None
        raise self._refusal(row, at, f"{row.cells[at]!r:.80} is not a number; correct it, or empty the cell")

    def value(self, row: Row, parameter: Parameter) -> Value | None:
        """One of its choices or a number if it can be read as such, and otherwise the text."""
        at, choices = self.columns.params[parameter.name], parameter.values or []
        cell = row.cells[at]
        words = [choice for choice in choices if isinstance(choice, str)]
        if exact := [word for word in words if cell in (word.strip(), as_cell(word).strip())]:
            return exact[0]
        if (number := self._number(row, at)) is not None:
            same = [c for c in choices if not isinstance(c, bool) and csv_numbers.number(str(c), ".") == number]
            if same:  # a spreadsheet turns the label 007 into 7
                return min(same, key=lambda choice: isinstance(choice, str))
        if cell.lower() in TRUTHS and any(choice is TRUTHS[cell.lower()] for choice in choices):
            return TRUTHS[cell.lower()]
        if number is not None:
            return number
        if len(alike := [word for word in words if _alike(word, cell)]) == 1:
            return alike[0]
        return None if csv_numbers.is_blank(cell) else cell

    def check_percentages(self, at: int, bounds: Iterable[Value | None]) -> None:
        """97% is 0.97, which would be wrong beside a plain 95 in the column or the study."""
        if marked := next((row for row in self.rows if row.cells[at].endswith("%") and self._number(row, at)), None):
            plain = (self._number(row, at) for row in self.rows if not row.cells[at].endswith("%"))
            if large := [n for n in (*bounds, *plain) if isinstance(n, int | float) and abs(n) > 1]:
                cell = marked.cells[at]
                doubt = f"{cell} is {self._number(marked, at):g}, but the study or the column also has {large[0]:g}"
                raise self._refusal(marked, at, f"{doubt}; write the column without percent signs")

    def _unfinished(self, row: Row) -> str | None:
        """Its state, unless that is known to mean success."""
        cells = (row.cells[at] for at in self.columns.states)
        states = (loose(cell).removeprefix("trialstate_") or cell for cell in cells)
        return next((state for state in states if state not in FINISHED), None)

    def _revision(self, row: Row) -> float:
        at = self.columns.revision
        return 1 if at is None else csv_numbers.number(row.cells[at], ".") or 1

    def _number(self, row: Row, at: int) -> float | None:
        cell = row.cells[at]
        mark = self._marks[at] or ("." if self._has_decimal_points and "," not in cell else None)
        try:
            return csv_numbers.number(cell, mark)
        except csv_numbers.AmbiguousNumberError as error:
            raise self._refusal(row, at, str(error)) from error

    def _refusal(self, row: Row, at: int, problem: str) -> TableError:
        return TableError(f"line {row.line}, column {self._header[at]}: {problem}")


def _alike(choice: str, cell: str) -> bool:
    """Signs and digits tell such choices as C and C++ apart, so only case, accents and spacing are passed over."""
    signs = [re.findall(r"[!-,./:-@\[-^`{-~]", text) for text in (choice, cell)]
    return bool(loose(cell)) and loose(choice) == loose(cell) and signs[0] == signs[1]
