"""A real Chromium, and `halvard ui` for it to look at."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.cluster import tools
from tests.support.results import write_folder

FLAGS = ["--disable-background-networking", "--disable-component-update"]
HALVARD = Path(sys.executable).with_name("halvard")
PATIENCE_MS = 90_000
FIGURES = {  # how many each view draws
    "overview": 2,
    "curves": 1,
    "timeline": 1,
    "parallel": 1,
    "footprint": 1,
    "fidelities": 1,
    "front": 1,
    "energy": 1,
    "explanations": 3,
}

expect.set_options(timeout=PATIENCE_MS)


def finished_folder(results, path):
    """A folder whose status has caught up with its spec, or it would be shown as interrupted."""
    results.study.metadata.generation = results.study.status.observed_generation = 1
    return write_folder(results, path)


def executable():
    if not shutil.which("chromium") and os.geteuid() == 0 and shutil.which("apt-get"):
        tools.apt_install(["chromium"])
    if not (found := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("These tests need chromium on the PATH.")
    return found


@contextlib.contextmanager
def chromium(*prefix):
    """`prefix` is a command that runs another, such as a cluster's `enter`. Playwright talks to it over pipes."""
    with tempfile.TemporaryDirectory() as folder:
        wrapper = Path(folder, "chromium")
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*map(str, prefix), executable()])} "$@"\n')
        wrapper.chmod(0o700)
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=wrapper, args=FLAGS) as browser,
        ):
            yield browser


@contextlib.contextmanager
def serving(*arguments, prefix=()):
    """The address that `halvard ui` prints, and its process."""
    command = [*map(str, [*prefix, HALVARD, "ui", *arguments])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), address
            yield address, process
        finally:
            process.kill()


@contextlib.contextmanager
def watched(browser, address, allowed=(), place="", **options):
    """A page, which must log no error but those `allowed`, ask nothing of another address and run no user's markup."""
    faults = []

    def asked(request):
        if not request.url.startswith((address, "data:", "blob:")):
            faults.append(f"a request to {request.url}")

    with browser.new_context(**{"viewport": {"width": 1360, "height": 860}} | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", asked)
        page.goto(address + place)
        yield page
        assert page.evaluate("window.marked") is None
    assert [fault for fault in faults if not any(text in fault for text in allowed)] == []


def go(page, view):
    """Follows the link to a view, and waits until all of it is drawn."""
    page.locator(f"#to-{view}").click()
    settle(page, view)


def settle(page, view):
    expect(page.locator(f"main.view-{view}")).to_be_attached()
    expect(page.locator("main [aria-busy]")).to_have_count(0)
    assert page.locator(".problem:visible").all_inner_texts() == []
    expect(page.locator(".plot:not([data-drawn])")).to_have_count(0)
    assert page.locator("main img, main b:text-is('bold')").count() == 0


def see_figures(page):
    for view, count in FIGURES.items():
        go(page, view)
        assert page.locator("main .empty").all_inner_texts() == [], view
        expect(page.locator(".plot[data-drawn]")).to_have_count(count)
        assert page.evaluate("[...document.querySelectorAll('.plot')].every(plot => plot.data.length)"), view


def apply_edit(page):
    """Applies the edit that is on offer, and returns its text."""
    dialog = page.get_by_role("dialog")
    text = dialog.locator("pre").inner_text()
    dialog.get_by_role("button", name="Apply to the study").click()
    expect(dialog.get_by_role("status")).not_to_be_empty()
    assert dialog.get_by_role("status").inner_text().startswith("Applied")
    page.keyboard.press("Escape")
    return text


def set_prior(page, parameter, value):
    form = page.get_by_role("form", name="Set a prior")
    form.get_by_label("Parameter").select_option(parameter)
    form.get_by_label("Likeliest value").fill(value)
    page.keyboard.press("Enter")


def queue_trial(page, **params):
    for name, value in params.items():
        page.get_by_role("form", name="Queue a trial").get_by_role("spinbutton", name=name, exact=True).fill(value)
    page.keyboard.press("Enter")
