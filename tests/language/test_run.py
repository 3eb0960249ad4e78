"""`halvard run` with sampler llm, as a user would."""

import asyncio
import json
import subprocess
import sys

from halvard.local.folder import StudyFolder
from tests.support.language import KEY, SILENCE
from tests.support.searching import spec

PROGRAM = "import os\ndef main(trial):\n    print(os.environ)\n    return trial.params['x']\n"


def run(folder):
    written = spec(sampler="llm", budget={"trials": 5}, trial={"function": "train:main"})
    written["llm"] = {"description": "A toy.", "timeoutSeconds": 3}
    study = {"apiVersion": "halvard.dev/v1alpha1", "kind": "Study", "metadata": {"name": "toy"}, "spec": written}
    (folder / "study.yaml").write_text(json.dumps(study))
    (folder / "train.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "halvard", "run", "study.yaml", "--dir", "out"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


async def test_bad_and_late_replies_fall_back_on_record_and_the_key_is_kept_nowhere(model, tmp_path):
    model.replies = ['{"x": 0.25}', f"open('ran', 'w') # {KEY}", SILENCE, '{"x": 0.25}', '{"x": 0}']
    result = await asyncio.to_thread(run, tmp_path)
    assert result.returncode == 0, result.stderr
    trials = sorted(StudyFolder(tmp_path / "out").trials(), key=lambda trial: trial.spec.number)
    assert [trial.spec.origin for trial in trials] == [
        "llm",
        "The reply holds no JSON object.",
        "The language model did not answer within 3 s.",
        "The reply's setting was tried already.",
        "llm",
    ]
    assert {trial.status.phase for trial in trials} == {"Succeeded"}
    assert '{"x": 0.25} -> loss 0.25' in model.requests[1]["messages"][-1]["content"]
    assert "train" not in json.dumps(model.requests)
    kept = "".join(file.read_text(errors="replace") for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert "HALVARD_LLM_MODEL" in kept
    assert KEY not in kept + result.stdout + result.stderr
    assert not (tmp_path / "ran").exists()


def test_with_no_endpoint_it_is_refused_before_anything_is_written(tmp_path):
    result = run(tmp_path)
    assert result.returncode == 2
    assert "HALVARD_LLM_URL" in result.stderr
    assert not (tmp_path / "out").exists()
