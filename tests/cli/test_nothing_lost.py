"""A path that the user did not name is never deleted or replaced, unless it is our own output for the same input."""

import io
import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import logit_report as lr
from logit_report.cli.main import main
from logit_report.core import marks
from tests.cli.support import contents

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links or pipes")


def run(line):
    assert main([*line.split(), "--quiet"]) == 0


def names(folder, pattern="*"):
    return sorted(path.name for path in Path(folder).glob(pattern))


def shown(report):
    return sorted(map(Path, re.findall(r'src="([^"]+)"', Path(report).read_text(encoding="utf-8"))))


@pytest.fixture
def namesakes():
    """Two tables named data.csv, of 8 and 7 rows."""
    lines = Path("beetles.csv").read_text().splitlines(keepends=True)
    for folder, kept in (("a", lines), ("b", lines[:-1])):
        Path(folder).mkdir()
        Path(folder, "data.csv").write_text("".join(kept))


def test_a_namesake_gets_a_report_of_its_own(namesakes, capsys):
    run("a/data.csv")
    first = Path("reports/data.html").read_bytes()
    for _ in range(2):
        run("b/data.csv")
        assert "data-2.html" in capsys.readouterr().err
    assert names("reports") == ["data-2.html", "data.html"]
    assert Path("reports/data.html").read_bytes() == first


def test_the_same_input_replaces_its_report_however_it_is_spelt_or_corrected(namesakes, capsys):
    run("a/data.csv")
    shutil.copy("b/data.csv", "a/data.csv")
    run(f"{Path.cwd()}/b/../a/data.csv --title Corrected")
    assert names("reports") == ["data.html"]
    assert "Corrected" in Path("reports/data.html").read_text(encoding="utf-8")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("command", "output"),
    [("beetles.csv", "reports/beetles.html"), ("predict m.json beetles.csv", "beetles_scored.csv")],
)
def test_an_output_that_the_user_changed_is_theirs(command, output):
    run("beetles.csv -o m.json")
    run(command)
    with Path(output).open("a") as file:
        file.write("my notes")
    run(command)
    assert Path(output).read_bytes().endswith(b"my notes")
    assert Path(output.replace(".", "-2.")).exists()


def test_scored_files_of_namesakes(namesakes):
    run("beetles.csv -o m.json")
    for data in "aba":
        run(f"predict m.json {data}/data.csv")
    assert {path.name: len(path.read_text().splitlines()) for path in Path().glob("data_scored*")} == {
        "data_scored.csv": 9,
        "data_scored-2.csv": 8,
    }


@pytest.mark.parametrize(
    ("theirs", "folder"),
    [
        ("paper_files/figure-1.png", "paper_files"),
        ("paper_files/figure-99.png", "paper_files"),
        ("paper_files/figure-01.png", "paper_files-2"),
        ("paper_files", "paper_files-2"),
    ],
)
def test_the_users_own_figures_stay(theirs, folder):
    Path(theirs).parent.mkdir(exist_ok=True)
    Path(theirs).write_text("mine")
    Path("paper.md").write_text(f"![]({theirs})")
    run("beetles.csv -o paper.md")
    assert Path(theirs).read_text() == "mine"
    assert {picture.parent.name for picture in shown("paper.md")} == {folder}
    for picture in shown("paper.md"):
        with Image.open(picture) as image:
            image.verify()


def test_our_figures_go_with_the_report_that_is_replaced_but_a_copy_stays():
    run("birthwt.csv --outcome low --exclude bwt -o paper.md")
    before = shown("paper.md")
    shutil.copy(before[0], "paper_files/figure-77.png")
    run("beetles.csv --folds 0 -o paper.md")
    assert len(shown("paper.md")) < len(before)
    assert sorted(Path().glob("paper_files*/*")) == [*shown("paper.md"), Path("paper_files/figure-77.png")]


def test_the_figures_of_a_renamed_report_on_other_data_stay(namesakes):
    run("a/data.csv -o paper.md")
    Path("paper.md").rename("first.md")
    before = contents()
    run("b/data.csv -o paper.md")
    assert before.items() < contents().items()


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".tiff"])
def test_a_mark_holds_only_while_the_file_is_unchanged(suffix):
    from matplotlib.figure import Figure

    Figure().savefig(drawn := io.BytesIO(), format=suffix[1:])
    path, origin = Path("figure" + suffix), marks.origin("data.csv")
    ours = marks.marked(drawn.getvalue(), suffix, origin)
    for content, expected in ((ours, origin), (drawn.getvalue(), None), (ours + b" ", None)):
        path.write_bytes(content)
        assert marks.origin_of(path) == expected


@posix
def test_a_link_at_the_default_path_is_not_followed():
    Path("reports").mkdir()
    Path("reports/beetles.html").symlink_to("../not-yet.html")
    run("beetles.csv")
    assert not Path("not-yet.html").exists()


@posix
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("beetles.csv -o loop.html", "could not be written"),
        ("beetles.csv -o loop.html/r.md", "could not be written"),
        ("beetles.csv -o pipe.html", "is a device or a pipe"),
        ("beetles.csv -o " + "x" * 300 + ".md", "could not be written"),
        ("beetles.csv -o \udc8c\udc8b.md", "not in UTF-8"),
        ("beetles.csv --config loop.html", "loop.html"),
        ("loop.html", "loop.html"),
        ("predict loop.html beetles.csv", "loop.html"),
        ("predict ~$m.json beetles.csv", "~$m.json"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_odd_paths_are_refused(arguments, words, capfd):
    Path("loop.html").symlink_to("loop.html")
    os.mkfifo("pipe.html")
    before = sorted(Path().rglob("*"))
    assert main(arguments.split()) == 2
    assert words in capfd.readouterr().err
    assert sorted(Path().rglob("*")) == before


def test_a_name_that_starts_with_a_tilde():
    run("beetles.csv -o ~$x.json")
    run("predict ~$x.json beetles.csv -o ~$x.csv")
    assert names(".", "~*") == ["~$x.csv", "~$x.json"]


def test_markdown_and_latex_share_a_folder_and_keep_each_others_figures(namesakes):
    run("a/data.csv -o paper.md")
    run("a/data.csv -o paper.tex -o paper.xlsx")
    run("b/data.csv -o paper.tex")
    assert names(".", "paper*") == ["paper.md", "paper.tex", "paper.xlsx", "paper_files"]
    assert names("paper_files", "*.png") == [picture.name for picture in shown("paper.md")]
    assert names("paper_files", "*.pdf") == re.findall(
        r"figure-\d+\.pdf", Path("paper.tex").read_text(encoding="utf-8")
    )


def test_a_folder_of_figures_replaces_only_those_of_the_same_input(namesakes, capsys):
    for _ in range(2):
        run("a/data.csv -o r.json --figures figures --figure-format svg")
    before = contents()
    assert Path("figures/forest.svg") in before
    for arguments in ("b/data.csv --figures figures --figure-format svg", "a/data.csv --figures r.json"):
        assert main([*arguments.split(), "-o", "r.json"]) == 2
        assert "--figures" in capsys.readouterr().err
    assert contents() == before


def test_figures_from_python():
    lr.analyze("beetles.csv", figures="asked").save(figures="later", figure_format="svg")
    assert names("asked", "*.pdf") == [name.replace(".svg", ".pdf") for name in names("later")] != []
