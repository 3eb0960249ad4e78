"""From the command line to a network that runs without Halvard."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from PIL import Image

from halvard_tasks import model_file
from tests.cli.test_fit import halvard
from tests.support.cluster import REPOSITORY
from tests.support.local import run_here
from tests.tasks.architecture.stripes import stripes

EXAMPLE = REPOSITORY / "examples/architecture"
WITHOUT_HALVARD = """
import json, sys
sys.modules.update(halvard=None, halvard_tasks=None, halvard_trial=None, network=None)
import numpy, torch
program = torch.export.load("program.pt2").module()
images = torch.from_numpy(numpy.load(sys.argv[1])["x"])[:, None] / 255
print(json.dumps([program(images[:count]).argmax(1).tolist() for count in (1, 300)]))
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "own")
    subprocess.run([sys.executable, folder / "digits.py"], check=True)
    run_here(folder / "study.yaml", folder / "study")
    (folder / "network.py").unlink()
    return folder / "study/model.halvard", folder / "digits.npz"


def predictions(*args):
    return list(csv.DictReader(io.StringIO(halvard("predict", *args).stdout)))


def test_the_exported_program_runs_without_halvard_and_agrees_with_predict(example, tmp_path):
    model, digits = example
    assert model_file.report(model)["scores"]["test_accuracy"] > 0.93
    halvard("export", model, tmp_path)
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_HALVARD, digits], cwd=tmp_path)
    one, many = json.loads(printed)
    assert many == [int(row["prediction"]) for row in predictions(model, digits)[:300]]
    assert one == many[:1]
    assert np.mean(many == np.load(digits)["y"][:300]) > 0.93
    assert "exists" in halvard("export", model, tmp_path, code=2).stderr


def test_every_network_of_the_front_can_be_had_and_its_weights_fit_its_design(example, tmp_path, monkeypatch):
    from halvard_tasks.architecture.choices import fixed

    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from network import Network

    model, _ = example
    front = json.loads(halvard("status", model.parent, "-o", "json").stdout)["status"]["front"]
    rows = {row["trial"]: row for row in model_file.report(model)["leaderboard"] if row["saved"]}
    assert set(rows) == {member["trial"] for member in front}
    for trial, row in rows.items():
        halvard("export", model, folder := tmp_path / str(trial), "--trial", trial)
        described = json.loads((folder / "architecture.json").read_text())
        assert described["design"] == row["design"]
        network = fixed(Network(described["shape"], len(described["classes"])), described["design"])
        network.load_state_dict(torch.load(folder / "weights.pt", weights_only=True))
    assert "holds only those numbered" in halvard("export", model, tmp_path, "--trial", 99, code=2).stderr


def test_what_cannot_be_exported_or_predicted_is_refused(example, tmp_path):
    model, digits = example
    model_file.save(table := tmp_path / "table", None, {"task": "tabular"})
    with zipfile.ZipFile(model) as whole, zipfile.ZipFile(damaged := tmp_path / "damaged", "w") as part:
        part.writestr(model_file.REPORT, whole.read(model_file.REPORT))
    for args, message in [
        (("export", table, tmp_path / "out"), "holds no network"),
        (("export", damaged, tmp_path / "out"), "is damaged"),
        (("predict", table, "--trial", 1), "--trial is for images"),
        (("predict", model), "Give the images"),
        (("predict", model, tmp_path / "absent"), "cannot be read"),
        (("predict", model, digits, "-o", digits), "would destroy"),
    ]:
        assert message in halvard(*args, code=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_is_fitted_and_classified_and_a_bad_file_is_skipped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, images = ["=a", "b", "c", "d"], stripes(120)
    for row, (image, label) in enumerate(zip(images.images, images.labels, strict=True)):
        (folder := tmp_path / "images" / names[label]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image[0].numpy()).save(folder / f"{row}.png")
    (folder / "broken.png").write_text("no image")
    shutil.copy(EXAMPLE / "network.py", tmp_path)

    options = "--space network:Network --method evolution --epochs 3 --trials 2 --jobs 1 --flip"
    assert "broken.png" in halvard("fit", "images", *options.split()).output
    assert "broken.png" in halvard("predict", "model.halvard", "images", "-o", "out.csv").stderr
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert len(rows) == 120
    assert np.mean([row["image"].split("/")[0] == row["prediction"] for row in rows]) > 0.9
    assert {row["prediction"] for row in rows} == {"'=a", "b", "c", "d"}
    assert predictions("model.halvard", folder / "119.png")[0]["prediction"].endswith(folder.name)
