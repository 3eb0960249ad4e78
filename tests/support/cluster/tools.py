"""Installs the programs that make up the cluster, once for each user."""

import contextlib
import fcntl
import functools
import hashlib
import os
import platform
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "halvard-tests")

DEBIAN_PACKAGES = ["buildah", "busybox-static", "conntrack", "containerd", "debootstrap", "iproute2", "iptables"]
CONDA_PACKAGES = [
    "cni-plugins=1.3",
    "etcd=3.4",
    "kubernetes-client=1.34",
    "kubernetes-helm=4.2",
    "kubernetes-node=1.34",
    "kubernetes-server=1.34",
    "prometheus=2.34",  # Debian's build cannot discover pods
    "runc=1.4",
]


def obstacle() -> str | None:
    """Why no cluster can start on this machine, if none can."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "it needs x86-64 Linux"
    if os.geteuid() != 0:
        return "it needs root"
    return next((f"it needs {name}" for name in ("micromamba", "apt-get") if not shutil.which(name)), None)


def run(*command: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    """As subprocess.run with its output captured, but a failure shows that output."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    if check and result.returncode:
        raise RuntimeError(f"{' '.join(words)} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


@contextlib.contextmanager
def lock(name: str) -> Iterator[None]:
    """Lets test runs that go on side by side share the cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: object, make: Callable[[Path], object]) -> Path:
    """What `make` created for this recipe. A changed recipe has another path, and half-made work is thrown away."""
    path = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    with lock(name):
        if not (path / "complete").exists():
            shutil.rmtree(path, ignore_errors=True)
            make(path)
            (path / "complete").touch()
    return path


def apt_install(packages: list[str]) -> None:
    with lock("apt"):
        states = run("dpkg-query", "--show", "--showformat=${db:Status-Status} ", *packages, check=False)
        if states.stdout.split() != ["installed"] * len(packages):
            # A third party's broken package source must not stop this; the install fails if Debian's own is.
            run("apt-get", "update", check=False)
            unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            run("apt-get", "install", "--yes", "--no-install-recommends", *packages, env=unattended)


@functools.cache
def install() -> Path:
    """Returns the prefix of the programs from conda-forge."""
    apt_install(DEBIAN_PACKAGES)
    return cached(
        "tools",
        CONDA_PACKAGES,
        lambda prefix: run("micromamba", "create", "--yes", "--prefix", prefix, "-c", "conda-forge", *CONDA_PACKAGES),
    )
