"""The folders of other studies, for a warm start."""

from collections.abc import AsyncIterator
from pathlib import Path

from halvard.api.cause import Cause
from halvard.api.knowledge import WarmStart
from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.control.ports import NoSourceError
from halvard.local.folder import DEFAULT_PARENT, LocalError, StudyFolder
from halvard.local.reader import FolderReader


class FolderArchive:
    """Nothing here would finish a source, so one that was interrupted is taken as it stands."""

    def __init__(self, manifest: Path, own: StudyFolder) -> None:
        self._beside_manifest, self._own = manifest.parent, own.path

    async def study(self, source: WarmStart, *, ended: bool) -> Study:
        path = self._path(source)
        if path.resolve() == self._own.resolve():
            raise _missing(f"{path} is this study's own folder. Choose another with --dir")
        if not StudyFolder(path).holds_study():
            raise _missing(f"{path} holds no study. Run that study first, mend the name")
        try:
            return FolderReader(path).study()
        except (LocalError, OSError) as error:
            raise _unreadable(error) from error

    async def trials(self, source: WarmStart, study: Study) -> AsyncIterator[Trial]:
        try:
            for trial in StudyFolder(self._path(source)).each_trial():
                yield trial
        except (LocalError, OSError) as error:
            raise _unreadable(error) from error

    def _path(self, source: WarmStart) -> Path:
        return DEFAULT_PARENT / source.study if source.study else self._beside_manifest / (source.folder or "")


def _missing(trouble: str) -> NoSourceError:
    return NoSourceError(Cause("SourceMissing", f"{trouble}, or remove it from spec.warmStart."))


def _unreadable(error: Exception) -> NoSourceError:
    return _missing(f"{str(error).rstrip('.')}. Mend that")
