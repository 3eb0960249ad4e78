"""What a network's task does on one machine, where a cluster would do otherwise."""

import os
import sys

import pytest

from halvard.api.tasks.architecture import Hardware
from halvard.api.validation import parse_spec
from halvard.local.folder import StudyFolder
from halvard.local.launcher import LocalLauncher
from halvard_tasks import run
from halvard_tasks.contract import TaskError


def test_a_node_selector_is_said_to_have_no_effect(tmp_path):
    spec = parse_spec({"task": {"image": {"data": "photos"}}, "budget": {"trials": 1}})
    launcher = LocalLauncher(spec, StudyFolder(tmp_path), tmp_path, dict(os.environ, CUDA_VISIBLE_DEVICES=""))
    assert "on this machine" in launcher.place(Hardware(node_selector={"pool": "edge"})).message
    assert launcher.place(Hardware(batch=8)) is None


def test_a_trainer_without_pytorch_names_the_remedy(monkeypatch, tmp_path):
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/work.py").write_text("import torch")
    monkeypatch.setattr("halvard_tasks.__path__", [str(tmp_path)])
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(TaskError, match=r"needs PyTorch.*target cuda.*torch extra"):
        run._trainer("bare")
