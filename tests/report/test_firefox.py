"""Printing and number entry in Firefox, driven by its own WebDriver BiDi."""

import base64
import json
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest
from websockets.sync.client import connect

import logit_report as lr
from logit_report.report.writers import html
from tests.report.documents import build
from tests.report.printing import assert_prints_well, crossed
from tests.support import EXAMPLES

BACKSPACE = "\ue003"


class Tab:
    def __init__(self, socket, folder):
        self._socket, self._folder = socket, folder
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def show(self, source, name):
        path = self._folder / f"{name}.html"
        path.write_text(source, encoding="utf-8")
        self.send("browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete")

    def evaluate(self, expression):
        reply = self.send("script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True)
        return reply["result"].get("value")

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send("input.performActions", context=self.context, actions=[{"type": "key", "id": "k", "actions": keys}])


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not installed")
    folder = tmp_path_factory.mktemp("firefox")
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"HOME": str(folder)}
    ) as firefox:
        try:
            address = next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Tab(socket, folder)
        finally:
            firefox.terminate()


def test_print(tab):
    tab.show(crossed(), "crossed")
    printed = tab.send("browsingContext.print", context=tab.context, page={"width": 21, "height": 29.7})
    assert_prints_well(base64.b64decode(printed["data"]))


def test_a_typed_number_is_read_as_predict_reads_it_or_refused(tab):
    analysis = lr.analyze(EXAMPLES / "beetles.csv", folds=0)
    tab.show(html.render(build(analysis.results)), "beetles")
    expected = analysis.predict(pd.DataFrame({"dose": [1.75]})).probability[0]
    for text in ("1.75", "1,75", "１．７５", "１。７５", "7/4"):
        tab.evaluate("{ const field = document.querySelector('input'); field.focus(); field.select(); }")
        tab.type(BACKSPACE + text)
        answer = tab.evaluate("document.querySelector('output').dataset.probability")
        if text in ("１。７５", "7/4"):
            assert answer == ""
            assert "cannot be read as a number" in tab.evaluate("document.querySelector('.remark').textContent")
        else:
            assert float(answer) == pytest.approx(expected, abs=1e-9), text
