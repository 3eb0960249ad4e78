"""Builds images with no registry and no Docker, and puts them on a cluster's node. Each function returns the name."""

import ast
import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.cluster import tools
from tests.support.cluster.cluster import Cluster

PYTHON = "localhost/python:test"
DEBOOTSTRAP = ["debootstrap", "--variant=minbase", "--include=python3,python3-venv,libgomp1", "bookworm"]
NEEDLESS = ["var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale", "usr/share/man"]


def python(cluster: Cluster) -> str:
    """Debian with Python 3 and no package for it. It also stands in for the Dockerfiles' default base."""
    cluster.load(_python_archive())
    return PYTHON


def operator(cluster: Cluster) -> str:
    """The tag is the image's id, so a release that is upgraded to a new build restarts."""
    image = _build(tools.REPOSITORY)
    return _load(cluster, image, f"halvard:build-{image[:12]}")


def next_release(cluster: Cluster) -> str:
    """The operator with other source for its workers, to upgrade to."""
    edit = "for file in /opt/halvard/lib/*/site-packages/halvard_trial/__init__.py; do echo 'NEXT = 1' >> $file; done"
    with tempfile.TemporaryDirectory() as context:
        Path(context, "Dockerfile").write_text(f"FROM {_build(tools.REPOSITORY)}\nUSER 0\nRUN {edit}\nUSER 65532\n")
        return _load(cluster, _build(Path(context)), "halvard:next")


@functools.cache
def tasks(cluster: Cluster, operator_image: str) -> str:
    """The built-in trainers, under the name that the chart expects by default."""
    return _load(cluster, _build(tools.REPOSITORY, "--target=tasks"), f"{operator_image}-tasks")


def example(cluster: Cluster, folder: Path, name: str) -> str:
    return _load(cluster, _build(folder), name)


def _python_archive() -> Path:
    def make(folder: Path) -> None:
        root = folder / "root"
        root.mkdir(parents=True)
        tools.run(*DEBOOTSTRAP, root)
        for path in NEEDLESS:
            shutil.rmtree(root / path)
        with (folder / "image.tar").open("wb") as archive:
            subprocess.run([sys.executable, tools.HERE / "image", root, PYTHON, "python3"], stdout=archive, check=True)
        shutil.rmtree(root)

    recipe = (DEBOOTSTRAP, NEEDLESS, PYTHON, (tools.HERE / "image").read_text())
    return tools.cached("python", recipe, make) / "image.tar"


def _buildah(*args: object) -> str:
    store = tools.CACHE / "buildah"
    return tools.run("buildah", "--root", store / "images", "--runroot", store / "run", *args).stdout.strip()


def _build(context: Path, *more: str) -> str:
    """Returns the image's id. Layers are cached by their instructions and the content that they copy."""
    base = _buildah("pull", "--quiet", f"docker-archive:{_python_archive()}")
    with tempfile.TemporaryDirectory() as scratch, tools.lock("build"):
        identity = Path(scratch, "id")
        options = ["--layers", "--isolation=chroot", f"--build-arg=BASE={base}", f"--iidfile={identity}"]
        _buildah("build", *options, *more, *_pip_volumes(Path(scratch)), context)
        return identity.read_text().removeprefix("sha256:")


def _pip_volumes(scratch: Path) -> list[str]:
    """Lets pip in a build find packages where this machine's pip does. None of it stays in the image."""
    listing = tools.run(sys.executable, "-m", "pip", "config", "list").stdout
    settings = {}
    for line in reversed(listing.splitlines()):  # the environment's come first, and must win
        key, _, value = line.partition("=")
        if (name := key.rpartition(".")[2]) in ("cert", "find-links", "index-url"):
            settings[name] = ast.literal_eval(value)
    config = scratch / "pip.conf"
    config.write_text("[global]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items()))
    paths = [value for value in settings.values() if value.startswith("/")]
    return [f"--volume={config}:/etc/pip.conf:ro", *(f"--volume={path}:{path}:ro" for path in paths)]


def _load(cluster: Cluster, image: str, name: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "image.tar")
        _buildah("push", "--quiet", image, f"docker-archive:{archive}:{name}")
        cluster.load(archive)
    return name
