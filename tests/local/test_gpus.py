"""No GPU is needed: a script stands in for nvidia-smi."""

import asyncio
import os
from pathlib import Path

import pytest

from halvard.api.spec import StudySpec
from halvard.local.folder import StudyFolder
from halvard.local.gpus import VISIBLE, Gpus
from halvard.local.launcher import LocalLauncher
from halvard_trial import threads
from tests.cli.project import FUNCTION, Project, manifest
from tests.worker.harness import assignment

FIRST_IS_BUSY = r"printf '0, 30000\n1, 4\n2, [N/A]\n'"


def machine(folder: Path, answer: str = FIRST_IS_BUSY) -> dict[str, str]:
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\n{answer}")
    (folder / "nvidia-smi").chmod(0o755)
    return {"PATH": str(folder)}


def spec(parallelism: int, **trial: int) -> StudySpec:
    return StudySpec.model_validate(manifest(parallelism=parallelism, trial=FUNCTION | trial)["spec"])


async def shares(gpus: Gpus) -> list[str | None]:
    return [(await gpus.take()).get(VISIBLE) for _ in range(gpus.trials_at_once)]


@pytest.mark.parametrize(
    ("trial", "expected", "warnings"),
    [
        ({}, ["2", "1", "0", "2"], 0),
        ({"gpus": 1}, ["2", "1", "0"], 1),
        ({"gpus": 1, "perWorker": 2}, ["2", "1", "0", "2"], 0),
        ({"gpus": 2, "perWorker": 2}, ["2,1", "2,1"], 1),
        ({"gpus": 8}, ["2,1,0"], 2),
    ],
)
async def test_shares(tmp_path: Path, trial: dict[str, int], expected: list[str], warnings: int) -> None:
    gpus = Gpus(spec(4, **trial), machine(tmp_path))
    assert (await shares(gpus), len(gpus.shortfalls())) == (expected, warnings)


@pytest.mark.parametrize(
    ("visible", "expected"), [("5, GPU-a1", ["5", "GPU-a1"]), ("3,-1,4", ["3", "3"]), ("", [None, None])]
)
async def test_only_the_visible_gpus_are_used(tmp_path: Path, visible: str, expected: list[str | None]) -> None:
    assert await shares(Gpus(spec(2), machine(tmp_path) | {VISIBLE: visible})) == expected


@pytest.mark.parametrize("answer", [None, "echo 'NVIDIA-SMI has failed'; exit 9", "echo No devices were found"])
async def test_a_study_that_asks_for_gpus_runs_without(tmp_path: Path, answer: str | None) -> None:
    gpus = Gpus(spec(2, gpus=1), machine(tmp_path, answer) if answer else {"PATH": str(tmp_path)})
    assert await shares(gpus) == [None, None]
    assert gpus.shortfalls() == ["spec.trial.gpus is 1, but trials get what is available here: none."]


async def test_a_worker_waits_for_a_gpu_and_gets_its_threads(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(threads, "cores", lambda: 12)
    launcher = LocalLauncher(spec(4, gpus=1), StudyFolder(tmp_path), tmp_path, {VISIBLE: "6,7"})
    try:
        _, second = await launcher.launch(), await launcher.launch()
        third = asyncio.create_task(launcher.launch())
        await second.close()
        worker = await third
        await worker.start(assignment(command=["sh", "-c", f"echo ${VISIBLE} $MKL_NUM_THREADS"]))
        while not (result := (await worker.poll(0, 30)).result):
            pass
        assert result.output == "7 6"
    finally:
        await launcher.close()


def test_a_study_ends_with_fewer_gpus_than_its_parallelism(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv(VISIBLE, raising=False)
    project = Project(tmp_path)
    project.program(f"import os\ndef main(trial): return len(os.environ['{VISIBLE}'].split(','))")
    project.study(parallelism=3, trial=FUNCTION | {"gpus": 2})
    output = project.run(PATH=f"{machine(tmp_path)['PATH']}:{os.defpath}").stdout
    assert "room for 1" in output
    assert output.count("succeeded: loss 2") == 3
