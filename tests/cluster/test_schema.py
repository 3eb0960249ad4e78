"""The API server and the Python models must agree on what a manifest means and on whether it is valid."""

import json
import re
from pathlib import Path
from typing import Any

import pytest

from halvard.api.manifest import read_study
from halvard.api.trial import Trial
from halvard.api.validation import parse_study
from tests.api.cases import BAD, GOOD
from tests.api.cases.edits import EDITS
from tests.api.largest import LARGEST, largest
from tests.api.manifests import SCALARS, TEXT, Changes, study, with_scalars
from tests.support.cluster import Cluster

Manifest = dict[str, Any]


@pytest.fixture
def namespace(crds: None, namespace: str) -> str:
    return namespace


def together(manifests: list[Manifest]) -> Manifest:
    """One kubectl for a whole table is many times faster than one for each entry."""
    return {"apiVersion": "v1", "kind": "List", "items": manifests}


def refusals(cluster: Cluster, namespace: str, manifests: list[Manifest], folder: Path) -> dict[str, str]:
    """What the API server says against each manifest that it refuses, by name."""
    for manifest in manifests:
        (folder / f"{manifest['metadata']['name']}.json").write_text(json.dumps(manifest))
    output = cluster.kubectl("apply", "--dry-run=server", "-n", namespace, "-f", folder, check=False).stderr
    errors = re.split(r"^Error from server", output, flags=re.MULTILINE)[1:]
    found = [re.search(r'([\w-]+)\.json": (?!error when)(.*)', error, flags=re.DOTALL) for error in errors]
    return {match[1]: match[2] for match in found}


def exact_spec(manifest: Manifest) -> str:
    """As text, in which true, 1 and 1.0 differ."""
    return json.dumps(parse_study(manifest, on_cluster=True).spec.dump(), sort_keys=True)


def set_status(cluster: Cluster, namespace: str, target: str, status: Manifest) -> None:
    patch = json.dumps([{"op": "add", "path": "/status", "value": status}])
    cluster.kubectl("patch", target, "-n", namespace, "--subresource=status", "--type=json", "--patch", patch)


def test_good_studies_and_their_dumps_arrive_unchanged(cluster: Cluster, namespace: str) -> None:
    manifests = [study(changes, name) for name, changes in GOOD.items()]
    manifests += [parse_study(study(changes, f"{name}-dump")).dump() for name, changes in GOOD.items()]
    stored = cluster.apply(together(manifests), namespace, "--server-side", "--dry-run=server", "--output=json").stdout
    assert list(map(exact_spec, json.loads(stored)["items"])) == list(map(exact_spec, manifests))


def test_bad_studies_are_refused_with_the_field_named(cluster: Cluster, namespace: str, tmp_path: Path) -> None:
    refused = refusals(cluster, namespace, [study(bad.changes, name) for name, bad in BAD.items()], tmp_path)
    fields = {name: bad.field if bad.on_apply is True else bad.on_apply for name, bad in BAD.items() if bad.on_apply}
    assert refused.keys() == fields.keys()
    named = {name: re.search(rf'spec\.{re.escape(field)}[:"]', refused[name]) for name, field in fields.items()}
    assert {name: refused[name] for name in fields if not named[name]} == {}


@pytest.mark.parametrize("changes", LARGEST.values(), ids=LARGEST)
def test_etcd_takes_the_largest_study_and_trial(cluster: Cluster, namespace: str, changes: Changes) -> None:
    for resource in largest(changes):
        manifest = resource.dump()
        status = manifest.pop("status")
        manifest["metadata"]["annotations"] = {"as-kubectl-adds": "x" * 255 * 1024}
        arguments = ["-n", namespace, "--filename=-"]
        cluster.kubectl("create", *arguments, input=json.dumps(manifest))
        written = json.dumps(manifest | {"status": status})
        stored = cluster.kubectl("apply", *arguments, "--server-side", "--subresource=status", "-o=json", input=written)
        assert json.loads(stored.stdout)["status"] == status


@pytest.mark.parametrize("next_trial", [0, 1])
def test_edits(cluster: Cluster, namespace: str, tmp_path: Path, next_trial: int) -> None:
    originals = together([edit.original(name) for name, edit in EDITS.items()])
    cluster.apply(originals, namespace)
    patch = json.dumps({"status": {"nextTrial": next_trial}})
    arguments = ["-n", namespace, "--filename=-", "--subresource=status", "--type=merge", "--patch", patch]
    cluster.kubectl("patch", *arguments, input=json.dumps(originals))

    refused = refusals(cluster, namespace, [edit.edited(name) for name, edit in EDITS.items()], tmp_path)

    fields = {
        name: edit.fixed for name, edit in EDITS.items() if edit.fixed == "objectives" or (next_trial and edit.fixed)
    }
    assert refused.keys() == fields.keys()
    assert {name: refused[name] for name, field in fields.items() if f"spec.{field}: " not in refused[name]} == {}


@pytest.mark.parametrize("mode", ["--server-side=false", "--server-side=true"])
def test_applying_again_changes_nothing(cluster: Cluster, namespace: str, mode: str) -> None:
    manifest = study({})
    cluster.apply(manifest, namespace, mode)
    stored = cluster.get("study", "example", namespace)
    assert stored["status"]["observedGeneration"] == -1
    assert all(stored["spec"][field] == manifest["spec"][field] for field in ("objectives", "parameters"))

    set_status(cluster, namespace, "study/example", {"nextTrial": 3})
    assert cluster.kubectl("diff", mode, "-n", namespace, "-f", "-", input=json.dumps(manifest)).stdout == ""


def test_a_status_in_the_manifest_does_not_unlock_an_edit(cluster: Cluster, namespace: str) -> None:
    cluster.apply(study({}), namespace)
    set_status(cluster, namespace, "study/example", {"nextTrial": 3})
    edited = study({"search.seed": 1}) | {"status": {"nextTrial": 0}}
    assert "create a new study" in cluster.apply(edited, namespace, check=False).stderr


def test_scalars_through_kubectl_and_back(cluster: Cluster, namespace: str, tmp_path: Path) -> None:
    cluster.apply(with_scalars(SCALARS), namespace)
    stored = parse_study(cluster.get("study", "example", namespace))
    assert repr(stored.spec.trial.pod_template["spec"]["scalars"]) == repr(list(SCALARS.values()))

    written, exported = tmp_path / "written.yaml", tmp_path / "exported.yaml"
    written.write_text(with_scalars(SCALARS))
    exported.write_text(cluster.kubectl("get", "studies", "-n", namespace, "-o=yaml", "--show-managed-fields").stdout)
    assert read_study(exported).spec.dump() == read_study(written).spec.dump()


def test_scalars_through_helm(cluster: Cluster, namespace: str, tmp_path: Path) -> None:
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: study, version: 1.0.0}")
    template = tmp_path / "templates/study.yaml"
    template.parent.mkdir()

    template.write_text(TEXT.replace("1e-5", '"1e-5"'))
    assert ".min" in cluster.helm("install", "quoted", tmp_path, "-n", namespace, check=False).stderr

    template.write_text(TEXT)
    cluster.helm("install", "bare", tmp_path, "-n", namespace)
    assert parse_study(cluster.get("study", "example", namespace)).spec == read_study(template).spec


def test_a_trial_starts_pending_and_keeps_its_spec(cluster: Cluster, namespace: str) -> None:
    params = {"lr": 1e-05, "mode": "010", "bias": True, "depth": 3}
    metadata = {"name": "example-0", "labels": {"halvard.dev/study": "example"}}
    trial = Trial.model_validate({"metadata": metadata, "spec": {"number": 0, "params": params}})
    cluster.apply(trial.dump(), namespace)
    stored = cluster.get("trial", "example-0", namespace)
    assert (stored["spec"]["params"], stored["status"]["phase"]) == (params, "Pending")

    set_status(cluster, namespace, "trial/example-0", {"phase": "Succeeded", "score": 0.25, "resource": 27})
    row = cluster.kubectl("get", "halvard", "-n", namespace, "--no-headers").stdout.split()
    assert row[1:6] == ["example", "0", "Succeeded", "0.25", "27"]

    trial.spec.params["depth"] = 4
    assert "cannot change" in cluster.apply(trial.dump(), namespace, check=False).stderr


def test_kubectl_explains_the_fields(cluster: Cluster, namespace: str) -> None:
    assert "The choices" in cluster.kubectl("explain", "studies.spec.parameters.values").stdout
