"""The schema for editors, as the jsonschema library reads it."""

import json

import pytest
from jsonschema import Draft7Validator

from halvard.api.json_schema import json_schema
from halvard.api.schema import schema_of
from halvard.api.shape import shape_problems
from halvard.api.study import Study
from halvard.api.tasks import filled
from tests.api.cases import BAD, GOOD
from tests.api.manifests import study

VALIDATOR = Draft7Validator(json_schema())


def valid(manifest: dict) -> bool:
    return VALIDATOR.is_valid(json.loads(json.dumps(manifest)))


def test_it_is_a_valid_schema() -> None:
    Draft7Validator.check_schema(VALIDATOR.schema)


def test_it_accepts_every_good_study() -> None:
    assert [name for name, changes in GOOD.items() if not valid(study(changes))] == []


def test_it_refuses_the_bad_studies_whose_types_or_limits_are_wrong() -> None:
    manifests = {name: study(bad.changes) for name, bad in BAD.items()}
    whole = {name: manifest | {"spec": filled(manifest["spec"])} for name, manifest in manifests.items()}
    misshapen = {name for name, manifest in whole.items() if any(shape_problems(manifest, schema_of(Study), ""))}
    refused = {name for name, manifest in manifests.items() if not valid(manifest)}
    assert len(refused) > 30
    assert refused == misshapen - {
        "repeated-name",  # JSON Schema has no lists with unique keys
        "huge-seed",  # nor a largest integer
        "name-with-newline",  # Python's $ allows a last newline, unlike an editor's
    }


@pytest.mark.parametrize("missing", ["apiVersion", "kind", "metadata", "spec"])
def test_it_wants_a_whole_manifest(missing: str) -> None:
    assert not VALIDATOR.is_valid({key: value for key, value in study({}).items() if key != missing})
