"""Runs a study inside somebody else's program, which may have an event loop, threads and signal handlers of its own."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

from halvard.api.cause import Cause
from halvard.api.study import Study, StudyStatus
from halvard.api.trial import Trial
from halvard.local.archive import FolderArchive
from halvard.local.claim import claim
from halvard.local.fitting import launcher_for
from halvard.local.folder import StudyFolder
from halvard.local.runner import run_study


class _Unwatched:
    def trial_changed(self, trial: Trial) -> None: ...

    def status_changed(self, status: StudyStatus) -> None: ...

    def announced(self, cause: Cause, *, warning: bool) -> None: ...


class _Borrowed:
    """The search changes settings of the whole process. The last study to end puts them back."""

    def __init__(self) -> None:
        self._lock, self._studies, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def settings(self) -> Iterator[None]:
        with self._lock:
            if not self._studies:
                self._undo.callback(sys.setswitchinterval, sys.getswitchinterval())
                self._undo.enter_context(threadpool_limits(1))
            self._studies += 1
        try:
            yield
        finally:
            with self._lock:
                self._studies -= 1
                if not self._studies:
                    self._undo.close()


_BORROWED = _Borrowed()


def run(manifest: Study, folder: StudyFolder, meanwhile: Callable[[], object]) -> StudyStatus:
    """Whatever interrupts the caller, such as Ctrl-C, ends the workers before it is passed on."""
    stop = threading.Event()
    with _BORROWED.settings(), claim(folder, manifest) as study, ThreadPoolExecutor(1, "halvard") as thread:
        archive = FolderArchive(folder.study_file, folder)
        try:
            running = thread.submit(
                asyncio.run, run_study(study, folder, launcher_for(study, folder), archive, _Unwatched(), stop)
            )
            meanwhile()
            while not wait([running], timeout=0.2).done:  # a notebook may interrupt without a signal
                pass
            return running.result()[0]
        finally:
            stop.set()
