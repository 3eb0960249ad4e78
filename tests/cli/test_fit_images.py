import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from halvard.local import fitting
from halvard_tasks import extras
from halvard_trial import threads
from tests.cli.test_fit import halvard


@pytest.fixture(autouse=True)
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "images").mkdir()
    (tmp_path / "data.csv").touch()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("images --target kind", "--target is for tables"),
        ("images --horizon 3", "--horizon is for tables"),
        ("images --method dart", "--method: "),
        ("images --space chian", "--space: "),
        ("images --search-epochs 3", "--search-epochs: is only for method enas"),
        ("images --max-inference-ms 3", "--max-inference-ms: "),
        ("absent.npz", "There is no file absent.npz"),
        ("absent", "There is no file absent"),
        ("data.csv", "--target: name the column"),
        ("data.csv --target kind --epochs 3", "--epochs is for images"),
        ("data.csv --target kind --max-latency-ms 3", "--max-latency-ms"),
    ],
)
def test_options_that_do_not_apply_are_refused(words: str, message: str) -> None:
    assert message in halvard("fit", *words.split(), code=2).stderr


def test_without_the_extra_it_says_what_to_install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: name not in ("torch", "pandas"))
    assert "needs torch. Install the torch extra" in halvard("fit", "images", code=2).stderr


def test_images_need_nothing_of_the_tabular_extra() -> None:
    program = f"""
import sys
sys.modules.update(dict.fromkeys({extras.LIBRARIES["tabular"]}))
import halvard.cli.fit, halvard_tasks.architecture.work, halvard_tasks.architecture.prediction
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("gpus", "workers"), [("", 8), ("0", 2), ("0,1,2", 6)])
def test_the_workers_follow_the_gpus(monkeypatch: pytest.MonkeyPatch, gpus: str, workers: int) -> None:
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", gpus)
    monkeypatch.setattr(threads, "cores", lambda: 32)
    monkeypatch.setattr(fitting, "memory", lambda: 64 << 30)
    assert fitting._network_workers.__wrapped__() == workers
