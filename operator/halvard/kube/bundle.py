"""The worker as a zip in a ConfigMap, so that an image needs nothing but Python and always matches the operator."""

import base64
import functools
import hashlib
import io
import zipfile
from pathlib import Path

import prometheus_client

import halvard_trial
from halvard.api import names
from halvard.api.base import Metadata
from halvard.kube import children
from halvard.kube.api import Body
from halvard_trial.protocol import OLD_PYTHON

FILE = "worker.zip"
MAIN = f"""\
import sys

if sys.version_info < (3, 10):
    sys.exit({OLD_PYTHON})

from halvard_trial.__main__ import main

main()
""".encode()


@functools.cache
def archive() -> bytes:
    """The same sources give the same bytes."""
    sources = {"__main__.py": MAIN}
    for package in (halvard_trial, prometheus_client):
        root = Path(package.__path__[0])
        sources |= {str(file.relative_to(root.parent)): file.read_bytes() for file in sorted(root.rglob("*.py"))}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, source in sources.items():
            bundle.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@functools.cache
def digest() -> str:
    return hashlib.sha256(archive()).hexdigest()[:10]


def name(study: Metadata) -> str:
    return f"{names.stem(study)}-worker-{digest()}"


def config_map(study: Metadata) -> Body:
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": children.metadata(study, name(study)),
        "immutable": True,
        "binaryData": {FILE: base64.b64encode(archive()).decode()},
    }
