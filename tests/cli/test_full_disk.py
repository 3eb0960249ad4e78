import pytest

from tests.cli.project import FOLDER, Project
from tests.worker.harness import small_disk

FILLS_THE_DISK = """
    import contextlib, os

    def main(trial):
        if trial.number == 1 and "FILLS" in os.environ:
            with trial.checkpoint(1) as folder:
                if os.environ["FILLS"] == "a checkpoint":
                    (folder / "model").write_bytes(bytes(2**21))
            with contextlib.suppress(OSError), open(".halvard/ballast", "wb") as ballast:
                ballast.write(bytes(2**21))
        return trial.number
"""


@pytest.mark.parametrize(("filler", "named"), [("a checkpoint", "trials/1"), ("something else", "")])
def test_a_full_disk_stops_the_run_and_loses_nothing(project: Project, filler: str, named: str) -> None:
    project.program(FILLS_THE_DISK)
    project.study(budget={"trials": 3, "failedTrials": 1})
    with small_disk(project.path / ".halvard") as disk:
        complaint = project.run(code=2, FILLS=filler).stderr
        assert "disk that holds" in complaint
        assert f"{FOLDER}/{named}" in complaint
        assert not project.processes()
        first = (project.path / FOLDER / "records/0.json").read_bytes()
        (disk / "ballast").unlink(missing_ok=True)
        project.run()
        assert [trial["status"]["score"] for trial in project.read("trials")] == [0, 1, 2]
        assert (project.path / FOLDER / "records/0.json").read_bytes() == first
