"""The figures of docs/speed.md. Usage: python benchmarks/speed.py [SECTION...] [--without PEER...]

The usual sections are small, large, prediction, imputation, studies, hard and dask; growth, predict and fits run only
if named. A peer is a script in peers/, named without its ending. R's need rmarkdown, rms and mice, and `fits` glum.
"""

import argparse
import compileall
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tables
from studies import STUDIES
from timing import OURS, run, side_by_side

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory()
OUT = Path(SCRATCH.name)
PEERS = {path.stem: path for path in (HERE / "peers").iterdir() if path.suffix in (".sh", ".R", ".py")}
RUNNERS = {".sh": "bash", ".R": "Rscript", ".py": sys.executable}
REFUSED = 2
USUAL_ROWS = 10_000


def report(path, *options):
    return [*OURS, path, "-o", OUT / "report.html", *options]


def usual(name):
    """A study's file and options."""
    return STUDIES[name].data(USUAL_ROWS), *STUDIES[name].arguments


def against(peer, title, path, *options, outcome="y", repeats=3):
    commands = [report(path, *(options or ("--outcome", outcome)))]
    if script := PEERS.get(peer):
        commands.append([RUNNERS[script.suffix], script, path, outcome, OUT / "peer.html"])
    us, *others = side_by_side(commands, repeats)
    line = f"{title}: {us.seconds:.2f} s and {us.megabytes:.0f} MB"
    for them in others:
        line += f"; {peer} {them.seconds:.2f} s; ratio {us.seconds / them.seconds:.3f}"
        line += f", of memory {us.megabytes / them.megabytes:.2f}"
    print(line, flush=True)


def relative_to(plain, commands, **how):
    first, *costs = side_by_side([plain, *commands.values()], 3, **how)
    for title, cost in zip(commands, costs, strict=True):
        print(
            f"{title}: {cost.seconds:.2f} s; {cost.seconds / first.seconds:.2f} times {first.seconds:.2f} s", flush=True
        )


def small():
    # The peer has no way to leave out the birth weight, which defines the outcome.
    lines = [line.rpartition(",")[0] for line in (HERE.parent / "examples" / "birthwt.csv").read_text().splitlines()]
    (births := OUT / "birthwt.csv").write_text("\n".join(lines) + "\n")
    against("knit", "189 rows", births, outcome="low", repeats=5)
    against("knit", "10,000 rows", STUDIES["default"].data(USUAL_ROWS))


def large():
    wide = tables.csv("wide", 20_000, numbers=184, effect=0.08)
    against("statsmodels_script", "1,000,000 rows", tables.csv("1m", 1_000_000))
    against("statsmodels_script", "20,000 rows, 200 coefficients", wide)


def prediction():
    against("bootstrap", "--prediction, 10,000 rows", *usual("prediction"))


def imputation():
    against("impute", "20 imputations, 10,000 rows", *usual("imputation"), repeats=1)


def studies():
    """Against the default report, on as many rows of the same predictors."""
    data, model = STUDIES["default"].data(USUAL_ROWS), OUT / "model.json"
    run([*OURS, data, "-o", model])
    commands = {name: report(*usual(name)) for name in ("exposure", "matched", "survey")}
    relative_to(report(data), commands | {"validate": [*OURS, "validate", model, data, "-o", OUT / "report.html"]})


def hard():
    """Against 20,000 rows with a category of 200 equally common levels. The nearly square table may be refused."""
    inputs = {
        "one level of one row": tables.csv("lone_town", 20_000, tables.towns, lone=True),
        "a long tail of rare levels": tables.csv("long_tail", 20_000, tables.towns, tail=1.5),
        "2,000 rows of 300 flags": tables.csv("diagnoses", 2_000, tables.diagnoses),
        "500 rows of 400 numbers": tables.csv("square", 500, numbers=400, texts=0, intercept=0, effect=0),
        "2,000 files of 10 rows": tables.csv_files("town_files", 20_000, 10, tables.towns),
    }
    commands = {title: report(path, "--outcome", "y") for title, path in inputs.items()}
    plain = report(tables.csv("towns", 20_000, tables.towns), "--outcome", "y")
    relative_to(plain, commands, seconds=4, expected_status=REFUSED)


def dask():
    subprocess.run([sys.executable, HERE / "scale.py", "2"], check=True)


def growth():
    small, large = side_by_side([report(tables.csv(name, rows)) for name, rows in (("1m", 10**6), ("10m", 10**7))], 1)
    print(
        f"10,000,000 rows: {large.seconds:.1f} s and {large.megabytes:.0f} MB, which is "
        f"{large.seconds / small.seconds:.1f} and {large.megabytes / small.megabytes:.1f} times 1,000,000"
    )


def predict():
    data, tiny, model = tables.csv("1m", 1_000_000), tables.csv("10", 10), OUT / "model.json"
    run([*OURS, STUDIES["default"].data(USUAL_ROWS), "-o", model])
    copy = "import sys, pyarrow.csv as c; c.write_csv(c.read_csv(sys.argv[1]), sys.argv[2])"
    commands = [[*OURS, "predict", model, path, "-o", OUT / "scored.csv"] for path in (data, tiny)]
    commands += [[sys.executable, "-c", copy, path, OUT / "copy.csv"] for path in (data, tiny)]
    full, start, copied, copy_start, helped = (cost.seconds for cost in side_by_side([*commands, [*OURS, "--help"]], 5))
    print(
        f"predict, 1,000,000 rows: {full:.2f} s, of which start-up {start:.2f} s; pyarrow's read and write "
        f"{copied - copy_start:.2f} s; ratio {(full - start) / (copied - copy_start):.2f}"
    )
    print(f"--help: {helped:.3f} s")


def fits():
    """Libraries that only fit: no intervals, tests, validation or report."""
    data = tables.csv("1m", 1_000_000)
    glum = (
        "import sys, pandas as pd, glum; d = pd.read_csv(sys.argv[1], engine='pyarrow'); y = d.pop('y');"
        "d = d.astype({c: 'category' for c in d if c[0] == 't'});"
        "glum.GeneralizedLinearRegressor(family='binomial', alpha=0, drop_first=True).fit(d, y)"
    )
    fastglm = (
        "d <- data.table::fread(commandArgs(TRUE)[1], stringsAsFactors = TRUE);"
        "f <- fastglm::fastglm(model.matrix(y ~ ., d), d$y, family = binomial(), method = 2)"
    )
    others = {"glum": [sys.executable, "-c", glum, data]} if importlib.util.find_spec("glum") else {}
    if (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(fastglm)"], capture_output=True).returncode
    ):
        others["fastglm"] = ["Rscript", "-e", fastglm, data]
    us, *them = side_by_side([report(data), *others.values()], 3)
    for name, cost in zip(others, them, strict=True):
        print(f"1,000,000 rows: our report {us.seconds:.2f} s; reading and fitting with {name} {cost.seconds:.2f} s")


USUAL = (small, large, prediction, imputation, studies, hard, dask)
SECTIONS = {section.__name__: section for section in (*USUAL, growth, predict, fits)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    parser.add_argument("--without", nargs="+", choices=list(PEERS), default=[], help="peers to skip: impute is slow")
    asked, started = parser.parse_args(), time.perf_counter()
    for peer in asked.without:
        del PEERS[peer]
    # As after an installation, and with each library's own number of threads.
    compileall.compile_dir(HERE.parent / "logit_report", quiet=1)
    os.environ.pop("OPENBLAS_NUM_THREADS", None)
    for section in [SECTIONS[name] for name in asked.sections] or USUAL:
        section()
    print(f"All this took {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main()
