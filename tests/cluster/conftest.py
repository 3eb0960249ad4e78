import pytest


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
