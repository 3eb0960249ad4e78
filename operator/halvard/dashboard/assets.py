"""The files of the page. All are on this machine: Plotly's script comes from its Python package."""

from importlib.util import find_spec
from pathlib import Path

from halvard.studies import StudyError
from halvard_tasks import extras

STATIC = Path(__file__).parent / "static"
NOWHERE = "'none'"


def plotly_script() -> Path:
    found = find_spec("plotly")
    if not (found and found.origin):
        raise StudyError(f"The dashboard draws with Plotly. {extras.remedy('insight')}")
    return Path(found.origin).parent / "package_data" / "plotly.min.js"


def modules() -> dict[str, Path]:
    return {path.relative_to(STATIC).as_posix(): path for path in sorted(STATIC.rglob("*.js"))}


def page(assets: str) -> str:
    return (STATIC / "index.html").read_text(encoding="utf-8").replace("<!-- assets -->", assets)


def policy(origin: str, scripts: str) -> str:
    """Plotly sets styles inline, and exports pictures through blobs."""
    return (
        f"default-src 'none'; script-src {scripts}; style-src {origin} 'unsafe-inline'; "
        f"connect-src {origin or NOWHERE}; img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
