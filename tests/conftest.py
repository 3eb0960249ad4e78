"""Fixtures for the tests that need a cluster. See docs/development.md."""

import os
import platform
import secrets
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.cluster import Cluster, Release, images, obstacle


def pytest_configure() -> None:
    # Nothing that a test starts may reach the developer's own cluster.
    os.environ["KUBECONFIG"] = os.devnull
    os.environ.pop("KUBERNETES_SERVICE_HOST", None)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker("cluster")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    skipped = [report for report in terminalreporter.getreports("skipped") if "cluster" in report.keywords]
    if skipped and (reason := obstacle()):
        terminalreporter.write_line(f"Left out {len(skipped)} tests on a cluster: {reason}.", yellow=True)


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    """A bare cluster, with only the BUSYBOX image."""
    if directory := os.environ.get("HALVARD_TEST_CLUSTER"):
        yield Cluster(Path(directory))
    elif reason := obstacle():
        required = os.environ.get("CI") == "true" and platform.machine() not in ("aarch64", "arm64")
        (pytest.fail if required else pytest.skip)(f"A cluster cannot start here: {reason}.")
    else:
        with Cluster.start() as started:
            yield started


@pytest.fixture
def namespace(cluster: Cluster) -> Iterator[str]:
    name = f"test-{secrets.token_hex(4)}"
    cluster.kubectl("create", "namespace", name)
    cluster.kubectl("wait", "--for=create", "serviceaccount/default", "--namespace", name)  # pods need it
    yield name
    cluster.kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")


@pytest.fixture(scope="session")
def python_image(cluster: Cluster) -> str:
    """The name of an image on the node with nothing but Python 3."""
    return images.python(cluster)


@pytest.fixture(scope="session")
def operator_image(cluster: Cluster) -> str:
    """The name of an image on the node, built from the Dockerfile."""
    return images.operator(cluster)


@pytest.fixture(scope="module")
def release(cluster: Cluster, operator_image: str) -> Iterator[Release]:
    """Uninstalled after each module, so that it never acts on the studies of tests that do not expect it."""
    release = Release(cluster, operator_image)
    yield release
    release.uninstall()


@pytest.fixture
def operator(release: Release) -> Iterator[Release]:
    """The chart, with one replica. A test may reinstall or uninstall it: the next one gets it back."""
    try:
        if release.values != {}:
            release.install()
        yield release
    finally:
        print(f"The operator's log:\n{release.log()}")  # pytest shows this only if the test fails
