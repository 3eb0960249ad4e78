"""The optional libraries, and the command that installs them."""

import importlib.util
import shlex
import sys

# By extra and module, as pyproject.toml declares them. An editable install's metadata may be out of date.
LIBRARIES = {
    "insight": {"pandas": "pandas>=2.2", "plotly": "plotly>=6"},
    "tabular": {
        "lightgbm": "lightgbm>=4.5",
        "pandas": "pandas>=2.2",
        "pyarrow": "pyarrow>=17",
        "python_calamine": "python-calamine>=0.3",
    },
    "torch": {"PIL": "pillow>=10.3", "torch": "torch>=2.5"},
}


def require(extra: str, error: type[Exception], *modules: str) -> None:
    """Raises `error` unless these modules of the extra are installed, or by default all of them."""
    if lacking := [name for name in modules or LIBRARIES[extra] if not importlib.util.find_spec(name)]:
        raise error(f"This needs {', '.join(lacking)}. {remedy(extra)}")


def remedy(extra: str) -> str:
    """It names the libraries: Halvard is on no index, where `halvard[extra]` could be anyone's package."""
    command = shlex.join([sys.executable, "-m", "pip", "install", *LIBRARIES[extra].values()])
    return f"Install the {extra} extra with: {command}"
