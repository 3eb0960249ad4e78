"""Seconds until each view of the dashboard is drawn in Chromium: python -m benchmarks.dashboard

Each round starts `halvard ui` afresh on a study folder, and opens it in a new browser profile as soon as it prints its
address, so nothing is cached but the files, by the kernel. A view is drawn once all of its figures have been painted.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.support import browser
from tests.support.results import simulated

VIEWS = dict(browser.FIGURES) | {"trials": 0, "steering": 0}
DRAWN = """([view, figures]) => new Promise((resolve) => {
  const look = () =>
    document.querySelector(`main.view-${view}`) && !document.querySelector("main [aria-busy]") &&
    document.querySelectorAll(".plot[data-drawn]").length === figures
      ? requestAnimationFrame(() => setTimeout(resolve)) : setTimeout(look, 10);
  look();
})"""


def one_round(chromium, folder: Path, views: list[str]) -> dict[str, float]:
    with chromium.new_context() as context:
        page = context.new_page()
        launched = time.perf_counter()
        with browser.serving(folder) as (address, _):

            def visit(view: str, where: str) -> float:
                started = time.perf_counter()
                page.goto(where, wait_until="domcontentloaded")
                page.evaluate(DRAWN, [view, VIEWS[view]])
                return time.perf_counter() - started

            seconds = {"first view, from navigation": visit("overview", address)}
            seconds["first view, from launch"] = time.perf_counter() - launched
            seconds["first view, server already warm"] = visit("overview", f"{address}?again")
            return seconds | {view: visit(view, f"{address}?again#study={folder.name}&view={view}") for view in views}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--views", nargs="*", choices=VIEWS, default=[view for view in VIEWS if view != "overview"])
    parser.add_argument("--folder", type=Path, help="keep the study here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, browser.chromium() as chromium:
        folder = options.folder or Path(scratch, "large")
        if not folder.exists():
            results = simulated(options.trials, objectives=2, workers=16)
            results.study.spec.search.sampler = "auto"  # so that there is a preference to ask about
            browser.finished_folder(results, folder)
        rounds = [one_round(chromium, folder, options.views) for _ in range(options.rounds)]
    print("| View | Median seconds | Slowest |\n| --- | --- | --- |")
    for view in rounds[0]:
        seconds = [each[view] for each in rounds]
        print(f"| {view} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    main()
