"""`halvard report`, opened with no network."""

import sys

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from halvard.cli import main
from tests.support import browser


def halvard(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


@pytest.fixture(scope="module")
def report(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    outcome = halvard("report", samples / "marked", samples / "young", "-o", path)
    assert outcome.exit_code == 0, outcome.output
    return path


def test_it_has_every_view_and_offers_patches_as_text(chromium, report):
    with browser.watched(chromium, report.as_uri(), offline=True) as page:
        browser.go(page, "compare")
        expect(page.locator(".plot")).to_contain_text("young")
        page.get_by_role("link", name="marked").click()
        browser.see_figures(page)
        page.locator("#theme").click()
        expect(page.locator(".plot[data-drawn=dark]")).to_have_count(3)

        for view, button, field in (("front", "#prefer-A", "preferences"), ("steering", "#adopt-lr", "prior")):
            browser.go(page, view)
            page.locator(button).click()
            expect(page.locator("dialog pre")).to_contain_text(field)
            assert page.locator("dialog button").all_inner_texts() == ["Close", "Copy"]
            page.keyboard.press("Escape")

        browser.go(page, "front")
        expect(page.locator(".card", has_text="What to pick").get_by_role("link").first).to_contain_text("Trial")

        browser.go(page, "trials")
        page.locator("#trial-0").click()
        expect(page.locator("#log")).to_have_text("</script><!-- <script>window.marked=1</script> token=[hidden]")


def test_it_holds_nothing_of_what_a_trial_runs(report):
    text = report.read_text()
    assert "ter2-secret" not in text and "train:main" not in text
    assert "Last output: [hidden]" in text and "[hidden] was cut in two" in text


def test_bad_input_is_explained_and_writes_nothing(samples, tmp_path, monkeypatch):
    def refusal(*arguments):
        outcome = halvard(*arguments)
        assert outcome.exit_code == 2 and not [*tmp_path.iterdir()]
        return outcome.output

    assert "holds no study" in refusal("report", tmp_path, "-o", tmp_path / "report.html")
    assert "no folder" in refusal("report", samples, "-o", tmp_path / "missing/report.html")
    monkeypatch.setitem(sys.modules, "plotly", None)
    assert "Install the insight extra" in refusal("report", samples, "-o", tmp_path / "report.html")
    assert "Install the insight extra" in refusal("ui", samples)
