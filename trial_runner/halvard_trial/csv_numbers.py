"""Numbers as spreadsheets write them: 0,5 and 1 024 and 97.5%. What could mean two things is never guessed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

_BLANK = re.compile(r"|[-–—?]+|[-+]?(nan|inf|infinity)|<?n/?a>?|null|none|#[\w/]+[!?]?", re.I)  # noqa: RUF001
_TO_ASCII = {0x2212: "-"} | {
    0xFEE0 + ord(sign): sign for sign in "0123456789+-.,"
}  # a true minus, and full-width forms
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_BY_MARK = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{other}\s'’]\d{{3}})+)"  # noqa: RUF001
        rf"(?:[{mark}](?P<fraction>\d*))?(?:e(?P<exponent>[-+]?\d{{1,4}}))?",
        re.I,
    )
    for mark, other in (".,", ",.")
}


class AmbiguousNumberError(ValueError):
    pass


def is_blank(cell: str) -> bool:
    """Whether it is one of the ways to say that there is no finite value."""
    return _BLANK.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one mark that these cells show beyond doubt, if there is one."""
    marks = set()
    for cell in cells:
        if len(fitting := [mark for mark in _BY_MARK if _read(cell, mark) is not None]) == 1:
            marks.update(fitting)
    return marks.pop() if len(marks) == 1 else None


def number(cell: str, mark: str | None) -> float | None:
    """None if it is no finite number. `mark` decides for such as 1,024, which is otherwise refused."""
    if not _EITHER.fullmatch(_bare(cell)):
        return next((value for each in _BY_MARK if (value := _read(cell, each)) is not None), None)
    if mark is None:
        whole = re.sub("[.,]", "", cell)
        raise AmbiguousNumberError(f"{cell} may be a fraction or {whole}; write {whole}, or add a decimal place")
    return _read(cell, mark)


def _bare(cell: str) -> str:
    return cell.removeprefix("'").removesuffix("%").strip().translate(_TO_ASCII)


def _read(cell: str, mark: str) -> float | None:
    parts = _BY_MARK[mark].fullmatch(_bare(cell))
    if not (parts and (parts["whole"] or parts["fraction"])):
        return None
    whole = re.sub(r"\D", "", parts["whole"])
    exponent = int(parts["exponent"] or 0) - 2 * cell.endswith("%")  # dividing by 100 would round a second time
    value = float(f"{parts['sign']}{whole}.{parts['fraction'] or 0}e{exponent}")
    return value if math.isfinite(value) else None
