"""Reads and edits a study's folder, whether or not something is running it."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from halvard.api import results
from halvard.api.revisions import Revision
from halvard.api.study import Condition, Study, TrialCounts
from halvard.api.trial import Trial
from halvard.local.claim import steer
from halvard.local.folder import StudyFolder
from halvard.local.records import Records, at_rest

FOLLOW_SECONDS = 0.2


class FolderReader:
    """A runner that was killed left its study and trials marked as running. This shows them as they really are."""

    def __init__(self, path: Path) -> None:
        self._folder = StudyFolder(path)
        self._records = Records(self._folder.records)
        self._interrupted: tuple[Study, list[Trial], Study] | None = None  # as stored, its trials, and as shown

    def study(self) -> Study:
        running = self._folder.is_running()
        study = self._folder.study()
        up_to_date = study.status.observed_generation == self._folder.as_last_run().metadata.generation
        if not running and (study.status.phase in ("Pending", "Running") or not up_to_date):
            trials, last = self.trials(), self._interrupted
            if not (last and last[0] == study and last[1] is trials):
                marked = study.model_copy(deep=True)
                self._mark_interrupted(marked, trials)
                self._interrupted = last = study, trials, marked
            return last[2].model_copy(deep=True)
        return study

    def trials(self) -> list[Trial]:
        return self._records.trials(running=self._folder.is_running())

    def trial(self, number: int) -> Trial | None:
        running = self._folder.is_running()
        trial = self._folder.trial(number)
        return trial if running or trial is None else at_rest(trial)

    def edit(self, patch: object, admit: Callable[[dict[str, Any]], Study]) -> Study:
        return steer(self._folder, admit)

    def log(self, trial: Trial, *, follow: bool) -> Iterator[bytes] | None:
        path = self._folder.trial_directory(trial.spec.number) / "output.log"
        while follow and not path.exists() and self._is_under_way(trial.spec.number):
            time.sleep(FOLLOW_SECONDS)
        return self._lines(path, trial.spec.number, follow) if path.exists() else None

    def _lines(self, path: Path, number: int, follow: bool) -> Iterator[bytes]:
        with path.open("rb") as file:
            unfinished = b""
            while True:
                more_to_come = follow and self._is_under_way(number)
                for piece in file:
                    unfinished += piece
                    if piece.endswith(b"\n"):
                        yield unfinished
                        unfinished = b""
                if not more_to_come:
                    break
                time.sleep(FOLLOW_SECONDS)
        if unfinished:
            yield unfinished

    def _is_under_way(self, number: int) -> bool:
        trial = self._folder.trial(number)
        return self._folder.is_running() and trial is not None and trial.status.phase in ("Pending", "Running")

    def _mark_interrupted(self, study: Study, trials: list[Trial]) -> None:
        # The stored status can be a second behind the trials, so its totals are worked out again.
        status = study.status
        status.phase = "Suspended"
        revision = Revision.of(study.spec, trials)
        status.revision = revision.number
        status.trials = TrialCounts(**Counter(trial.status.phase.lower() for trial in filter(revision.holds, trials)))
        ranked = results.ranked(study.spec, trials)
        status.front = results.thinned(results.front(study.spec, ranked)) or None
        if not (ranked and status.best and status.best.trial == ranked[0].trial):  # only the stored one has a schedule
            status.best = next(iter(ranked), None)
        last_write = datetime.fromtimestamp(self._folder.study_file.stat().st_mtime, UTC)
        status.conditions = [
            Condition(
                type="Suspended",
                status="True",
                reason="Interrupted",
                message="No process is working on this study. `halvard run` carries on with it.",
                last_transition_time=last_write.strftime("%Y-%m-%dT%H:%M:%SZ"),
            )
        ]
