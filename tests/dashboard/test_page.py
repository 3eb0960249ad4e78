"""The page on study folders, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from benchmarks import dashboard
from halvard.local.folder import StudyFolder, trial_json
from halvard.studies import open_study, steering
from tests.support import browser
from tests.support.results import MARKUP

REFUSED = ["status of 400"]


@pytest.fixture(scope="module")
def served(samples, tmp_path_factory):
    folder = shutil.copytree(samples, tmp_path_factory.mktemp("served") / "studies")
    with browser.serving(folder) as (address, _):
        yield folder, address


@pytest.fixture
def visit(chromium, served):
    def visit(place, allowed=(), **options):
        return browser.watched(chromium, served[1], allowed, place, **options)

    return visit


def column(page, title):
    place = page.locator("th").all_inner_texts().index(title) + 1
    return page.locator(f"tbody td:nth-child({place})").all_inner_texts()


def test_markup_is_text_in_every_figure_and_in_the_dark(visit):
    with visit("#study=marked", color_scheme="dark") as page:
        browser.see_figures(page)
        browser.go(page, "parallel")
        assert any(text.startswith("<b>bold") for text in page.locator(".plot text").all_text_contents())
        inks = []
        for theme in ("dark", "light"):
            expect(page.locator(".plot")).to_have_attribute("data-drawn", theme)
            inks.append(page.locator(".plot").evaluate("plot => plot.layout.font.color"))
            page.locator("#theme").click()
        assert inks[0] != inks[1]


def test_the_table_is_sorted_filtered_and_paged_by_keyboard(visit):
    with visit("#study=marked&view=trials") as page:
        page.locator("#Next").press("Enter")
        assert column(page, "Trial")[-1].startswith("69") and len(column(page, "Trial")) == 20
        page.get_by_role("button", name="lr", exact=True).press("Enter")
        page.keyboard.press("Enter")  # the focus has stayed on the new heading
        rates = [*map(float, column(page, "lr"))]
        assert rates == sorted(rates, reverse=True) and len(rates) == 50

        page.get_by_label("Phase").select_option("Failed")
        page.get_by_label("Find").fill("ONERROR")
        failed = column(page, "Trial")
        assert {*column(page, "Phase")} == {"Failed"} and {*column(page, "optimizer")} == {MARKUP}
        page.reload()
        browser.settle(page, "trials")
        assert column(page, "Trial") == failed

        page.locator("tbody a").first.press("Enter")
        expect(page.locator("#message")).to_have_text(MARKUP)
        expect(page.locator("#log")).to_have_text(MARKUP)
        expect(page.locator("main")).to_be_focused()


def test_an_update_keeps_the_zoom_the_order_and_the_focus(visit, served):
    stored = StudyFolder(served[0] / "plain")

    def add_trial(number):
        trial = next(each for each in stored.trials() if each.status.phase == "Succeeded")
        trial.spec.number = number
        draft = stored.path / "draft"
        draft.write_text(trial_json(trial))
        draft.replace(stored.record_file(number))

    with visit("#study=plain") as page:
        browser.settle(page, "overview")
        plot, span = page.locator(".plot").first, "plot => plot.layout.xaxis.range"
        whole = plot.evaluate(span)
        plot.get_by_role("button", name="Zoom in").press("Enter")
        zoomed = plot.evaluate(span)
        plot.evaluate("plot => delete plot.dataset.drawn")
        add_trial(60)
        expect(plot).to_have_attribute("data-drawn", "light")
        assert plot.evaluate(span) == zoomed != whole
        expect(plot.get_by_role("button", name="Zoom in")).to_be_focused()

        browser.go(page, "trials")
        page.locator("#sort-Trial").press("Enter")
        add_trial(61)
        expect(page.locator("tbody a").first).to_have_text("61")
        expect(page.locator("#sort-Trial")).to_be_focused()


def test_advice_is_shown_as_a_patch_and_applied(visit, served):
    with visit("#study=plain&view=explanations&parameter=layers") as page:
        expect(page.locator(".picked .xtitle")).to_have_text("layers")
        page.get_by_label("Parameter").select_option("lr")
        expect(page.locator(".picked .xtitle")).to_have_text("lr")
        expect(page.locator(".formula")).to_contain_text("lr")
        page.get_by_role("listitem").filter(has_text="dropout makes almost no difference").get_by_role("button").click()
        assert "/spec/parameters/2/max" in browser.apply_edit(page)
    dropout = open_study(served[0] / "plain").study().spec.parameters[2]
    assert dropout.min == dropout.max


def test_with_too_few_trials_it_says_so_and_draws_nothing(visit):
    with visit("#study=young&view=explanations") as page:
        browser.settle(page, "explanations")
        expect(page.locator("main .empty")).to_contain_text("trials")
        assert page.locator(".plot").count() == 0


def test_a_refused_edit_says_why_and_loses_nothing(visit, served):
    source = open_study(served[0] / "young")
    with visit("#study=young&view=steering", REFUSED) as page:
        form = page.get_by_role("form", name="Queue a trial")
        browser.queue_trial(page, momentum="0.6")
        expect(form.get_by_role("alert")).to_contain_text("only when optimizer")
        expect(form.get_by_label("momentum")).to_have_value("0.6")

        browser.set_prior(page, "layers", "3")
        expect(page.get_by_role("dialog")).to_be_visible()
        source.edit(steering.prior(source.study(), "layers", 7))
        page.get_by_role("button", name="Apply to the study").click()
        expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("edited meanwhile")
        expect(page.locator("tbody")).to_contain_text("7 (medium confidence)")
        expect(form.get_by_label("momentum")).to_have_value("0.6")


def test_a_lone_study_opens_at_once_and_a_lost_connection_is_told(chromium, samples):
    with (
        browser.serving(samples / "young") as (address, server),
        browser.watched(chromium, address, ["net::ERR_"]) as page,
    ):
        browser.settle(page, "overview")
        expect(page.locator("#connection")).to_have_text("Live")
        server.terminate()
        assert server.wait() == 0
        expect(page.locator("#connection")).to_contain_text("Connection lost")
        expect(page.locator(".tiles")).to_contain_text("3 of 3")


def test_the_benchmark_sees_the_views_drawn(chromium, samples):
    assert dashboard.one_round(chromium, samples / "plain", ["trials"]).keys() > {"first view, from launch", "trials"}
