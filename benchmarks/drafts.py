"""How good drafts are, with and without a language model: python -m benchmarks.drafts [SCRIPT...]

Each script in benchmarks/scripts is drafted, and the draft runs as it is but for a smaller budget. The model is the one
that HALVARD_LLM_URL names. Without one, only the plain drafts run.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import command
from halvard.api.manifest import read_study
from halvard.language.client import from_environment
from halvard.local.folder import StudyFolder

SCRIPTS = Path(__file__).with_name("scripts")
HALVARD = Path(sys.executable).with_name("halvard")
# The metric that each script's author would tune, as a draft would call it.
OBJECTIVES = {
    "network": ("Val acc", "maximize"),
    "kernel": ("test_rmse", "minimize"),
    "neighbours": ("Accuracy", "maximize"),
    "corridor": ("mean_return", "maximize"),
    "ratings": ("valid_mae", "minimize"),
    "boosting": ("holdout_deviance", "minimize"),
}


def drafted(name: str, manifest: Path, *options: str) -> dict[str, object]:
    started = time.monotonic()
    notes = subprocess.run(
        [HALVARD, "draft", SCRIPTS / f"{name}.py", "-o", manifest, *options], check=True, capture_output=True, text=True
    ).stderr.splitlines()[1:]
    spec = read_study(manifest).spec
    return {
        "seconds": round(time.monotonic() - started, 1),
        "right objective": (spec.objectives[0].metric, spec.objectives[0].direction) == OBJECTIVES[name],
        "parameters": len(spec.parameters),
        "from the model": re.findall(r"model's guess\.\n +- (.*)", manifest.read_text()),
        "notes": notes,
    }


def best(manifest: Path, trials: int, seed: int) -> float | None:
    """None if no trial succeeded."""
    study, folder = manifest.with_suffix(".run.yaml"), manifest.with_suffix(f".{seed}")
    budget = f"budget: {{trials: {trials}}}\n  search: {{seed: {seed}}}"
    study.write_text(re.sub("budget: .*", budget, manifest.read_text()))
    subprocess.run([HALVARD, "run", study, "--dir", folder], capture_output=True)
    winner = StudyFolder(folder).study().status.best
    return winner and round(winner.score, 4)


def main() -> None:
    parser = command.parser(__doc__, seeds=1)
    parser.add_argument("scripts", nargs="*", default=list(OBJECTIVES))
    parser.add_argument("--trials", type=int, default=6, help="0 only drafts (default: %(default)s)")
    args = command.start(parser)
    ways = {"plain": ["--no-model"]} | ({"model": []} if from_environment() else {})
    with tempfile.TemporaryDirectory() as folder:
        for name in args.scripts:
            scores = {}  # by spec, since the same study need not run twice
            for way, options in ways.items():
                manifest = Path(folder, f"{name}-{way}.yaml")
                row = drafted(name, manifest, *options)
                spec = read_study(manifest).spec.model_dump_json()
                if args.trials and row["right objective"] and spec not in scores:
                    scores[spec] = [best(manifest, args.trials, seed) for seed in args.seeds]
                print(name, way, json.dumps(row | {"best": scores.get(spec)}), flush=True)


if __name__ == "__main__":
    main()
