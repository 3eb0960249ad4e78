from collections.abc import Iterator
from pathlib import Path

import pytest

from halvard.api.crds import study_crd, trial_crd
from halvard.api.generate import files

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize("name", files())
def test_generated_files_are_current(name: str) -> None:
    current = (REPOSITORY / name).read_text(encoding="utf-8") == files()[name]
    assert current, f"{name} is stale: run python -m halvard.api.generate"


def listed_fields(node: dict, *, in_list: bool = False) -> Iterator[dict]:
    for child in node.get("properties", {}).values():
        yield from [child] if in_list else []
        yield from listed_fields(child, in_list=in_list)
    if "items" in node:
        yield from listed_fields(node["items"], in_list=True)


@pytest.mark.parametrize("crd", [study_crd(), trial_crd()], ids=["study", "trial"])
def test_no_default_stands_inside_a_list_where_it_would_show_as_drift(crd: dict) -> None:
    fields = list(listed_fields(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]))
    assert fields
    assert [field for field in fields if "default" in field] == []
