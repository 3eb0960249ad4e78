"""What is tuned, and the command that passes it on."""

import contextlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from halvard.drafting.options import Option
from halvard.drafting.ranges import range_of
from halvard.drafting.script import MAX_BYTES, DraftError
from tests.drafting.drafts import LR, arguments, draft, space, spec


def test_ranges_lie_around_the_defaults_and_housekeeping_is_left_alone():
    found = spec("""
        BASE = 1e-3
        OPTIMIZERS = {"adam": Adam, "sgd": SGD}
        group = parser.add_argument_group("training")
        group.add_argument("-l", "--learning-rate", dest="lr", type=float, default=BASE * 2)
        group.add_argument("--weight-decay", type=float, default=0)
        group.add_argument("-b", dest="batchSize", type=positive_int, default="24")
        group.add_argument("--optimizer", choices=list(OPTIMIZERS), default="sgd")
        group.add_argument("--nesterov", action=argparse.BooleanOptionalAction, default=True)
        group.add_argument("--dropout", type=float)
        group.add_argument("--max-epochs", type=int, default=3**4)
        parser.set_defaults(dropout=0.6)
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--device", choices=["cpu", "cuda"])
        parser.add_argument("--test-batch-size", type=int, default=100)
        parser.add_argument("--val-fraction", type=float, default=0.1)
        parser.add_argument("--hidden", type=int, nargs="+", default=[8, 8])
        parser.add_argument("--momentum", default=0.9)  # would arrive as text
        parser.add_argument("--augment", action="store_true")
        parser.add_argument("--bias", type=bool, default=True)  # "false" would be true
    """)

    assert space(found) == {
        "lr": ((7e-5, 0.06), True, 0.002),
        "weight_decay": ((1e-6, 0.1), True, None),
        "batchSize": ([6, 12, 24, 48, 96], False, 24),
        "dropout": ((0, 0.6), False, 0.6),
        "optimizer": (["adam", "sgd"], False, "sgd"),
        "nesterov": (["--nesterov", "--no-nesterov"], False, "--nesterov"),
    }
    assert (found.fidelity.name, found.fidelity.max) == ("epoch", 81)
    assert found.trial.command[2:] == [
        *("--learning-rate=$(lr)", "--weight-decay=$(weight_decay)", "-b", "$(batchSize)", "--optimizer=$(optimizer)"),
        *("$(nesterov)", "--dropout=$(dropout)", "--max-epochs=$(epoch)"),
    ]


def test_what_is_required_is_given_or_asked_for():
    source = """
        parser.add_argument("data")
        parser.add_argument("lr", type=float)
        parser.add_argument("more", nargs="*")
        parser.add_argument("--out-dir", required=True)
        parser.add_argument("--mode", choices=["$(lr)", "b"], required=True)
    """
    assert arguments(source) == ["FILL-IN", "$(lr)", "--out-dir=$(trial.directory)", "--mode=$$(lr)"]
    assert "data is required; replace FILL-IN with its value" in draft(source).notes


def test_the_subcommand_that_trains_is_taken_with_its_parents_and_one_of_rivals():
    assert arguments("""
        shared = argparse.ArgumentParser(add_help=False)
        shared.add_argument("--dropout", type=float, default=0.1)
        parser = argparse.ArgumentParser()
        parser.add_argument("--layers", type=int, default=2)
        commands = parser.add_subparsers()
        commands.add_parser("predict").add_argument("model")
        train = commands.add_parser("train", parents=[shared])
        rivals = train.add_mutually_exclusive_group()
        rivals.add_argument("--l1", type=float, default=0.1)
        rivals.add_argument("--l2", type=float, default=0.1)
    """) == ["--layers=$(layers)", "train", "--dropout=$(dropout)", "--l1=$(l1)"]


CLICK = """
@cli.command("train")
@click.argument("data")
@click.option("-l", "--lr", default=0.01)
@click.option("--bias/--no-bias", default=False)
@click.option("--epochs", type=click.IntRange(1), default=9)
def go(data, lr, bias, epochs): ...
"""
TYPER = """
app = typer.Typer()
@app.command()
def train(data: Path, lr: Annotated[float, typer.Option("-l", "--lr")] = 0.01, bias: bool = False,
          epochs: int = typer.Option(9, help="-")): ...
@app.command()
def predict(model: Path): ...
"""


@pytest.mark.parametrize("source", [CLICK, TYPER], ids=["click", "typer"])
def test_click_and_typer(source):
    assert arguments(source) == ["train", "FILL-IN", "--lr=$(lr)", "$(bias)", "--epochs=$(epoch)"]
    assert space(spec(source))["bias"] == (["--bias", "--no-bias"], False, "--no-bias")


@pytest.mark.parametrize(
    "content",
    [
        f"# é\n{LR}".encode("utf-8-sig"),
        f"# é\n{LR}".replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n# é\n{LR}".encode("latin-1"),
        f'x = "\\d"\n{LR}'.encode(),
    ],
)
def test_a_script_is_read_as_python_reads_it(content):
    assert arguments(content) == ["--lr=$(lr)"]


REFUSED = {
    "line 2: ": f"{LR}def (".encode(),
    "UTF-8": LR.encode("utf-16"),
    "line 1: .*utf-8": "x = 'é'".encode("latin-1"),
    "no options": b"",
    "worth tuning, among seed": b"parser.add_argument('--seed', type=int)",
    "over 1 MiB": b"#" * (MAX_BYTES + 1),
    "over 1000 options": LR.encode() * 1001,
    "nested over": b"x = " + b"1+" * 100_000 + b"1",
    "over 200 levels": b"x = " + b"-" * 300 + b"1",
    "too many nested": b"(" * 10_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_refused_with_the_cause(message):
    with pytest.raises(DraftError, match=message):
        draft(REFUSED[message])


@pytest.mark.parametrize("default", ["9**9**9", "1/0", "1e999", "A", "(-1)**.5", "'x' * 10**10", "N40", "open('x')"])
def test_a_default_that_is_no_plain_number_gives_no_prior(default):
    doubling = "".join(f"N{n + 1} = N{n} + N{n}\n" for n in range(40))
    source = f"A = A\nN0 = 0\n{doubling}parser.add_argument('--lr', type=float, default={default})"
    assert space(spec(source)) == {"lr": ((1e-5, 0.1), True, None)}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["lr", "wd", "dropout", "momentum", "gamma"]), st.floats(0, 1) | st.floats(-1e12, 1e12))
@example("gamma", 0.999)
def test_a_range_holds_its_default(name, default):
    if found := range_of(Option(name, f"--{name}", "float", default)):
        assert found.low < found.high
        assert found.low <= default <= found.high or (default, found.scale) == (0, "log")
        assert found.low > 0 or found.scale != "log"


NAMES = ["lr", "wd", "dropout", "batch", "momentum", "layers", "trees", "epochs", "epoch", "x", "optim", "trial.x"]
VALUES = st.none() | st.booleans() | st.integers(-2, 10**13) | st.floats(allow_nan=False) | st.text(max_size=5)
OPTIONS = st.tuples(
    st.sampled_from(["--", "-", ""]),
    st.sampled_from(NAMES) | st.text(max_size=8),
    st.sampled_from(["int", "float", "str"]),
    VALUES,
    st.none() | st.lists(VALUES, max_size=3),
    st.booleans(),
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(OPTIONS, min_size=1, max_size=5), st.text(max_size=12))
def test_any_options_and_any_text_give_a_valid_study_with_no_more_fields(options, text):
    lines = [
        f"p.add_argument({dashes + name!r}, type={kind}, default={default!r}, choices={choices!r}, required={needed})"
        for dashes, name, kind, default, choices, needed in options
    ]
    hostile = f"{text}\u2028  suspend: true\n  suspend: true\x85  suspend: true"
    lines += [f"p.add_argument({'--' + hostile!r})", f"print('val', {text!r}, 'loss', x)"]
    source = "\n".join(lines)
    with contextlib.suppress(DraftError):
        spec(source)  # it may have nothing to tune, but does not crash
    found = spec(LR.replace("--lr", "--base-lr") + source)

    assert not found.suspend
    assert all(p.min < p.max for p in found.parameters if p.numeric)


def test_each_trial_gets_an_output_folder_of_its_own():
    source = """
        parser.add_argument("--lr", type=float, default=0.1)
        parser.add_argument("--output-dir", default="outputs")
        parser.add_argument("--data-dir", default="data")
    """
    assert arguments(source) == ["--lr=$(lr)", "--output-dir=$(trial.directory)"]
    assert [option.name for option in draft(source).untouched] == ["data_dir"]
