import os

import pytest

from halvard.local.files import write_atomically
from halvard.local.folder import StudyFolder, trial_json
from halvard.studies import StudyError, list_studies, open_study
from tests.support.results import simulated, write_folder


@pytest.mark.parametrize("age", [0, 60])
def test_only_what_changed_is_read_again(tmp_path, age):
    folder = StudyFolder(write_folder(simulated(8), tmp_path))
    os.utime(folder.records, (0, folder.records.stat().st_mtime - age))
    source = open_study(tmp_path)
    first = source.results()
    assert source.results() is first

    changed = first.trials[3].model_copy(deep=True)
    changed.status.output = "no such file: caf\udce9"
    write_atomically(folder.record_file(3), trial_json(changed))
    second = source.results()
    assert second.trials[3] == changed
    assert [new is old for new, old in zip(second.trials, first.trials, strict=True)] == [n != 3 for n in range(8)]

    folder.record_file(7).unlink()
    assert len(source.trials()) == 7


def test_a_trial_is_running_only_while_its_study_is(tmp_path):
    folder = StudyFolder(write_folder(simulated(12, running=True), tmp_path))
    source = open_study(tmp_path)

    def phases():
        return {trial.status.phase for trial in source.trials()}

    assert "Running" not in phases()
    with folder.locked():
        assert "Running" in phases()
    assert "Running" not in phases()


def test_a_folder_of_studies_is_listed_and_a_damaged_one_spoils_no_other(tmp_path):
    for name in ("a", "b"):
        write_folder(simulated(3, name=name), tmp_path / ".halvard" / name)
    (tmp_path / ".halvard/b/study.json").write_text("{")
    for place in (tmp_path, tmp_path / ".halvard"):
        found = list_studies(place)
        assert list(found) == ["a", "b"]
        assert len(found["a"].trials()) == 3
        with pytest.raises(StudyError, match="damaged"):
            found["b"].study()
    assert list(list_studies(tmp_path / ".halvard/a")) == ["a"]
    with pytest.raises(StudyError, match="holds no study"):
        open_study(tmp_path)
