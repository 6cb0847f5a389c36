"""Every example in the manual runs, and every link in it leads somewhere."""

import re
import runpy
import shlex
import shutil
import tomllib

import nbformat
import pytest
from nbclient import NotebookClient

from logit_report.cli.main import main
from logit_report.cli.parser import parse
from logit_report.core.flags import flag
from logit_report.results.findings import CODES
from logit_report.spec.options import DECLARED, Options
from tests.support import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", EXAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = re.compile(r"^(?:logit-report|python -m logit_report) (.*)", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = PROGRAM.findall("".join(blocks(page, "sh")).replace("\\\n", " "))
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


def pages_with(examples):
    return pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pages_with(commands)
def test_its_commands_run(page, beside_the_examples):
    for words in commands(page):
        # The local page runs until it is stopped, and has its own tests.
        assert parse(words) if words[0] == "app" else main(words) == 0, words


@pages_with(lambda page: page.name != "architecture.md" and blocks(page, "python"))
def test_its_python_runs(page, beside_the_examples):
    for code in blocks(page, "python"):
        (script := beside_the_examples / "example.py").write_text(code, encoding="utf-8")
        runpy.run_path(str(script), run_name="__main__")


@pages_with(lambda page: blocks(page, "toml"))
def test_its_options_files_are_understood(page):
    for text in blocks(page, "toml"):
        assert Options.of(tomllib.loads(text)) != Options()


@pages_with(lambda page: True)
def test_its_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"#:{]+)[)"#]', page.read_text(encoding="utf-8"))
    assert [it for it in targets if not (page.parent / it).exists()] == []
    inside = re.findall(r"\]\(([^):#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [it for it in inside if it[1] not in anchors(page.parent / (it[0] or page.name))] == []


def options_in(page):
    return set(re.findall(r"(?<=[` ])--[a-z][-a-z]+", page.read_text(encoding="utf-8")))


@pages_with(lambda page: page.name not in ("speed.md", "CHANGELOG.md") and options_in(page))
def test_the_options_that_it_names_exist(page):
    assert options_in(page) <= {"--help", *map(flag, DECLARED)}


def test_the_reference_lists_every_option_and_finding():
    assert set(map(flag, DECLARED)) - options_in(ROOT / "docs/usage.md") == {"--output", "--decile"}
    listed = (ROOT / "docs/python.md").read_text(encoding="utf-8").partition("Finding codes:")[2]
    assert set(re.findall(r"`(\w+)`", listed)) == set(CODES)


def test_the_notebook_shows_a_report_a_table_and_a_figure(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    report, table, figure, summary = (cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code")
    assert "<iframe" in report.data["text/html"] and "adjusted_low" in table.data["text/plain"]
    assert "image/png" in figure.data and "smoke" in summary.text
