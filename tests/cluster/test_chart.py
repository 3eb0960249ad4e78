"""The Helm chart: its values, the rights that it grants and withholds, its upgrade and its removal."""

import json
import subprocess
from collections.abc import Callable

import pytest

from tests.support import studies
from tests.support.cluster import Cluster, Release, eventually, images
from tests.support.cluster.release import CHART
from tests.support.scenes import Scene

OPERATOR = "system:serviceaccount:halvard:halvard"
REFUSAL = "takes the right to create pods"


def may(cluster: Cluster, user: str, request: str, namespace: str) -> bool:
    answer = cluster.kubectl("auth", "can-i", *request.split(), f"--as={user}", "-n", namespace, check=False).stdout
    assert answer.startswith(("yes", "no"))
    return answer.startswith("yes")


def grant(cluster: Cluster, namespace: str, user: str, role: str) -> None:
    cluster.kubectl("create", "rolebinding", user, f"--user={user}", role, "-n", namespace)
    eventually(lambda: may(cluster, user, "list studies", namespace))


def start_endless_study(cluster: Cluster, namespace: str, image: str) -> None:
    cluster.apply(studies.study("endless", studies.command(image, seconds=3600)), namespace)
    eventually(lambda: cluster.get("study", "endless", namespace).get("status", {}).get("trials", {}).get("running"))


def test_it_lints(cluster: Cluster) -> None:
    assert "0 chart(s) failed" in cluster.helm("lint", "--strict", CHART).stdout


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("watchNamespace={a}", "watchNamespace"),
        ("watchNamespaces=a", "watchNamespaces"),
        ("watchNamespaces={Not_A_Name}", "watchNamespaces"),
        ("admissionPolicy.enabled=off", "admissionPolicy"),
        ("image.pullPolicy=Sometimes", "pullPolicy"),
    ],
)
def test_a_bad_value_is_refused_by_name(cluster: Cluster, setting: str, named: str) -> None:
    result = cluster.helm("template", CHART, "--set", setting, check=False)
    assert result.returncode != 0
    assert "schema" in result.stderr
    assert named in result.stderr


@pytest.mark.parametrize(
    ("setting", "kind"),
    [("crds.install", "CustomResourceDefinition"), ("admissionPolicy.enabled", "ValidatingAdmissionPolicy")],
)
def test_what_is_on_by_default_can_be_left_out(cluster: Cluster, setting: str, kind: str) -> None:
    assert f"kind: {kind}" in cluster.helm("template", CHART).stdout
    assert f"kind: {kind}" not in cluster.helm("template", CHART, f"--set={setting}=false").stdout


def test_the_operator_runs_under_restricted_pod_security(cluster: Cluster, operator: Release) -> None:
    labels = cluster.get("namespace", operator.namespace)["metadata"]["labels"]
    assert labels["pod-security.kubernetes.io/enforce"] == "restricted"
    [pod] = [pod for pod in operator.pods() if pod["metadata"]["name"] == operator.leader()]
    assert pod["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
    assert pod["status"]["containerStatuses"][0]["ready"]


def test_an_image_made_for_root_runs_trials_under_restricted_pod_security(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    cluster.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
    cluster.apply(studies.study("restricted", studies.command(python_image), budget={"trials": 1}), namespace)

    assert studies.phases(studies.finish(cluster, namespace, "restricted")) == ["Succeeded"]


def test_the_operator_has_no_spare_rights(cluster: Cluster, operator: Release, namespace: str) -> None:
    assert may(cluster, OPERATOR, "create pods", namespace)
    assert may(cluster, OPERATOR, "get secrets/halvard-key", operator.namespace)
    assert not may(cluster, OPERATOR, "get secrets/another", operator.namespace)
    assert may(cluster, OPERATOR, "update leases/halvard", operator.namespace)
    for request in ("create leases", "get leases/another", "update leases/another"):
        assert not may(cluster, OPERATOR, request, operator.namespace), request
    for request in ("get secrets", "create secrets", "get configmaps", "patch studies", "create rolebindings"):
        assert not may(cluster, OPERATOR, request, namespace), request


def test_the_built_in_roles_cover_studies_and_trials(cluster: Cluster, operator: Release, namespace: str) -> None:
    grant(cluster, namespace, "viewer", "--clusterrole=view")
    grant(cluster, namespace, "editor", "--clusterrole=edit")
    requests = [f"{verb} {kind}" for verb in ("list", "create", "patch", "delete") for kind in ("studies", "trials")]

    def rights(user: str) -> set[str]:
        return {request for request in requests if may(cluster, user, request, namespace)}

    assert rights("viewer") == {"list studies", "list trials"}
    assert rights("editor") == set(requests) - {"create trials", "patch trials"}


class TestAdmissionPolicy:
    STUDY = studies.study("guarded", studies.command("any"), suspend=True)

    @pytest.fixture
    def as_podless(
        self, cluster: Cluster, operator: Release, namespace: str
    ) -> Callable[..., subprocess.CompletedProcess[str]]:
        """kubectl, for a user who may do anything to studies but nothing to pods."""
        cluster.kubectl("create", "role", "studies", "--verb=*", "--resource=studies.halvard.dev", "-n", namespace)
        grant(cluster, namespace, "podless", "--role=studies")

        def kubectl(*args: str) -> subprocess.CompletedProcess[str]:
            return cluster.kubectl(*args, "--as=podless", "-n", namespace, input=json.dumps(self.STUDY), check=False)

        # A new policy takes a moment to come into force.
        eventually(lambda: REFUSAL in kubectl("create", "--filename=-", "--dry-run=server").stderr)
        return kubectl

    @pytest.mark.parametrize("flags", [[], ["--server-side"]])
    def test_without_the_right_to_create_pods_a_study_is_refused(
        self, cluster: Cluster, namespace: str, as_podless: Callable, flags: list[str]
    ) -> None:
        assert f"{REFUSAL} in namespace {namespace}" in as_podless("apply", "--filename=-", *flags).stderr
        assert cluster.items("studies", namespace) == []

    def test_with_it_a_study_is_accepted(self, cluster: Cluster, namespace: str, as_podless: Callable) -> None:
        grant(cluster, namespace, "editor", "--clusterrole=edit")
        assert "created" in cluster.apply(self.STUDY, namespace, "--as=editor").stdout

    def test_without_it_labels_can_change_but_not_the_spec(
        self, cluster: Cluster, namespace: str, as_podless: Callable
    ) -> None:
        cluster.apply(self.STUDY, namespace)
        assert "labeled" in as_podless("label", "study/guarded", "team=vision").stdout
        patch = json.dumps({"spec": {"suspend": False}})
        assert REFUSAL in as_podless("patch", "study/guarded", "--type=merge", "--patch", patch).stderr


def test_named_namespaces_need_only_roles(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    operator.install(watchNamespaces=[namespace])
    assert not cluster.items("clusterrolebindings", "default", "--selector=app.kubernetes.io/name=halvard")
    assert not may(cluster, OPERATOR, "list studies", "default")

    cluster.apply(studies.study("confined", studies.command(python_image), budget={"trials": 1}), namespace)

    assert studies.phases(studies.finish(cluster, namespace, "confined")) == ["Succeeded"]


def test_a_study_runs_on_through_an_upgrade_to_another_image(cluster: Cluster, operator: Release, scene: Scene) -> None:
    scene.begin(budget={"trials": 3, "failedTrials": 1})
    worker, image = scene.await_held(0)[0], images.next_release(cluster)

    operator.upgrade(image)

    [leader] = [pod for pod in operator.pods() if pod["metadata"]["name"] == operator.leader()]
    assert leader["spec"]["containers"][0]["image"] == image
    trials = scene.finish()
    assert [(trial["status"]["phase"], trial["status"]["attempt"]) for trial in trials] == [("Succeeded", 1)] * 3
    assert [scene.starts(number) for number in range(3)] == [[0]] * 3
    assert trials[0]["status"]["worker"] == worker


def test_studies_outlive_an_uninstall_and_go_with_their_namespace(
    cluster: Cluster, operator: Release, namespace: str, python_image: str
) -> None:
    start_endless_study(cluster, namespace, python_image)

    operator.uninstall()

    assert [len(cluster.items(kind, namespace)) for kind in ("studies", "trials", "pods")] == [1, 1, 1]

    cluster.kubectl("delete", "namespace", namespace, "--timeout=3m")

    assert "NotFound" in cluster.kubectl("get", "namespace", namespace, check=False).stderr
    assert cluster.items("pods", namespace) == []
