import pytest

from halvard.api.validation import parse_study
from halvard.local.claim import claim
from halvard.local.folder import StudyFolder
from halvard.studies import open_study
from tests.cli.project import manifest

PARAMETERS = [
    {"name": "lr", "type": "float", "min": 1e-6, "max": 1, "log": True},
    {"name": "layers", "type": "int", "min": 1, "max": 8},
    {"name": "mode", "type": "categorical", "values": ["sgd", "a,b", "c:d", "it's $(x)\n", 1, "1", True, 0.5]},
]


@pytest.fixture
def folder(tmp_path):
    return StudyFolder(tmp_path / "demo")


@pytest.fixture
def apply(folder):
    """What `halvard run` does with a manifest before its first trial."""

    def apply(**spec):
        with claim(folder, parse_study(manifest(**{"parameters": PARAMETERS} | spec))) as study:
            return study

    return apply


@pytest.fixture
def source(folder, apply):
    apply()
    return open_study(folder.path)
