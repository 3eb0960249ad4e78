"""Runs a study on this machine until it ends or a signal stops it."""

import asyncio
import shutil
import signal
import threading

from halvard.api.spec import StudySpec
from halvard.api.study import Study, StudyStatus
from halvard.control import past
from halvard.control.ports import Archive, NoSourceError
from halvard.local.attendant import Attendant
from halvard.local.files import explained
from halvard.local.folder import LocalError, StudyFolder
from halvard.local.handover import Handover
from halvard.local.inputs import check_data, check_script
from halvard.local.launcher import LocalLauncher
from halvard.local.store import FolderStore, Observer

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def check_sources(spec: StudySpec, archive: Archive) -> None:
    """The loop would wait for a warm start's source, and here nothing would bring it."""
    for index, source in enumerate(spec.warm_start or []):
        try:
            await past.settings(spec, source, archive, begun=False)
        except NoSourceError as error:
            raise LocalError(f"spec.warmStart[{index}]: {error}") from error


async def run_study(
    study: Study,
    folder: StudyFolder,
    launcher: LocalLauncher,
    archive: Archive,
    observer: Observer,
    halt: threading.Event | None = None,
) -> tuple[StudyStatus, signal.Signals | None]:
    """Gives the last status, and the signal that stopped the study, if one did.

    With `halt`, setting that stops it, and signals are left to the caller.
    """
    store = FolderStore(folder, study, observer)
    handover = Handover(launcher)
    attendant = Attendant(folder, store, handover, archive)
    stopped_by = None

    def stop(received: signal.Signals) -> None:
        nonlocal stopped_by
        stopped_by = stopped_by or received
        attendant.interrupt()

    def watch(event: threading.Event) -> None:
        if event.is_set():
            attendant.interrupt()
        else:
            asyncio.get_running_loop().call_later(0.1, watch, event)

    if halt:
        watch(halt)
    else:
        for each in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(each, stop, each)
    try:
        for check in (check_data, check_script):
            await asyncio.to_thread(check, study, folder, launcher.project)
        status = await attendant.run()
    except* OSError as errors:  # such as a full disk
        trouble = explained(errors.exceptions[0])
        raise LocalError(f"{trouble}\nOnce that is mended, run the same command to carry on.") from errors
    finally:
        await launcher.close()
        await handover.tidy()
        store.close()
    if status.phase == "Succeeded":  # no trial is left to start from one
        shutil.rmtree(folder.snapshots, ignore_errors=True)
    return status, stopped_by
