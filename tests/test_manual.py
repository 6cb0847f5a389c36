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
from logit_report.spec.options import Options
from tests.support import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", EXAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = re.compile(r"^(?:logit-report|python -m logit_report) (.*)", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = PROGRAM.findall("".join(blocks(page, "sh")).replace("\\\n", " "))
    # The local page runs until it is stopped, and has its own tests.
    return [words for line in lines if (words := shlex.split(line, comments=True))[0] != "app"]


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
        assert main(words) == 0, words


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


def test_the_notebook_shows_a_report_a_table_and_a_figure(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    report, table, figure, summary = (cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code")
    assert "<iframe" in report.data["text/html"] and "adjusted_low" in table.data["text/plain"]
    assert "image/png" in figure.data and "smoke" in summary.text
