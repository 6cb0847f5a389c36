"""As a library, it leaves its host alone, also when it is called from several threads at once."""

import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import logit_report as lr
from logit_report.core.host import no_warnings
from logit_report.core.parts import numerics
from tests.support import EXAMPLES


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_twelve_reports_made_in_threads_equal_one_made_alone(tmp_path):
    def report(number):
        paths = [tmp_path / f"{number}.{suffix}" for suffix in ("html", "json")]
        lr.analyze(EXAMPLES / "birthwt.csv", outcome="low", predictors=["age", "lwt", "smoke"]).save(*paths)
        return [path.read_bytes() for path in paths]

    def settings():
        return blas_threads(), list(warnings.filters), repr(dict.copy(matplotlib.rcParams)), sys.getswitchinterval()

    alone = report("alone")
    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(12) as threads:
        before = settings()
        assert [made == alone for made in threads.map(report, range(12))] == [True] * 12
        assert settings() == before


def test_sparing_pandas_disturbs_no_other_import_and_no_later_use_of_it():
    script = """
import sys
import pyarrow as pa
from logit_report.core.host import own_process, spare_pandas

own_process.set()
sys.meta_path = tuple(sys.meta_path)  # not to be changed, since another thread may be going through it
spare_pandas()
pa.array([1.0])
assert "pandas" not in sys.modules
assert pa.table({"x": [1.0, None]}).to_pandas().x.isna().tolist() == [False, True]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_setting_holds_until_the_last_caller_leaves():
    """The first to enter is the first to leave, as happens between threads."""
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads(), list(warnings.filters)
        calls = [no_warnings(), numerics(), no_warnings(), numerics()]
        for call in calls:
            call.__enter__()
        for call in calls[:2]:
            call.__exit__(None, None, None)
        warnings.warn("pytest would make this an error", stacklevel=1)
        during = blas_threads()
        for call in calls[2:]:
            call.__exit__(None, None, None)
        assert (during, (blas_threads(), list(warnings.filters))) == ({1}, before)


@pytest.mark.skipif(sys.platform != "linux", reason="mallopt is glibc's")
@pytest.mark.parametrize(
    ("call", "tuned"), [("lr.analyze(sys.argv[1]).predict(sys.argv[1])", False), ("cli.run()", True)]
)
def test_only_the_command_line_tunes_the_allocator(call, tuned, tmp_path):
    script = (
        "import sys, logit_report as lr, logit_report.cli.main as cli\n"
        "sys.addaudithook(lambda event, values: event == 'ctypes.dlsym' and print(values[1]))\n"
    )
    command = [sys.executable, "-c", script + call, EXAMPLES / "beetles.csv", "-o", tmp_path / "m.json"]
    assert ("mallopt" in subprocess.run(command, check=True, capture_output=True, text=True).stdout) == tuned
