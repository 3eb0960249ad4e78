import json
import os

import pytest

from halvard.api.revisions import digest
from halvard.api.study import Study
from halvard.api.tasks.status import TaskStatus
from halvard.api.validation import parse_study
from halvard.local.folder import LocalError, StudyFolder
from halvard.local.inputs import check_data
from tests.cli.project import Project, manifest

TABLE = {"tabular": {"data": "a.csv", "target": "y", "related": [{"data": "b.csv", "key": "id"}]}}


def study(task) -> Study:
    return parse_study(manifest() | {"spec": {"task": task, "budget": {"trials": 1}}})


@pytest.mark.parametrize(
    ("task", "name"), [(TABLE, "a.csv"), (TABLE, "b.csv"), ({"image": {"data": "in"}}, "in/cat/1")]
)
def test_only_a_change_to_data_that_were_surveyed_is_refused(tmp_path, task, name):
    subject, folder, file = study(task), StudyFolder(tmp_path), tmp_path / name
    file.parent.mkdir(parents=True, exist_ok=True)
    for text in ("bad", "mended"):
        file.write_text(text)
        check_data(subject, folder, tmp_path)
    subject.status.task = TaskStatus(revision=1, program=digest(subject.spec), data={})
    os.utime(file, (0, 0))
    check_data(subject, folder, tmp_path)
    file.write_text("more rows")
    with pytest.raises(LocalError, match=f"{name.partition('/')[0]} changed"):
        check_data(subject, folder, tmp_path)
    file.write_text("mended")
    check_data(subject, folder, tmp_path)


def test_a_run_after_the_table_has_changed_does_not_give_the_old_model(tmp_path):
    project, table = Project(tmp_path), tmp_path / "a.csv"
    table.write_text("x,y\n" + "".join(f"{row / 7},{row / 3}\n" for row in range(100)))
    task = {"tabular": {"data": "a.csv", "target": "y", "models": ["linear"]}}
    (tmp_path / "study.yaml").write_text(json.dumps(manifest() | {"spec": {"task": task, "budget": {"trials": 1}}}))
    project.run()
    table.write_text(table.read_text().replace("3", "4"))
    assert "a.csv changed" in project.run(code=2).stderr
