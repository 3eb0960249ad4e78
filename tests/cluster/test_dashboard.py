"""Every view of a study that is running on a cluster, in a real browser."""

from playwright.sync_api import expect

from tests.support import browser, studies
from tests.support.cluster import eventually
from tests.support.results import MARKUP

# Trial 2 fails, and trial 40 waits, so that the study is live until the test lets it go on.
PROGRAM = """
import os, time

def main(trial):
    x, y, style = (trial.params[name] for name in ("x", "y", "style"))
    print("the style is", style, "and not", os.environ["MARKUP"], flush=True)
    if trial.number == 2:
        raise ValueError(os.environ["MARKUP"])
    while trial.number == 40 and not os.path.exists("/halvard/storage/go"):
        time.sleep(0.2)
    for epoch in (1, 2):
        trial.report(step=epoch, loss=(x - 1) ** 2 + y / 4 + 1 / epoch, size=x + y / 8)
"""


def test_a_live_study_is_shown_and_steered(cluster, namespace, storage, python_image, start_operator):
    start_operator()
    trial = studies.function(cluster, namespace, python_image, PROGRAM) | {"env": [{"name": "MARKUP", "value": MARKUP}]}
    live = studies.study(
        "live",
        trial,
        objectives=[{"metric": metric, "direction": "minimize"} for metric in ("loss", "size")],
        parameters=[
            {"name": "x", "type": "float", "min": 0, "max": 1},
            {"name": "y", "type": "float", "min": 0, "max": 1},
            {"name": "style", "type": "categorical", "values": ["plain", MARKUP]},
        ],
        handPicked=[{"style": MARKUP}],
        fidelity={"name": "epoch", "max": 2, "eta": 2},
        search={"sampler": "gp", "scheduler": "asha"},
        budget={"trials": 43},
        storage={"claimName": "storage"},
    )
    cluster.apply(live, namespace)
    cluster.apply(studies.study("other", studies.command(python_image), budget={"trials": 1}), namespace)

    def spec():
        return cluster.get("study", "live", namespace)["spec"]

    enter = [cluster.directory / "enter"]
    with (
        browser.chromium(*enter) as chromium,
        browser.serving("--namespace", namespace, prefix=enter) as (address, _),
        browser.watched(chromium, address) as page,
    ):
        expect(page.get_by_role("row", name="other")).to_contain_text("Succeeded")
        page.get_by_role("link", name="live").click()
        expect(page.locator(".tiles")).to_contain_text("41 of 43")
        expect(page.locator("header .badge")).to_have_text("Running")
        browser.see_figures(page)

        browser.go(page, "trials")
        expect(page.locator("tbody tr").first).to_contain_text(MARKUP)
        page.locator("#trial-2").click()
        expect(page.locator("#message")).to_contain_text(f"ValueError: {MARKUP}")
        page.go_back()
        page.locator("#trial-40").click()
        expect(page.locator("main .badge")).to_have_text("Running")
        expect(page.locator("#log")).to_contain_text(f"and not {MARKUP}")  # from its pod
        browser.settle(page, "trial")

        browser.go(page, "steering")
        browser.set_prior(page, "y", "0.25")
        assert namespace in browser.apply_edit(page)
        browser.queue_trial(page, x="0.125", y="0.875")
        browser.apply_edit(page)
        assert spec()["parameters"][1]["prior"] == {"value": 0.25, "confidence": "medium"}

        browser.go(page, "front")
        page.locator("#prefer-B").click()
        browser.apply_edit(page)
        assert len(spec()["preferences"]) == 1
        expect(page.locator("#favourite")).to_be_visible()

        browser.go(page, "trials")
        (storage / "go").touch()
        expect(page.locator("header .badge")).to_have_text("Succeeded")
        expect(page.locator("tbody tr")).to_have_count(43)
        expect(page.locator("tbody tr", has=page.get_by_role("cell", name="0.875", exact=True))).to_contain_text(
            "0.125"
        )

        browser.go(page, "compare")
        assert {"live", "other"} <= {*page.locator(".plot .legendtext").all_text_contents()}

        cluster.kubectl("delete", "study", "other", "--namespace", namespace)
        browser.go(page, "studies")
        eventually(lambda: page.locator("tbody a").all_inner_texts() == ["live"])
