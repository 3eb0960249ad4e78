"""What users stored under each format still opens. `make.py` wrote the numbered folders."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from halvard.api.study import Study
from halvard.api.trial import Trial
from halvard.cli import main
from halvard.local import folder
from halvard_tasks import model_file
from tests.support.cluster import REPOSITORY
from tests.support.local import run_here

FORMATS = sorted(Path(__file__).parent.glob("[0-9]*"))
every_format = pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)


def halvard(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def leaves(value, at=()):
    """As a set, so that a field which a later version adds is no difference."""
    if not isinstance(value, dict | list):
        return {(at, value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, item in items for leaf in leaves(item, (*at, key))}


def closed(schema):
    """The API server drops a field that its schema does not name, where JSON Schema would allow it."""
    if not isinstance(schema, dict):
        return schema
    shut = "properties" in schema and not schema.get("x-kubernetes-preserve-unknown-fields")
    return ({"additionalProperties": False} if shut else {}) | {key: closed(part) for key, part in schema.items()}


def test_the_present_formats_have_fixtures():
    saved = {model_file.report(path)["format"] for stored in FORMATS for path in stored.glob("*.halvard")}
    folders = {json.loads((stored / "folder/study.json").read_text())["format"] for stored in FORMATS}
    assert model_file.FORMAT in saved and folder.FORMAT in folders


@every_format
@pytest.mark.parametrize(("kind", "plural"), [(Study, "studies"), (Trial, "trials")])
def test_a_resource_loses_no_field(stored, kind, plural):
    written = yaml.safe_load((stored / f"{kind.__name__.lower()}.resource.yaml").read_text())
    assert leaves(written) <= leaves(kind.model_validate(written).dump())

    versions = yaml.safe_load((REPOSITORY / f"crds/{plural}.yaml").read_text())["spec"]["versions"]
    [served] = (each for each in versions if each["served"] and written["apiVersion"].endswith(f"/{each['name']}"))
    for part in ("spec", "status"):
        schema = closed(served["schema"]["openAPIV3Schema"]["properties"][part])
        jsonschema.Draft4Validator(schema).validate(written[part])


@every_format
def test_a_folder_lists_explains_and_carries_on(stored, tmp_path):
    here = shutil.copytree(stored, tmp_path / "copy")
    written = [json.loads((stored / f"folder/records/{number}.json").read_text()) for number in range(20)]
    assert leaves(written) <= leaves(json.loads(halvard("trials", here / "folder", "-o", "json")))

    importance = json.loads(halvard("explain", here / "folder", "-o", "json"))["importance"]
    assert importance["x"] > 0.9 > 0.1 > importance["idle"]

    manifest = here / "study.yaml"
    manifest.write_text(manifest.read_text().replace("trials: 20", "trials: 21"))
    *old, new = run_here(manifest, here / "folder")
    assert leaves(written) <= leaves(old)
    assert (new["spec"]["params"], new["status"]["phase"]) == ({"x": 0.123, "idle": "b"}, "Succeeded")  # as steered


@every_format
@pytest.mark.parametrize(("kind", "new"), [("tabular", ["rows.csv"]), ("forecasting", []), ("network", ["images.npy"])])
def test_a_model_gives_the_answers_that_it_gave(stored, kind, new):
    answers = halvard("predict", stored / f"{kind}.halvard", *(stored / name for name in new))
    expected = pd.read_csv(stored / f"{kind}.answers.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(answers)), expected, rtol=1e-4, atol=1e-5)
    assert halvard("leaderboard", stored / f"{kind}.halvard", "-o", "csv").count("\n") > 1


def unpacked(content):
    yield content
    if zipfile.is_zipfile(file := io.BytesIO(content)):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))


@every_format
def test_the_fixtures_name_no_machine(stored):
    for path in filter(Path.is_file, stored.rglob("*")):
        for content in unpacked(path.read_bytes()):
            assert not re.findall(rb"site-packages|/(?:home|Users|root|tmp|var|work)/", content), path
