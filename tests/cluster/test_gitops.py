"""Applying again, editing, publishing and health, with the chart's rights on a real cluster."""

import json
import os
import re
from pathlib import Path

import yaml

from halvard.api.manifest import read_study
from tests.api.cases.workloads import JOB
from tests.api.manifests import study
from tests.support import studies
from tests.support.cluster import Cluster, Release
from tests.support.health import CHECK, EXAMPLE, argo_health
from tests.support.scenes import Scene

TRACKING = {"app.kubernetes.io/instance": "demo"}
TRACKING_ID = {"argocd.argoproj.io/tracking-id": "demo:halvard.dev/Study:demo/s"}
HELMS_OWN = re.compile(r"meta.helm.sh/|managed-by: Helm|(annotations|labels):$")


class Repository:
    """A running study and a suspended one with a resource, which one tool applies."""

    def __init__(self, scene: Scene, tool: str) -> None:
        self.scene, self.tool, self.path = scene, tool, scene.storage / f"{scene.name}-repository"
        gate = {"env": [{"name": "GATE", "value": f"/halvard/storage/{scene.name}.go"}]}
        more = {"fidelity": {"name": "epoch", "max": 8}, "storage": {"claimName": "storage"}, "budget": {"trials": 1}}
        running = studies.study(scene.name, scene.trial | gate, publish={"configMap": scene.name}, **more)
        running["metadata"] |= {"labels": TRACKING, "annotations": TRACKING_ID}
        exported = {"trial.resource.spec.template.metadata": {"creationTimestamp": None}}  # as `kubectl create` prints
        suspended = study({"trial": {"resource": JOB}, "suspend": True} | exported, f"{scene.name}-job")
        (self.path / "templates").mkdir(parents=True)
        (self.path / "templates/studies.yaml").write_text(yaml.safe_dump_all([running, suspended]))
        (self.path / "Chart.yaml").write_text("{apiVersion: v2, name: studies, version: 1.0.0}")
        (self.path / "kustomization.yaml").write_text("resources: [templates/studies.yaml]")
        self.flags = ["-k", self.path] if tool == "kustomize" else ["-f", self.path / "templates"]
        self.flags += {"server": ["--server-side"], "helm": ["--server-side", "--field-manager=helm"]}.get(tool, [])

    def apply(self) -> None:
        scene = self.scene
        if self.tool == "helm":
            scene.cluster.helm("upgrade", "--install", scene.name, self.path, "-n", scene.namespace, "--wait")
        else:
            scene.kubectl("apply", *self.flags)

    def apply_again(self) -> None:
        self.apply()
        stored = json.loads(self.scene.kubectl("get", "-f", self.path / "templates", "-o=json"))["items"]
        assert [each["metadata"]["generation"] for each in stored] == [1, 1]
        # The operator may write a status between the two reads of a diff. Helm adds marks of its own to the metadata.
        self.scene.until(lambda: all(HELMS_OWN.search(line) for line in self._drift()))

    def _drift(self) -> list[str]:
        diff = self.scene.cluster.kubectl("diff", "-n", self.scene.namespace, *self.flags, check=False)
        assert diff.returncode <= (self.tool == "helm"), diff.stdout + diff.stderr
        return re.findall(r"^[-+] .*", diff.stdout, re.M)


def applied_again_by(tool: str):
    def script(scene: Scene) -> None:
        repository = Repository(scene, tool)
        repository.apply()
        workers = scene.await_held(0)
        repository.apply_again()
        children = scene.items("pods")
        assert [pod["metadata"]["name"] for pod in children] == [*workers.values()]
        trials = scene.finish()
        repository.apply_again()
        assert scene.starts() == [0] and scene.items("trials") == trials
        for child in (*children, *trials, *scene.items("configmaps")):
            metadata = child["metadata"]
            assert metadata["ownerReferences"][0]["name"] == scene.name
            assert not {*TRACKING, *TRACKING_ID} & {*metadata["labels"], *metadata.get("annotations", {})}

    script.__name__ = tool
    return script


def edited(scene: Scene) -> None:
    def published() -> dict[str, str]:
        return scene.cluster.get("configmap", "best", scene.namespace)["data"]

    def x(low: int) -> list[dict]:
        return [{"name": "x", "type": "float", "min": low, "max": low + 1}]

    scene.begin(publish={"configMap": "best"}, budget={"trials": 2})
    scene.await_held(0)
    scene.edit(parameters=x(3))
    scene.await_held(1)
    scene.let_go(1)
    scene.cluster.wait("study/edited", "Complete", scene.namespace)
    first = published()
    assert float(first["x"]) == scene.status()["best"]["params"]["x"] >= 3

    scene.edit(trial={"env": [{"name": "GATE", "value": "/halvard/storage/closed"}]}, budget={"trials": 1})
    scene.await_held(2)
    assert published() == first and "best" not in scene.status()
    scene.edit(trial={"env": [{"name": "GATE", "value": "/halvard/storage/edited.go"}]})
    scene.await_held(3)
    scene.until(lambda: scene.status()["revision"] == 3)
    trials = scene.finish()

    facts = [(t["metadata"]["labels"]["halvard.dev/revision"], t["status"].get("reason")) for t in trials]
    assert facts == [("1", "NoLongerFits"), ("1", None), ("2", "Superseded"), ("3", None)]
    assert trials[3]["spec"]["params"] == trials[1]["spec"]["params"]
    summary = json.loads(published()["trial.json"])
    assert (summary["trial"], summary["revision"]) == (3, 3) and summary["score"] > trials[1]["status"]["score"]


def name_taken(scene: Scene) -> None:
    scene.kubectl("create", "configmap", "theirs", "--from-literal=x=mine")
    scene.let_go()
    scene.begin(publish={"configMap": "theirs"})
    scene.await_obstacle("ConfigMapTaken", "theirs")
    assert scene.cluster.get("configmap", "theirs", scene.namespace)["data"] == {"x": "mine"}
    scene.kubectl("delete", "configmap", "theirs")
    scene.finish()
    assert "trial.json" in scene.cluster.get("configmap", "theirs", scene.namespace)["data"]


def broken(scene: Scene) -> None:
    scene.begin(parameters=[{"name": "x", "type": "int", "min": 1, "max": 2, "prior": {"value": 3}}])
    scene.cluster.wait("study/broken", "Failed", scene.namespace)


def flux_health(scene: Scene, bodies: list[dict]) -> list[str]:
    """The API server evaluates the example's CEL, as the rules of a CRD. Flux takes the first that holds."""
    [checks] = next(yaml.safe_load_all((EXAMPLE / "flux/kustomizations.yaml").read_text()))["spec"]["healthCheckExprs"]
    order, group = ("inProgress", "failed", "current"), f"{scene.namespace}.example.com"
    rules = [{"rule": re.sub("(status|metadata)", r"self.\1", f"!({checks[name]})"), "message": name} for name in order]
    number, text = {"type": "integer"}, {"type": "string"}
    seen = {"status": fields(observedGeneration=number, phase=text), "metadata": fields(generation=number)}
    schema = fields(seen=fields(**seen) | {"x-kubernetes-validations": rules})
    versions = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Probe", "plural": "probes"}, "versions": versions}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    scene.cluster.apply(crd | {"metadata": {"name": f"probes.{group}"}})
    scene.cluster.wait(f"crd/probes.{group}", "Established")

    def verdict(body: dict) -> str:
        probe = json.dumps({"apiVersion": f"{group}/v1", "kind": "Probe", "metadata": {"name": "p"}, "seen": body})
        at = f"/apis/{group}/v1/namespaces/{scene.namespace}/probes?dryRun=All&fieldValidation=Ignore"
        refusal = scene.cluster.kubectl("create", "--raw", at, "-f", "-", input=probe, check=False).stderr
        return next((name for name in order if f": {name}" in refusal), refusal or "inProgress")

    scene.until(lambda: verdict(bodies[0]) in order)
    return [*map(verdict, bodies)]


def fields(**properties: dict) -> dict:
    return {"type": "object", "properties": properties}


def test_gitops(operator: Release, scene: Scene) -> None:
    scene.play(*map(applied_again_by, ("client", "server", "kustomize", "helm")), edited, name_taken, broken)

    bodies = [scene.cluster.get("study", name, scene.namespace) for name in ("edited", "broken", "helm-job")]
    bodies.append(bodies[0] | {"metadata": {"generation": 99}})
    assert [argo_health(body)[0] for body in bodies] == ["Healthy", "Degraded", "Suspended", "Progressing"]
    assert flux_health(scene, bodies) == ["current", "failed", "inProgress", "inProgress"]


def test_the_example_builds(cluster: Cluster, tmp_path: Path) -> None:
    (built := tmp_path / "built.yaml").write_text(cluster.kubectl("kustomize", EXAMPLE).stdout)
    spec = read_study(built).spec
    [deployment] = (each for each in yaml.safe_load_all(built.read_text()) if each["kind"] == "Deployment")
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert spec.trial.image == "halvard-digits:0.1.0"
    assert container["envFrom"][0]["configMapRef"]["name"] == spec.publish.config_map

    (tmp_path / "argocd.yaml").write_text(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {a: b}}"
    )
    component = os.path.relpath(CHECK.parent, tmp_path)
    (tmp_path / "kustomization.yaml").write_text(f"{{resources: [argocd.yaml], components: [{component}]}}")
    settings = yaml.safe_load(cluster.kubectl("kustomize", tmp_path).stdout)
    assert settings["metadata"]["name"] == "argocd-cm"
    assert settings["data"] == {"a": "b", "resource.customizations.health.halvard.dev_Study": CHECK.read_text()}
