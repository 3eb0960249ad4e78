"""The folders that Katib mounts in a trial's container, for metrics and for checkpoints."""

import re
from pathlib import PurePosixPath

from halvard.api.template import CONTAINER
from halvard.katib.experiment import Data
from halvard.katib.notes import refusal
from halvard.katib.template import EXPANDED, rewritten

_OWN = "$(trial.directory)"
_VOLUME = "katib-metrics"


def _move(trial: Data, old: str, new: str, keys: tuple[str, ...] = EXPANDED) -> bool:
    """Whether the program is told this path at all."""
    path = re.compile(rf"(?<![\w./)}}-]){re.escape(old.rstrip('/'))}(?![\w.-])")
    told = {key: trial[key] for key in keys if key in trial}
    moved = rewritten(told, lambda text: path.sub(new, text)) if old.strip("/") else told
    trial |= moved
    return bool(moved != told)


def place_checkpoints(trial: Data, metrics: Data, folder: str) -> None:
    if "command" not in trial:
        raise refusal(
            "spec.trialTemplate",
            "pbt needs a Job of one container, with a command, and placeholders only in its command, args and env; "
            "make it so, or use hyperband",
        )
    if not _move(trial, folder, _OWN):
        raise refusal(
            "spec.algorithm.algorithmSettings.suggestion_trial_dir",
            f"each trial gets a folder of its own in place of {folder}, which the command does not mention; "
            "pass it to the program as an argument or a variable",
        )
    _move(metrics, folder, _OWN, ("file", "tensorboard"))


def place_metrics(trial: Data, metrics: Data) -> None:
    """A file that the command names moves to the trial's own folder, so that trials on one machine do not share it.
    Otherwise the program gets the empty volume that it had under Katib."""
    path = PurePosixPath(metrics.get("file") or metrics.get("tensorboard") or "")
    folder = path.parent if "file" in metrics else path
    if "command" not in trial or not folder.is_absolute():
        return
    pod = (trial.get("podTemplate") or {}).get("spec", {})
    container = pod.get("containers", [{"name": CONTAINER}])[0]
    mounts = container.get("volumeMounts", [])
    if any(folder.is_relative_to(str(mount.get("mountPath"))) for mount in mounts):
        return
    if "file" in metrics and re.fullmatch(r"[\w.-]+", path.name) and _move(trial, str(path), f"{_OWN}/{path.name}"):
        metrics["file"] = f"{_OWN}/{path.name}"
        if not _move(trial.copy(), str(folder), ""):
            return
    if folder.name and isinstance(volumes := pod.get("volumes", []), list):
        container["volumeMounts"] = [*mounts, {"name": _VOLUME, "mountPath": str(folder)}]
        pod |= {"containers": [container], "volumes": [*volumes, {"name": _VOLUME, "emptyDir": {}}]}
        trial["podTemplate"] = (trial.get("podTemplate") or {}) | {"spec": pod}
