from pathlib import Path

import pytest

from tests.cli.project import Project


@pytest.fixture
def project(tmp_path: Path) -> Project:
    """Ready to run: three trials of a function whose loss is its parameter."""
    project = Project(tmp_path)
    project.program("def main(trial): return trial.params['x']")
    project.study()
    return project
