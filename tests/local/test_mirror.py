import os
from pathlib import Path

import pytest

from halvard.local import mirror as limits
from halvard.local.mirror import mirror, tidy
from tests.cli.project import COMMAND, FOLDER, Project


@pytest.fixture
def project(tmp_path: Path) -> Path:
    for name in ("train.py", "model.pt", "out/best.pt", ".git/HEAD", "env/pyvenv.cfg", "runs/demo/study.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("original")
    return tmp_path


def mirrored(project: Path) -> Path:
    work = project / "runs/demo/trials/0/work"
    mirror(project, work, leave_out=project / "runs/demo")
    return work


def kinds(work: Path) -> dict[str, str]:
    return {
        str(path.relative_to(work)): "link" if path.is_symlink() else "folder" if path.is_dir() else "file"
        for path in work.rglob("*")
    }


def test_what_is_linked_copied_and_left_out(project: Path) -> None:
    (project / "dangling").symlink_to("nowhere")
    (project / "loop").symlink_to(".")
    os.mkfifo(project / "pipe")
    assert kinds(mirrored(project)) == {
        **dict.fromkeys(["train.py", ".git", "env", "dangling", "loop", "pipe"], "link"),
        **dict.fromkeys(["model.pt", "out/best.pt"], "file"),
        **dict.fromkeys(["out", "runs"], "folder"),
    }


def test_the_cost_is_bounded(project: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "MAX_TOTAL_COPY_BYTES", 20)
    (project / "data.csv").write_text("x" * 15)
    (project / "images").mkdir()
    for index in range(limits.MAX_FOLDER_ENTRIES + 1):
        (project / f"images/{index}.png").touch()
    found = kinds(mirrored(project))
    assert (found["model.pt"], found["data.csv"], found["images"]) == ("file", "link", "link")


def test_only_what_the_trial_wrote_stays_and_it_is_there_for_the_next_run(project: Path) -> None:
    work = mirrored(project)
    (work / "out/best.pt").write_text("trained")
    (work / "latest").symlink_to("out/best.pt")
    tidy(project, work, {})
    assert kinds(work) == {"out": "folder", "out/best.pt": "file", "latest": "link"}
    assert (project / "out/best.pt").read_text() == (project / ".git/HEAD").read_text() == "original"

    mirrored(project)
    assert ((work / "out/best.pt").read_text(), (work / "model.pt").read_text()) == ("trained", "original")


def test_a_mirror_that_a_crash_left_behind_is_tidied_after_the_next_run(project: Path) -> None:
    mirrored(project)
    work = mirrored(project)
    tidy(project, work, {})
    assert not work.exists()


def test_a_copy_is_not_kept_just_because_its_original_changed(project: Path) -> None:
    work = project / ".halvard/work"
    copies = mirror(project, work, leave_out=work.parent).copies
    (project / "model.pt").write_text("edited meanwhile")
    tidy(project, work, copies)
    assert not work.exists()


def test_a_large_model_is_copied_unless_it_is_read_only_or_over_their_limit(
    project: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(limits, "MAX_COPY_BYTES", 1)
    for name in ("pytorch_model.bin", "base.safetensors", "train.bin"):
        (project / name).write_text("original")
    monkeypatch.setattr(limits, "MAX_TOTAL_MODEL_BYTES", 100)
    (project / "huge.pt").write_text("x" * 101)
    (project / "base.safetensors").chmod(0o444)
    found = kinds(work := mirrored(project))
    assert [found[name] for name in ("out/best.pt", "pytorch_model.bin")] == ["file", "file"]
    assert [found[name] for name in ("base.safetensors", "train.bin", "huge.pt")] == ["link"] * 3
    (work / "out/best.pt").write_text("trained")
    assert (project / "out/best.pt").read_text() == "original"


def test_a_write_through_a_link_stops_the_study_and_gives_no_result(tmp_path: Path) -> None:
    with (tmp_path / "state.dat").open("wb") as file:
        file.truncate(limits.MAX_COPY_BYTES + 1)
    project = Project(tmp_path)
    project.program("open('state.dat', 'a').write('more'); print('loss=1')")
    project.study(trial=COMMAND)
    assert "state.dat changed while a trial ran" in " ".join(project.run(code=2).stderr.split())
    assert [path.name for path in (tmp_path / FOLDER / "records").iterdir()] == ["0.json"]
    assert "Succeeded" not in (tmp_path / FOLDER / "records/0.json").read_text()
