"""A real one-node Kubernetes for tests and benchmarks, with no Docker. See docs/development.md."""

from tests.support.cluster.cluster import BUSYBOX, Cluster, eventually
from tests.support.cluster.release import Release
from tests.support.cluster.tools import REPOSITORY, obstacle

__all__ = ["BUSYBOX", "REPOSITORY", "Cluster", "Release", "eventually", "obstacle"]
