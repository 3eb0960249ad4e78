import json
from pathlib import Path
from typing import Any

import pytest

from halvard.api.study import Study
from halvard.local.claim import claim
from halvard.local.folder import FORMAT, LOCK_NAME, LocalError, StudyFolder
from tests.cli.project import manifest


@pytest.fixture
def folder(tmp_path: Path) -> StudyFolder:
    return StudyFolder(tmp_path)


def apply(folder: StudyFolder, name: str = "demo", **spec: Any) -> Study:
    with claim(folder, Study.model_validate(manifest(name, **spec))) as study:
        assert folder.is_running()
    assert not folder.is_running()
    return study


def test_the_generation_counts_edits_and_the_uid_stays(folder: StudyFolder) -> None:
    studies = [apply(folder), apply(folder), apply(folder, parallelism=2)]
    assert [study.metadata.generation for study in studies] == [1, 1, 2]
    assert {study.metadata.uid for study in studies} == {folder.study().metadata.uid} != {None}


def test_another_study_is_refused(folder: StudyFolder) -> None:
    first = apply(folder)
    with pytest.raises(LocalError, match="holds another study, demo"):
        apply(folder, "other")
    assert folder.study() == first


def test_a_newer_format_is_refused(folder: StudyFolder) -> None:
    folder.study_file.write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(LocalError, match="newer Halvard"):
        apply(folder)


@pytest.mark.parametrize("content", ["", "[]", '{"name": "mine"}', '{"format": 1, "study": {}}'])
def test_a_file_of_the_same_name_is_refused_and_untouched(folder: StudyFolder, content: str) -> None:
    folder.study_file.write_text(content)
    with pytest.raises(LocalError, match="not written by Halvard"):
        apply(folder)
    assert {path.name: path.read_text() for path in folder.path.iterdir()} == {"study.json": content}


def test_writes_that_a_crash_cut_short_do_no_harm(folder: StudyFolder) -> None:
    (folder.path / LOCK_NAME).touch()
    (folder.path / "study.json.draft").write_text('{"form')
    apply(folder)
    (folder.records / "0.json.draft").write_text('{"api')
    assert folder.trials() == []
