"""What each feature costs at a usual size and at ten times it: python -m benchmarks.growth [SECTION...]

The figures are CPU time, of this process and of the commands that it runs, so other work on the machine hardly counts.
Nor does waiting for a disk. A ratio is the larger size's figure over the smaller's: for a whole job, 10 is linear.
"""

import argparse
import compileall
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import halvard
import halvard_tasks
import halvard_trial
from benchmarks import command, growth_inputs, local
from halvard.analysis import Analysis
from halvard.insight.plots import EXPLAINED, FIGURES
from halvard.search.samplers import SAMPLERS
from halvard.search.schedulers import SCHEDULERS

Case = tuple[str, int, str, Callable[[int], float]]  # a name, the usual size, its unit, and the figure for a size


def seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    work()
    return used() - before


def cli(folder: Path, *arguments: object) -> float:
    line = [local.HALVARD, *map(str, arguments)]
    run = partial(subprocess.run, line, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def checked() -> None:
        if (ended := run()).returncode:
            raise SystemExit(f"{' '.join(line)} failed:\n{ended.stderr[-2000:]}")

    return seconds(checked)


def per_trial(trials: int, **spec) -> float:
    made = []
    return 1000 * seconds(lambda: made.extend(growth_inputs.study(trials, **spec).trials)) / len(made)


def samplers(_: Path) -> Iterator[Case]:
    """Milliseconds a trial"""
    for name in [name for name in SAMPLERS if name not in ("llm", "bohb", "priorband")]:
        for objectives in (1, 2):
            work = partial(per_trial, sampler=name, objectives=objectives, fidelity=False)
            yield f"`{name}`" + ", two objectives" * (objectives > 1), 50, "trials", work

    def wide(parameters: int, values: int) -> float:
        return per_trial(50, sampler="gp", fidelity=False, **growth_inputs.wide(parameters, values))

    yield "`gp`, categorical, 50 trials", 12, "parameters of 8 values", lambda size: wide(size, 8)
    yield "`gp`, categorical, 50 trials", 10, "values for each of 6", lambda size: wide(6, size)


def schedulers(_: Path) -> Iterator[Case]:
    """Milliseconds a trial, with its reports"""
    for name, promotion in [*((name, None) for name in SCHEDULERS), ("asha", "resume")]:
        for objectives in (1,) if name in ("median", "pbt") else (1, 2):
            title = f"`{name}`" + f", `{promotion}`" * bool(promotion) + ", two objectives" * (objectives > 1)
            yield (
                title,
                100,
                "trials",
                partial(per_trial, objectives=objectives, **growth_inputs.under(name, promotion)),
            )


def stored(scratch: Path, trials: int, state: str = "finished") -> Path:
    path = scratch / f"{state}-{trials}"
    return path if path.exists() else growth_inputs.folder(path, trials, state)


def library(scratch: Path) -> Iterator[Case]:
    """Seconds"""
    loaded = cache(lambda trials: halvard.load(stored(scratch, trials)))

    def restart(trials: int) -> float:
        spec, found = loaded(trials).study.spec.model_copy(deep=True), loaded(trials).results.trials
        spec.budget.trials += 1
        return seconds(lambda: halvard.Search(spec, found).ask())

    def on_study(work: Callable[[Analysis], object]) -> Callable[[int], float]:
        return lambda trials: seconds(partial(work, loaded(trials)))

    def frame(trials: int) -> float:
        folder = stored(scratch, trials)
        return seconds(lambda: halvard.load(folder).frame())

    loaded(100).frame()  # so that no row pays for an import
    for name in FIGURES:
        loaded(100).figure(name)
    yield "A restart, up to its first `ask`", 1000, "trials", restart
    yield "`load(...).frame()`", 1000, "trials", frame
    yield "`explain()`", 1000, "trials", on_study(lambda study: study.explain())
    for name in FIGURES:
        title = f'`figure("{name}")`' + ", once explained" * (name in EXPLAINED)
        yield title, 1000, "trials", on_study(lambda study, name=name: study.figure(name))


def commands(scratch: Path) -> Iterator[Case]:
    """Seconds, with Python's start"""

    def on_folder(verb: str, *options: str, state: str = "finished") -> Callable[[int], float]:
        return lambda trials: cli(scratch, verb, stored(scratch, trials, state), *options)

    yield "`--help`", 1000, "trials", on_folder("--help")
    for verb, *options in map(str.split, ("status", "best", "trials", "trials -o csv", "logs", "logs 7", "explain")):
        yield f"`{' '.join([verb, *options])}`", 1000, "trials", on_folder(verb, *options)
    yield "`status`, interrupted", 1000, "trials", on_folder("status", state="interrupted")
    yield "`trials -o csv`, all on the front", 1000, "trials", on_folder("trials", "-o", "csv", state="front")
    yield "`report`", 1000, "trials", on_folder("report", "-o", "report.html")
    yield "`steer`", 1000, "trials", on_folder("steer", "--prior", "lr=0.01:high")


def files(scratch: Path) -> Iterator[Case]:
    """Seconds, with Python's start"""

    def on_file(name: str, content: Callable[[int], str], line: str) -> Callable[[int], float]:
        def measure(size: int) -> float:
            (scratch / name).write_text(content(size))
            return cli(scratch, *line.format(name, size).split())

        return measure

    def run(trials: int) -> float:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        return cli(folder, *local.halvard(folder, trials)[1:])

    inputs = growth_inputs
    (scratch / "for.json").write_text(inputs.manifest(8))
    yield "`validate`", 12, "parameters", on_file("study.json", inputs.manifest, "validate {}")
    yield "`draft --no-model`", 12, "options", on_file("train.py", inputs.script, "draft {} --no-model")
    yield "`run`, with its workers", 100, "trials", run
    yield "`import katib`", 10, "Experiments", on_file("katib.yaml", inputs.experiments, "import katib {}")
    yield "`import runs`", 1000, "runs", on_file("runs.csv", inputs.runs, "import runs {} --for for.json")
    fit = "fit {} --target y --trials 4 --jobs 1 -o {}.halvard"
    yield "`fit --trials 4`", 1000, "rows", on_file("table.csv", inputs.table, fit)
    yield "`predict`", 10_000, "rows", on_file("new.csv", inputs.table, "predict 1000.halvard {}")


SECTIONS = {section.__name__: section for section in (samplers, schedulers, library, commands, files)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.set_defaults(seeds=1, first_seed=0)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--only", nargs="+", default=[""], help="the rows whose names contain one of these")
    parser.add_argument("--times", type=int, default=1, help="multiplies the usual sizes")
    parser.add_argument("--folder", type=Path, help="keep the studies here, and use them again")
    args = command.start(parser)
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}")
    for package in (halvard, halvard_tasks, halvard_trial):  # as pip does on installing them
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)
    growth_inputs.study(20, sampler="forest", fidelity=False)  # so that no row pays for an import
    with tempfile.TemporaryDirectory() as scratch:
        for section in (SECTIONS[name] for name in args.sections or SECTIONS):
            print(f"\n| {section.__doc__} | Usual size | At it | At ten times | Ratio |\n|{' --- |' * 5}")
            for name, usual, unit, measure in section((args.folder or Path(scratch)).resolve()):
                if any(part in name for part in args.only):
                    size = usual * args.times
                    small, large = measure(size), measure(10 * size)
                    digits = 3 if small < 0.1 else 2
                    figures = f"{small:.{digits}f} | {large:.{digits}f} | {large / small:.1f}"
                    print(f"| {name} | {size:,} {unit} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
