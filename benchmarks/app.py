"""The time from a changed choice in the local page to its new report. Usage: python benchmarks/app.py"""

import os
import re
import shutil
import statistics
import subprocess

import tables
from playwright.sync_api import sync_playwright
from timing import OURS

ROWS, REPEATS, AIM_SECONDS = 1000, 9, 0.7
SHAPES = {"8 predictors": {"numbers": 5, "texts": 3}, "20 predictors": {}}

# Ticks or unticks a predictor, and gives the seconds until the new report has loaded in its frame.
CHANGE = """() => new Promise((done) => {
  const started = performance.now();
  document.addEventListener("load", () => done((performance.now() - started) / 1000), { capture: true, once: true });
  document.querySelector("#field-predictors [value=x1]").click();
})"""


def seconds_to_follow(browser, data):
    environment = os.environ | {"BROWSER": "true"}
    with subprocess.Popen([*OURS, "app", data], stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            page = browser.new_page(viewport={"width": 1366, "height": 800})
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            seconds = []
            for _ in range(REPEATS):
                page.wait_for_selector("#results[data-state=current]", timeout=120_000)
                page.frame_locator("iframe").locator("h1").wait_for()
                page.wait_for_timeout(1000)
                seconds.append(page.evaluate(CHANGE))
            page.close()
            return seconds
        finally:
            server.terminate()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, shape in SHAPES.items():
            seconds = seconds_to_follow(browser, tables.csv("app_" + name.replace(" ", "_"), ROWS, **shape))
            middle = statistics.median(seconds)
            print(f"{ROWS:,} rows, {name}: median {middle:.2f} s, slowest {max(seconds):.2f} s; aim {AIM_SECONDS} s")
