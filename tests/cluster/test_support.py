"""The test cluster itself, so that a fault in it is not taken for Halvard's."""

from tests.support.cluster import BUSYBOX, Cluster


def test_a_pod_runs(cluster: Cluster, namespace: str) -> None:
    cluster.kubectl("run", "echo", "-n", namespace, f"--image={BUSYBOX}", "--restart=Never", "--", "echo", "hello")
    cluster.kubectl("wait", "pod/echo", "-n", namespace, "--for=jsonpath={.status.phase}=Succeeded", "--timeout=2m")
    assert cluster.kubectl("logs", "echo", "-n", namespace).stdout == "hello\n"
