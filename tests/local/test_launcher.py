import sys
from pathlib import Path
from typing import Any

import pytest

from halvard.api.spec import StudySpec
from halvard.api.template import TrialTemplate
from halvard.control.ports import CannotRunError
from halvard.local.environment import worker_environment, working_directory
from halvard.local.folder import LocalError
from halvard.local.worker import LocalWorker
from halvard_trial import threads
from tests.cli.project import FUNCTION, manifest


def spec(**fields: Any) -> StudySpec:
    return StudySpec.model_validate(manifest(**fields)["spec"])


def test_our_python_comes_first_unless_an_environment_is_active() -> None:
    assert worker_environment(spec(), {"PATH": "/bin"})["PATH"] == f"{Path(sys.executable).parent}:/bin"
    assert worker_environment(spec(), {"PATH": "/bin", "VIRTUAL_ENV": "/env"})["PATH"] == "/bin"


def test_trials_share_the_cores_unless_told_otherwise() -> None:
    assert threads.divided({}, threads.cores() + 1)["MKL_NUM_THREADS"] == "1"
    assert threads.divided({"OMP_NUM_THREADS": "7"}, 1)["MKL_NUM_THREADS"] == "7"


def test_variables_expand_as_in_a_container() -> None:
    env = [
        {"name": "A", "value": "$$5"},
        {"name": "B", "value": "$(A) $(HOME)"},
        {"name": "C", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "c", "optional": True}}},
    ]
    environment = worker_environment(spec(trial=FUNCTION | {"env": env}), {"HOME": "/home/me"})
    assert environment["B"] == "$5 $(HOME)"
    assert "C" not in environment


def test_the_working_directory(tmp_path: Path) -> None:
    def resolved(declared: str | None) -> Path:
        return working_directory(TrialTemplate(command=["train"], working_dir=declared), tmp_path)

    (tmp_path / "src").mkdir()
    assert resolved(None) == resolved("/only/in/the/image") == tmp_path
    assert resolved("src") == resolved(str(tmp_path / "src")) == tmp_path / "src"
    with pytest.raises(LocalError, match="workingDir"):
        resolved("absent")


async def test_a_worker_that_cannot_start_says_why(tmp_path: Path) -> None:
    with pytest.raises(CannotRunError, match="PYTHONHASHSEED"):
        await LocalWorker.launch(tmp_path, {"PYTHONHASHSEED": "nonsense"})
    with pytest.raises(CannotRunError, match="absent"):
        await LocalWorker.launch(tmp_path / "absent", {})
