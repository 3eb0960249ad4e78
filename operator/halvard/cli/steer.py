"""The `steer` command."""

from collections.abc import Sequence

from halvard.api.study import Study
from halvard.cli import text
from halvard.cli.terminal import Terminal
from halvard.studies import Source, settings, steering
from halvard.studies.patches import Patch


def steer(source: Source, priors: Sequence[str], picks: Sequence[str], *, only_print: bool) -> None:
    study, done = source.study(), []
    patch: Patch = []

    def so_far() -> Study:
        return steering.after(study, patch) if patch else study

    for name, value, confidence in (settings.prior_in(study, each) for each in priors):
        patch += steering.prior(study, name, value, confidence)
        done.append(f"The prior is now {text.pairs({name: value})}, with {confidence} confidence.")
    for params in (settings.params_in(study, each) for each in picks):
        patch += steering.hand_pick(so_far(), params)
        done.append(f"Queued {text.pairs(params)}.")
    if only_print:
        print(steering.as_text(study, patch), end="")
        return
    source.edit(patch)
    terminal = Terminal()
    for line in done:
        terminal.say(line)
    if study.status.phase not in ("Pending", "Running"):
        terminal.say("The study is not running. This counts once it carries on, and has budget left.", "yellow")
