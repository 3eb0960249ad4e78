"""Past runs from a CSV file."""

import json

import pytest

from tests.cli.project import choices, manifest
from tests.runs.importing import PARAMETERS

HEADER = "lr,width,kind,loss"
BODY = "\n0.1,64,sgd,0.5\n0.001,1024,réglé,0.25\n0.01,8,adam,-0.125\n"
CLEAN = HEADER + BODY
BEST = [
    {"lr": 0.01, "width": 8, "kind": "adam"},
    {"lr": 0.001, "width": 1024, "kind": "réglé"},
    {"lr": 0.1, "width": 64, "kind": "sgd"},
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal-commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1024", "1.024"),
    "quoted-thousands": CLEAN.replace("1024", '"1,024"'),
    "declared": "sep=;\r\n" + EUROPEAN,
    "titles": "Runs, sorted by, loss\n\nExported;2024-01-01;by;me\n" + EUROPEAN,
    "capitals": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , "),
    "empty-rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "percent": CLEAN.replace("0.5", "50%").replace("0.1,", "10 %,"),
    "minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "full-width": CLEAN.replace("0.5", "\uff10\uff0e\uff15"),
    "gaps": CLEAN + "0.2,8,sgd,NaN\n0.3,8,sgd,-inf\n0.4,8,sgd,#N/A\n0.5,8,sgd\n",
    "joined": CLEAN + CLEAN,
    "ray": "config/lr,config/train_loop_config/width,config/kind,loss" + BODY,
    "mlflow": "params.lr,params.width,params.kind,metrics.loss" + BODY,
    "wandb": "config.lr,config.width,config.kind,summary.loss" + BODY,
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_it_gives_the_same(importer, content):
    assert importer.settings(content if isinstance(content, bytes) else content.encode()) == BEST


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "has no header"),
        (HEADER.encode(), "no rows under the header"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"\x80\x04\x95\x00\x00", "is not text"),
        (b'{"lr": 1}', "is not the JSON"),
        (b"a,b\n1,2", "no column for any parameter, such as lr, among a, b"),
        (b"lr,error\n1,2", "no column for the objective loss, among lr, error; name one with --column loss="),
        (b"lr,loss,loss\n1,2,3", "both loss (column 2) and loss (column 3)"),
        (b"lr,loss\n0,1,0,5", "line 2 has 4 cells and the header 2"),
        (b'lr,loss\n1,2\n"1,2\n1,2', "line 3: unexpected end"),
        (b"lr,loss\n\n1,good", "line 3, column loss: 'good' is not a number"),
        (b"width;loss\n1.024;2", "line 2, column width: 1.024 may be a fraction or 1024"),
        (b'width,loss\n"1,024",2', "1,024 may be a fraction or 1024"),
        (b"lr,loss\n1,97%\n0.5,95", "97% is 0.97, but the study or the column also has 95"),
        (b"lr,loss,status\n1,1,FAILED", "no run to start from: 1 in state failed"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_refused_with_its_cause(importer, content, says):
    assert says in importer.refusal(content)


def test_it_accounts_for_every_run_and_column(importer):
    rows = ["7,sgd,0.9,1,1,finished", "0.2,adam,0.9,2,1,", "0.2,adam,0.8,3,1,", "0.3,lion,,4,1,"]
    rows += ["0.1,sgd,0,0,9,", "0.1,sgd,0,0,1,crashed", "0.1,sgd,0,,1,", "0.0001,sgd,0,0,1,"]
    momentum = {"name": "momentum", "type": "float", "min": 0, "max": 1, "when": {"kind": ["sgd"]}}
    settings = importer.settings(
        "\n".join(["lr,kind,momentum,loss,size,State,Notes", *rows]).encode(),
        parameters=[*PARAMETERS, momentum],
        constraints=[{"metric": "size", "max": 5}, {"metric": "speed", "min": 1}],
        forbidden=[{"below": {"lr": 0.001}}],
    )
    assert settings == [{"lr": 1, "kind": "sgd", "momentum": 0.9}, {"lr": 0.2, "kind": "adam"}, {"lr": 0.3}]
    for note in (
        "No column for width, which will be drawn",
        "No column for speed, so that constraint is not checked",
        "Columns not used: Notes.",
        "lr: 1 of the values, such as 7, cannot be taken by the study, and move to the nearest",
        "kind: 1 of the values, such as lion, cannot be taken by the study, and are dropped",
        "1 beyond the constraint on size, 1 in state crashed, 1 with no finite loss, 1 forbidden, 1 with the setting",
        "Took the best 3 of 8 runs",
    ):
        assert note in importer.notes


def test_columns_can_be_named_and_a_metric_reversed(importer):
    content = b"rate,lr,accuracy\n0.1,1,0.5\n0.2,1,0.9"
    assert importer.settings(content, "--column=lr=rate", "--column=loss=-accuracy") == [{"lr": 0.2}, {"lr": 0.1}]
    assert "did you mean loss?" in importer.refusal(content, "--column=los=accuracy")
    assert "no column for loss called acc" in importer.refusal(content, "--column=loss=acc")
    assert "NAME=COLUMN" in importer.refusal(content, "--column=loss")


def test_a_parameter_is_kept_apart_from_a_metric_of_its_name(importer):
    parameters = [{"name": "loss", "type": "categorical", "values": [1, 2]}]
    assert importer.settings(b"loss,params.loss\n2,1\n1,2", parameters=parameters) == [{"loss": 2}, {"loss": 1}]
    assert "fits two names" in importer.refusal(b"loss\n1", parameters=parameters)


def test_choices_come_back_in_their_own_type(importer):
    values = [True, False, 1, 0.5, "007", "None", "no", "1e3", "C++", "C", "a\x85😀"]
    cells = ["TRUE", "False", "1.0", ".5", "7", "none", "no", "1e3", "c++", "c", "a\x85😀"]
    content = "x,loss\n" + "\n".join(f"{cell},{rank}" for rank, cell in enumerate(cells))
    text = BLOCK.replace("{name: lr, type: float, min: 0, max: 1}", json.dumps(choices(*values[:-1])[0]))
    text = text.replace('"C"]', '"C", "a\\x85😀"]')
    assert repr([params["x"] for params in importer.settings(content.encode(), text=text)]) == repr(values)


def test_many_runs_with_two_objectives_give_the_ends_of_their_front_first(importer):
    rows = "".join(f"\n{n},{n},{min(n, 900)}" for n in range(1300, 7, -1))
    objectives = [{"metric": "loss", "direction": "minimize"}, {"metric": "speed", "direction": "maximize"}]
    widths = [s["width"] for s in importer.settings(f"width,loss,speed{rows}".encode(), objectives=objectives)]
    assert (widths[:2], len(widths), max(widths)) == ([8, 900], 32, 900)


BLOCK = """\
# Kept.
apiVersion: halvard.dev/v1alpha1
kind: Study
metadata: {name: demo}
spec:
  objectives: [{metric: loss, direction: minimize}] # é
  parameters:
    - {name: lr, type: float, min: 0, max: 1}
  trial: {function: "train:main"}
  budget: {trials: 3}
"""
LAYOUTS = {
    "plain": BLOCK,
    "windows": "\ufeff" + BLOCK.replace("\n", "\r\n").rstrip(),
    "among-others": f"kind: ConfigMap\n---\n{BLOCK}---\nkind: Secret\n",
    "spec-first": BLOCK.replace("metadata: {name: demo}\n", "") + "metadata:\n  name: demo\n",
    "indented": BLOCK.replace("  budget", "  warmStart:\n    - study: earlier\n  budget"),
    "unindented": BLOCK.replace("  budget", "  warmStart:\n  - study: earlier\n  budget"),
    "flow": BLOCK + "  warmStart: [{study: earlier}] # too\n",
    "empty": BLOCK + "  warmStart: []\n",
    "json": json.dumps(manifest(parameters=PARAMETERS), indent=2),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_manifest_keeps_its_text_and_a_second_import_adds_nothing(importer, text):
    assert importer.settings(b"lr,loss\n0.5,1\n1e-5,2", text=text) == [{"lr": 0.5}, {"lr": 1e-5}]
    assert "could not be kept" not in importer.notes
    warm = (importer.folder / "warm.yaml").read_text()
    remaining = iter(warm)
    assert all(character in remaining for character in text.lstrip("\ufeff").replace("\r", ""))
    assert importer.invoke(b"lr,loss\n0.5,1\n1e-5,2", text=warm).stdout == warm


def test_a_layout_that_cannot_be_kept_still_gives_the_study(importer):
    text = json.dumps({"kind": "List", "items": [manifest(parameters=PARAMETERS)]})
    assert importer.settings(CLEAN.encode(), text=text) == BEST
    assert "could not be kept" in importer.notes


def test_a_study_with_no_room_and_a_source_that_is_no_file_are_refused(importer):
    assert "16" in importer.refusal(CLEAN.encode(), warmStart=[{"study": f"s{n}"} for n in range(16)])
    assert "No such file" in importer.refusal(f"sqlite:///{importer.folder}/missing.db")
    assert "holds no Halvard study" in importer.refusal(importer.folder)
    assert "sesame" not in importer.refusal("postgresql://me:sesame@127.0.0.1/optuna")


def test_only_a_state_that_is_known_to_mean_success_counts(importer):
    others = ["Failure", "TIMEOUT", "ABANDONED", "incomplete", "unfinished", "In progress"]
    states = [*others, "TrialState.COMPLETE", "TERMINATED", ""]
    content = "width,loss,status" + "".join(f"\n{10 + at},{at},{state}" for at, state in enumerate(states))
    assert importer.settings(content.encode()) == [{"width": 16}, {"width": 17}, {"width": 18}]
    assert all(f"1 in state {state.lower().replace(' ', '_')}" in importer.notes for state in others)


def test_only_the_latest_revision_with_results_counts_and_only_in_halvards_own_table(importer):
    rows = b",phase,revision,width,loss\n0,Succeeded,1,8,0\n1,Succeeded,2,9,1\n2,Failed,3,10,"
    assert importer.settings(b"number" + rows) == [{"width": 9}]
    assert importer.settings(b"run" + rows) == [{"width": 8}, {"width": 9}]
