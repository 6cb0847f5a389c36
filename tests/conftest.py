"""Fixtures for every test."""

import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # late, since most tests need no browser

    with sync_playwright() as playwright:
        candidates = [*map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))]
        found = [path for path in (*candidates, playwright.chromium.executable_path) if path and Path(path).exists()]
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        arguments = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=found[0], args=arguments)
