import pytest

from tests.runs.importing import Importer


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)
