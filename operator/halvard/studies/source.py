"""One study, to be read again and again from any thread, and edited."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.api.validation import InvalidStudyError
from halvard.insight.results import Results
from halvard.local.files import explained
from halvard.studies.patches import Patch, patched


class StudyError(Exception):
    """The study cannot be found, read or edited. The text says why."""


class Reader(Protocol):
    def study(self) -> Study: ...

    def trials(self) -> list[Trial]:
        """The same list for as long as none has changed."""

    def trial(self, number: int) -> Trial | None: ...

    def log(self, trial: Trial, *, follow: bool) -> Iterator[bytes] | None: ...

    def edit(self, patch: Patch, admit: Callable[[dict[str, Any]], Study]) -> Study:
        """`admit` takes the resource as it is stored, and gives it patched or raises."""


class Source:
    """Its callers share the Trials and the Results that it gives, and must not change them."""

    def __init__(self, reader: Reader, trouble: type[Exception]) -> None:
        self._reader, self._trouble = reader, trouble
        self._results: Results | None = None
        self._lock = threading.Lock()

    def study(self) -> Study:
        with explaining(self._trouble):
            return self._reader.study()

    def trials(self) -> list[Trial]:
        """By number."""
        with explaining(self._trouble):
            return [*self._reader.trials()]

    def results(self) -> Results:
        """The same object for as long as nothing has changed."""
        with self._lock, explaining(self._trouble):
            last, study, trials = self._results, self._reader.study(), self._reader.trials()
            if last is None or last.trials is not trials or last.study != study:
                self._results = last = Results(study, trials)
            return last

    def trial(self, number: int) -> Trial | None:
        with explaining(self._trouble):
            return self._reader.trial(number)

    def log(self, trial: Trial, *, follow: bool = False) -> Iterator[bytes] | None:
        """The lines of its output, or None if they are not to be had."""
        with explaining(self._trouble):
            lines = self._reader.log(trial, follow=follow)
        return None if lines is None else self._explained(lines)

    def edit(self, patch: Patch) -> Study:
        """Applies a JSON Patch, wholly or not at all, and gives the study as it then is."""
        with explaining(self._trouble):
            return self._reader.edit(patch, lambda body: patched(body, patch))

    def _explained(self, lines: Iterator[bytes]) -> Iterator[bytes]:
        with explaining(self._trouble):
            yield from lines


@contextmanager
def explaining(*troubles: type[Exception]) -> Iterator[None]:
    expected: tuple[type[Exception], ...] = (InvalidStudyError, OSError, *troubles)
    try:
        yield
    except expected as error:
        raise StudyError(explained(error)) from error
