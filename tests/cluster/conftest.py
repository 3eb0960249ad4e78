import contextlib

import pytest

from tests.support.cluster import REPOSITORY
from tests.support.cluster.process import OperatorProcess
from tests.support.scenes import Scene


@pytest.fixture
def storage(cluster, namespace, tmp_path):
    """The folder behind the claim named `storage`."""
    tmp_path.chmod(0o777)
    size = {"storage": "1Gi"}
    common = {"accessModes": ["ReadWriteMany"], "storageClassName": namespace}
    volume = common | {"capacity": size, "hostPath": {"path": str(tmp_path)}}
    for kind, name, spec in (
        ("PersistentVolume", namespace, volume),
        ("PersistentVolumeClaim", "storage", common | {"resources": {"requests": size}}),
    ):
        cluster.apply({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}, namespace)
    return tmp_path


@pytest.fixture(scope="module")
def crds(cluster):
    """For tests without the chart."""
    cluster.kubectl("apply", "--server-side", "--force-conflicts", "--filename", REPOSITORY / "crds")
    cluster.kubectl("wait", "--for=condition=Established", "--filename", REPOSITORY / "crds")


@pytest.fixture
def scene(cluster, namespace, storage, python_image):
    return Scene.set(cluster, namespace, storage, python_image)


@pytest.fixture
def start_operator(cluster, crds, namespace):
    """Starts an OperatorProcess, which is killed when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            OperatorProcess.start(cluster, namespace, *flags, **options)
        )
