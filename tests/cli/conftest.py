"""Each test of the command line runs in a folder of its own, with two tables in it."""

import shutil

import pytest

from tests.support import EXAMPLES


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    for name in ("beetles.csv", "birthwt.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
