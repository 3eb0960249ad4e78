import shlex
import sys
import tomllib

import pytest

from halvard_tasks import extras
from tests.support.cluster import REPOSITORY


@pytest.mark.parametrize("extra", extras.LIBRARIES)
def test_the_command_installs_what_the_project_declares_into_this_python(extra):
    declared = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["optional-dependencies"][extra]
    command = shlex.split(extras.remedy(extra).partition("with: ")[2])
    assert command == [sys.executable, "-m", "pip", "install", *declared]


def test_only_what_is_asked_for_is_required(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    extras.require("insight", LookupError, "plotly")
    with pytest.raises(LookupError, match=r"^This needs pandas\. Install"):
        extras.require("insight", LookupError)
