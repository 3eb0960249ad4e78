"""A study replaces no file but a model."""

import zipfile
from types import SimpleNamespace
from typing import Any

import pytest

from halvard_tasks import model_file, run
from halvard_tasks.contract import TaskError


@pytest.mark.parametrize("chore", ["survey", "finish"])
def test_an_output_that_is_no_model_is_refused_and_kept(tmp_path, chore):
    (data := tmp_path / "d.csv").write_text("x,y\n1,2\n")
    means: dict[str, Any] = {"seconds": None, "trials": 1, "parallelism": 1, "limits": {}}
    told = {"name": "tabular", "chore": chore, "root": tmp_path, "revision": 1, "output": data, "means": means}
    told |= {"settings": {"data": data, "target": "y"}, "seed": 0, "seconds_left": None, "trials": []}
    told |= {"best": None, "front": []}
    trial: Any = SimpleNamespace(task=told)
    with pytest.raises(TaskError, match=r"d\.csv exists and is not a model.*task\.output"):
        run.main(trial)
    assert data.read_text() == "x,y\n1,2\n"


@pytest.mark.parametrize(("report", "model"), [('{"format": 1}', True), ('{"sales": 1}', False), ("[1]", False)])
def test_another_programs_report_is_no_model(tmp_path, report, model):
    with zipfile.ZipFile(path := tmp_path / "file.zip", "w") as archive:
        archive.writestr(model_file.REPORT, report)
    assert model_file.is_model(path) == model
