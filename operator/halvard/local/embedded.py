"""Runs a study inside somebody else's program, which may have an event loop, threads and signal handlers of its own."""

import asyncio
import atexit
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from halvard.api.cause import Cause
from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus
from halvard.api.trial import Trial
from halvard.local.archive import FolderArchive
from halvard.local.claim import claim
from halvard.local.environment import worker_environment
from halvard.local.folder import StudyFolder
from halvard.local.runner import run_study
from halvard.local.spares import Spares, ThriftyLauncher


class _Unwatched:
    def trial_changed(self, trial: Trial) -> None: ...

    def status_changed(self, status: StudyStatus) -> None: ...

    def spec_changed(self, spec: StudySpec) -> None: ...

    def announced(self, cause: Cause, *, warning: bool) -> None: ...


class _Host:
    """One thread for all of a process's studies, since the workers that they hand on belong to its event loop."""

    def __init__(self) -> None:
        self.process, self._loop, self._spares = os.getpid(), asyncio.new_event_loop(), Spares()
        self._lock, self._studies, self._undo = threading.Lock(), 0, ExitStack()
        self._home = Path(tempfile.mkdtemp(prefix="halvard-workers-"))  # empty, so nothing shadows a library
        threading.Thread(target=self._loop.run_forever, name="halvard", daemon=True).start()
        atexit.register(self._close)

    def run(self, study: Study, folder: StudyFolder, meanwhile: Callable[[], object]) -> StudyStatus:
        self._home.mkdir(0o700, exist_ok=True)  # a notebook may outlast its temporary files
        environment, halt = worker_environment(study.spec, os.environ), threading.Event()
        launcher = ThriftyLauncher(study.spec, folder, self._home, environment, self._spares)
        work = run_study(study, folder, launcher, FolderArchive(folder.study_file, folder), _Unwatched(), halt)
        with self._borrowed_settings():
            running = asyncio.run_coroutine_threadsafe(work, self._loop)
            try:
                meanwhile()
                while not wait([running], timeout=0.2).done:  # a notebook may interrupt without a signal
                    pass
                return running.result()[0]
            except BaseException:
                halt.set()
                wait([running])
                self._dismiss_spares()
                raise

    @contextmanager
    def _borrowed_settings(self) -> Iterator[None]:
        """The search changes settings of the whole process. The last study to end puts them back."""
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

    def _dismiss_spares(self) -> None:
        asyncio.run_coroutine_threadsafe(self._spares.close(), self._loop).result()

    def _close(self) -> None:
        if self.process == os.getpid():
            self._dismiss_spares()
            shutil.rmtree(self._home, ignore_errors=True)


_hosts: dict[int, _Host] = {}  # by process, as a fork has none of its parent's threads
_hosting = threading.Lock()


def run(manifest: Study, folder: StudyFolder, meanwhile: Callable[[], object]) -> StudyStatus:
    """Whatever interrupts the caller, such as Ctrl-C, ends the workers before it is passed on."""
    with _hosting:
        host = _hosts[os.getpid()] = _hosts.get(os.getpid()) or _Host()
    with claim(folder, manifest) as study:
        return host.run(study, folder, meanwhile)
