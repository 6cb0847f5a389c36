import os
import subprocess
import sys

import pytest

from logit_report.core.aside import Aside
from logit_report.core.host import cores, own_process
from tests.support import EXAMPLES


@pytest.fixture
def started(monkeypatch):
    monkeypatch.setattr(own_process, "is_set", lambda: True)
    aside = Aside()
    aside.start(["json"], meanwhile=[])
    yield aside
    aside.stop()


def test_a_library_call_starts_no_process():
    aside = Aside()
    aside.start(["json"], meanwhile=[])
    assert aside.call(os.getpid) == os.getpid()


def test_calls_are_made_in_one_other_process_until_it_is_stopped(started):
    assert started.call(os.getpid) == started.call(os.getpid) != os.getpid()
    started.stop()
    assert started.call(os.getpid) == os.getpid()


def test_an_error_there_is_raised_here(started):
    with pytest.raises(ZeroDivisionError):
        started.call(divmod, 1, 0)
    assert started.call(divmod, 7, 2) == (3, 1)


@pytest.mark.skipif(cores() == 1, reason="one core would gain nothing")
def test_a_command_gets_the_same_report_without_importing_statsmodels_or_pandas(tmp_path):
    def run(allowed):
        script = (
            "import sys; from logit_report.cli.main import main; from logit_report.core.host import own_process;"
            f"{allowed} and own_process.set(); main(sys.argv[1:]);"
            "print('statsmodels' in sys.modules, 'pandas' in sys.modules)"
        )
        report = tmp_path / f"{allowed}.json"
        command = [sys.executable, "-c", script, EXAMPLES / "beetles.csv", "--quiet", "-o", report]
        return subprocess.check_output(command, text=True).strip(), report.read_text(encoding="utf-8")

    (imported, aside), (imported_alone, alone) = run(True), run(False)
    assert (imported, imported_alone) == ("False False", "True True")
    assert aside == alone and '"engine": "statsmodels"' in aside
