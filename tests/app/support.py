"""The real command in its own process, and a user at its page."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect

import logit_report
from logit_report.cli.main import main

PATIENCE = 60_000  # milliseconds


class Server(NamedTuple):
    process: subprocess.Popen
    address: str
    scratch: Path  # its temporary folder's parent


@contextmanager
def running(scratch, *arguments):
    """`BROWSER` names a program that only notes the address that it is given."""
    note = f"import sys, pathlib; pathlib.Path({str(scratch / 'opened')!r}).write_text(sys.argv[1])"
    environment = os.environ | {
        "TMPDIR": str(scratch),
        "BROWSER": shlex.join([sys.executable, "-c", note]) + " %s",
        "PYTHONPATH": str(Path(logit_report.__file__).parents[1]),
    }
    command = [sys.executable, "-m", "logit_report", "app", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=scratch) as process:
        try:
            yield Server(process, re.search(r"http://\S+", process.stdout.readline())[0], scratch)
        finally:
            process.terminate()


class User:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE)

    def open(self, path, control="#open"):
        with self.page.expect_navigation():
            self.page.set_input_files(control, path)
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("body[data-tab]:not(.sending) #results:not([data-state=working])")
        return self

    @property
    def state(self):
        return self.settled().page.get_attribute("#results", "data-state")

    @property
    def report(self):
        assert self.state == "current", self.page.inner_text("#stopped")
        return self.page.frame_locator("iframe")

    def reach(self, selector):
        """Opens the fold that holds a control."""
        control = self.page.locator(selector)
        for fold in control.locator("xpath=ancestor::details[not(@open)]/summary").all():
            fold.click()
        return control

    def ask(self, question):
        self.page.check(f"#questions [value={question}]")
        return self.settled()

    def choose(self, field, value):
        self.reach(f"#{field}").select_option(value)
        return self.settled()

    def type(self, field, text):
        self.reach(f"#{field}").fill(text)
        self.page.keyboard.press("Tab")
        return self.settled()

    def tick(self, field, *values, ticked=True):
        for value in values:
            self.reach(f"#field-{field} [value='{value}'] >> nth=0").set_checked(ticked)
            self.settled()
        return self

    def download(self, selector, folder):
        with self.page.expect_download() as started:
            self.reach(selector).click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        self.page.keyboard.press("Escape")
        return path

    @property
    def command(self):
        assert self.state == "current", self.page.inner_text("#stopped")
        return self.page.text_content("#command")

    def run_command(self, output):
        """The command that is shown, in the current folder."""
        assert main([*shlex.split(self.command)[3:], "-o", str(output), "--quiet"]) == 0
        return output

    def json_as_the_command_gives(self, folder):
        expected = json.loads(self.run_command(folder / "by_command.json").read_text(encoding="utf-8"))
        assert json.loads(self.download("#download-json", folder).read_text(encoding="utf-8")) == expected
        return expected

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=PATIENCE)
