"""Files as people and tools save them, and files that nobody would write."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from halvard.api.manifest import read_study
from halvard.api.validation import cluster_problems
from halvard.api.writing import to_yaml
from halvard.katib.importer import convert_all
from halvard.katib.reading import read_objects
from tests.katib.experiments import algorithm, experiment, imported, job, listed, ranged, refusal, trial

BODY = experiment(parameters=[listed("x", "naïve", "0.10")])
TEXT = yaml.safe_dump(BODY, allow_unicode=True)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"---\n# nothing\n---\n{TEXT}---\n...\n".encode(),
        TEXT.replace("'0.10'", "0.10").replace("feasibleSpace:", "feasibleSpace:\n      step: null").encode(),
        TEXT.replace("objective:", "objective:\n    <<: &base {type: minimize}").encode(),
        json.dumps({"kind": "List", "items": [BODY]}, indent="\t").encode(),
    ],
    ids=["windows", "utf-16", "empty documents", "unquoted and null", "anchor", "list with tabs"],
)
def test_every_way_of_saving_it_gives_the_same_study(content: bytes) -> None:
    assert imported(content) == imported(BODY)
    assert imported(content).spec["parameters"][0]["values"] == ["naïve", "0.10"]


BOMB = "kind: A\na0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TEXT.encode("cp1252"), "save it as UTF-8"),
        (TEXT.replace("  ", "\t").encode(), "indent with spaces"),
        (TEXT.replace("maxTrialCount: 6", "maxTrialCount: 6\n  maxTrialCount: 7").encode(), "is given twice"),
        (BOMB.encode(), "grows too large"),
        (b"kind: A\na: &a [*a]", "grows too large"),
        (b"[" * 100, "nested over"),
        (b"just words", "has no kind"),
        (b"", "no Katib Experiment was given"),
        (TEXT.replace("v1beta1", "v1alpha3").encode(), "is not one of kubeflow.org/v1beta1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused(content: bytes, words: str) -> None:
    assert words in refusal(content)


def test_what_the_server_and_katibs_webhook_add_changes_nothing() -> None:
    stored = experiment(
        template={
            "successCondition": 'status.conditions.#(type=="Complete")#|#(status=="True")#',
            "failureCondition": 'status.conditions.#(type=="Failed")#|#(status=="True")#',
        },
        objective=BODY["spec"]["objective"] | {"metricStrategies": [{"name": "loss", "value": "min"}]},
        parameters=BODY["spec"]["parameters"],
        metricsCollectorSpec={"collector": {"kind": "StdOut"}},
        parallelTrialCount=3,
        resumePolicy="Never",
    )
    stored["metadata"] |= {
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(BODY)},
        "creationTimestamp": "2025-01-02T03:04:05Z",
        "finalizers": ["update-prometheus-metrics"],
        "managedFields": [{"fieldsV1": {"f:spec": {".": {}}}}],
        "uid": "1234",
    }
    assert imported(stored | {"status": {"trials": 6, "currentOptimalTrial": {"observation": {}}}}) == imported(BODY)


def test_unknown_fields_are_named() -> None:
    notes = imported(experiment(parallelTrailCount=2, parameters=[ranged(min="0", max="1", colour="red")])).notes
    assert "spec.parallelTrailCount: is not known, and is left out; did you mean parallelTrialCount?" in notes
    assert "spec.parameters[0].feasibleSpace.colour: is not known" in notes


def test_one_refusal_does_not_hold_back_the_others() -> None:
    result = imported(experiment(name="a"), experiment(name="b", algorithm=algorithm("enas")), BODY, code=2)
    assert [study["metadata"]["name"] for study in yaml.safe_load_all(result.text)] == ["a", "demo"]
    assert "Experiment b is not imported" in result.notes


TRICKY = [
    "",
    "y",
    "1e3",
    "0o7",
    "1_0",
    "~",
    "<<",
    "=",
    "2025-01-02",
    "-0",
    ".inf",
    "a: b",
    "- a",
    " a\n",
    "\x85",
    "1:30",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TRICKY) | st.text() | st.text("019.e-+_x"), min_size=1))
def test_what_is_written_is_read_back_the_same(texts: list[str]) -> None:
    body = {"kind": "A", "spec": {"list": texts, "map": dict.fromkeys(texts, 1e-7), "nested": [texts[0], {}]}}
    assert read_objects(to_yaml([body]).encode(), "") == [body]


RICH = job(
    {"args": ["${trialParameters.p1}", "/c/m.log"], "env": [{"name": "A", "value": "b"}], "volumeMounts": [{}]}
    | {"resources": {"limits": {"nvidia.com/gpu": 1}, "requests": {"cpu": 1}}},
    {"volumes": []},
    activeDeadlineSeconds=5,
) | {"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "q"}}}
SEEDS = [
    [
        experiment(
            RICH,
            {"successCondition": "", "primaryPodLabels": {}},
            algorithm=method,
            earlyStopping=algorithm("medianstop", start_step=2),
            parameters=[
                ranged(min="1", max="3", step="1", distribution="logNormal"),
                listed("y", "1", kind="discrete"),
            ],
            metricsCollectorSpec={
                "collector": {"kind": "File"},
                "source": {"filter": {"metricsFormat": ["(a)(b)"]}, "fileSystemPath": {"path": "/c/m.log"}},
            },
        ),
        trial("Succeeded", "1", x="2", y="1"),
    ]
    for method in (
        algorithm("grid", random_state=1),
        algorithm("bayesianoptimization", acq_func="EI"),
        algorithm("hyperband", resource_name="y", r_l=9, eta=3),
        algorithm("pbt", n_population=5, suggestion_trial_dir="/c"),
    )
]
WORDS = [
    "1e308",
    "-1e308",
    "1e-320",
    "nan",
    "9" * 30,
    "-1",
    "0",
    "int",
    "double",
    "normal",
    "/",
    "$(x)",
    "${",
    "'",
    "a",
]
JUNK = st.recursive(
    st.sampled_from([None, True, 0, -1, 2.5, 2**62, 1e300, *WORDS, "${trialParameters.p0}"])
    | st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "spec", "a"]), inner),
    max_leaves=2,
)


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(SEEDS), st.lists(st.tuples(st.integers(0, 999), JUNK), max_size=3))
def test_any_damage_gives_a_valid_study_or_a_refusal(
    tmp_path_factory: pytest.TempPathFactory, seed: list[dict], damage: list[tuple[int, Any]]
) -> None:
    objects = copy.deepcopy(seed)
    for index, junk in damage:
        spots = [spot for each in objects for spot in places(each) if spot[0] is not each or spot[1] != "kind"]
        parent, key = spots[index % len(spots)]
        parent[key] = copy.deepcopy(junk)
    content = "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in objects)
    [outcome], _ = convert_all(read_objects(content.encode(), ""))
    assert outcome.study or (damage and outcome.refusal), outcome
    if outcome.study:
        path: Path = tmp_path_factory.getbasetemp() / "damaged.yaml"
        path.write_bytes(to_yaml([outcome.study]).encode())
        assert not cluster_problems(read_study(path))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.binary(max_size=3))
def test_damaged_bytes_never_crash(start: int, length: int, junk: bytes) -> None:
    result = imported(TEXT.encode()[:start] + junk + TEXT.encode()[start + length :], code=None)
    assert result.text or result.notes
