"""The whole HTML report against its peers, as ratios. Usage: python benchmarks/speed.py [SECTION...]

Sections: peers, growth, predict, fits (default: all). `peers` needs R for knit.sh, and `fits` needs glum.
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tables
from timing import OURS, run, side_by_side

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory()
OUT = Path(SCRATCH.name)


def report(path, *options):
    return [*OURS, path, "-o", OUT / "report.html", *options]


def peers():
    births = HERE.parent / "examples" / "birthwt.csv"
    # The peer has no way to leave out the birth weight, which defines the outcome.
    lines = [line.rpartition(",")[0] for line in births.read_text().splitlines()]
    (births := OUT / "birthwt.csv").write_text("\n".join(lines) + "\n")
    cases = [
        ("189 rows", births, "knit.sh", 1.0, 7),
        ("10,000 rows", tables.csv("10k", 10_000), "knit.sh", 0.2, 3),
        ("100,000 rows", tables.csv("100k", 100_000), "statsmodels", 0.9, 5),
        ("1,000,000 rows", tables.csv("1m", 1_000_000), "statsmodels", 0.25, 5),
        ("1,000,000 rows, text", tables.csv("1m_text", 1_000_000, numbers=0, texts=8), "statsmodels", 0.2, 3),
        ("20,000 rows, 200 coefficients", tables.csv("wide", 20_000, numbers=184, effect=0.08), "statsmodels", 2.0, 3),
    ]
    for title, path, peer, target, repeats in cases:
        outcome = "low" if path == births else "y"
        theirs = [sys.executable, HERE / "peers" / "statsmodels_script.py", path, outcome]
        if peer == "knit.sh":
            theirs = ["bash", HERE / "peers" / "knit.sh", path, outcome, OUT / "knit.html"]
            if not shutil.which("Rscript"):
                print(f"{title}: skipped, because Rscript is not on PATH")
                continue
        us, them = side_by_side([report(path, "--outcome", outcome), theirs], repeats)
        print(
            f"{title}: {us.seconds:.2f} s, {peer} {them.seconds:.2f} s, ratio {us.seconds / them.seconds:.3f} "
            f"(target {target}); memory {us.megabytes:.0f} MB, ratio {us.megabytes / them.megabytes:.2f}",
            flush=True,
        )


def growth():
    small, large = side_by_side([report(tables.csv(name, rows)) for name, rows in (("1m", 10**6), ("10m", 10**7))], 1)
    print(
        f"10,000,000 rows: {large.seconds:.1f} s and {large.megabytes:.0f} MB, which is "
        f"{large.seconds / small.seconds:.1f} and {large.megabytes / small.megabytes:.1f} times 1,000,000 (target 11)"
    )


def predict():
    data, tiny, model = tables.csv("1m", 1_000_000), tables.csv("10", 10), OUT / "model.json"
    run([*OURS, tables.csv("10k", 10_000), "-o", model])
    copy = "import sys, pyarrow.csv as c; c.write_csv(c.read_csv(sys.argv[1]), sys.argv[2])"
    commands = [[*OURS, "predict", model, path, "-o", OUT / "scored.csv"] for path in (data, tiny)]
    commands += [[sys.executable, "-c", copy, path, OUT / "copy.csv"] for path in (data, tiny)]
    full, start, copied, copy_start, helped = (cost.seconds for cost in side_by_side([*commands, [*OURS, "--help"]], 5))
    print(
        f"predict, 1,000,000 rows: {full:.2f} s, of which start-up {start:.2f} s; pyarrow's read and write "
        f"{copied - copy_start:.2f} s; ratio {(full - start) / (copied - copy_start):.2f} (target 2)"
    )
    print(f"--help: {helped:.3f} s (target 0.2)")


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


if __name__ == "__main__":
    sections = {section.__name__: section for section in (peers, growth, predict, fits)}
    for name in sys.argv[1:] or sections:
        sections[name]()
