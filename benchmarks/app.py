"""The time from a changed choice in the local page to its new report. Usage: python benchmarks/app.py"""

import os
import re
import shutil
import statistics
import subprocess
from contextlib import contextmanager

import tables
from playwright.sync_api import sync_playwright
from timing import OURS

ROWS, REPEATS = 1000, 9
SHAPES = {"8 predictors": {"numbers": 5, "texts": 3}, "20 predictors": {}}

# Ticks or unticks a predictor, and gives the seconds until the new report has loaded in its frame.
CHANGE = """() => new Promise((done) => {
  const started = performance.now();
  document.addEventListener("load", () => done((performance.now() - started) / 1000), { capture: true, once: true });
  document.querySelector("#field-predictors [value=x1]").click();
})"""


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def served(chromium, data):
    """The page of a new server that has this file open."""
    environment = os.environ | {"BROWSER": "true"}
    with subprocess.Popen([*OURS, "app", data], stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            with chromium.new_page(viewport={"width": 1366, "height": 800}) as page:
                page.set_default_timeout(600_000)
                page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
                yield page
        finally:
            server.terminate()


def seconds_to_follow(page):
    page.wait_for_selector("#results[data-state=current]")
    page.frame_locator("iframe").locator("h1").wait_for()
    page.wait_for_timeout(1000)
    return page.evaluate(CHANGE)


if __name__ == "__main__":
    with browser() as chromium:
        for name, shape in SHAPES.items():
            with served(chromium, tables.csv("app_" + name.replace(" ", "_"), ROWS, **shape)) as page:
                seconds = [seconds_to_follow(page) for _ in range(REPEATS)]
            print(f"{ROWS:,} rows, {name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
