"""Each kind of study through each interface and format. Usage: python benchmarks/interfaces.py [ROWS [STUDY...]]

In seconds: the whole command; a Python call, whose libraries are loaded already; the local page, from opening an
options file to the loaded report; and saving that Python call's result in each format.
"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import tomli_w
from app import browser, served
from studies import STUDIES
from timing import OURS, run

import logit_report as lr

FORMATS = ("html", "docx", "md", "xlsx", "tex", "json")


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def on_the_page(chromium, data, keywords):
    options = {"name": "options.toml", "mimeType": "", "buffer": tomli_w.dumps(keywords).encode()}
    with served(chromium, data) as page:
        page.wait_for_selector("#results:not([data-state=working])")
        started = time.perf_counter()
        page.set_input_files("#open-choices", options)
        page.frame_locator("iframe").locator("h1", has_text=keywords["title"]).wait_for()
        return time.perf_counter() - started


def show(name, command, call, page, result, folder):
    saving = [timed(partial(result.save, folder / f"report.{suffix}"))[0] for suffix in FORMATS]
    cells = "".join("        " if it is None else f"{it:8.2f}" for it in (command.seconds, call, page, *saving))
    print(f"{name:12}{cells}{command.megabytes:8.0f}", flush=True)


def main(sizes, names, starter, chromium, folder):
    lr.analyze(STUDIES["default"].data(500)).save(*(folder / f"report.{suffix}" for suffix in FORMATS))
    output, model = ["-o", folder / "report.html"], folder / "model.json"
    for rows in sizes:
        print(f"{rows:<12,}" + "".join(f"{it:>8}" for it in ("command", "Python", "page", *FORMATS, "MB")))
        for name, study in STUDIES.items():
            if name in names:
                data = study.data(rows)
                command = starter.submit(run, [*OURS, data, *study.arguments, *output]).result()
                call, analysis = timed(partial(lr.analyze, data, **study.keywords))
                page = on_the_page(chromium, data, study.keywords | {"title": "Timed"})
                show(name, command, call, page, analysis, folder)
        if "validate" in names:
            lr.analyze(STUDIES["default"].data(500)).save(model)
            data = STUDIES["default"].data(rows)
            call, validated = timed(partial(lr.load(model).validate, data))
            command = starter.submit(run, [*OURS, "validate", model, data, *output]).result()
            show("validate", command, call, None, validated, folder)


if __name__ == "__main__":
    sizes = [int(sys.argv[1])] if sys.argv[1:] else [1_000, 10_000, 100_000]
    # A fresh process starts the commands, since a child's peak memory counts its parent's.
    starter = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with starter, browser() as chromium, tempfile.TemporaryDirectory() as scratch:
        main(sizes, sys.argv[2:] or [*STUDIES, "validate"], starter, chromium, Path(scratch))
