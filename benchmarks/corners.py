"""Each method, link and input format against the default run. Usage: python benchmarks/corners.py [ROWS] [NAME...]

Each is timed as a whole command, and as a Python call in this process, whose libraries are loaded already.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyreadstat
import tables
from timing import OURS, run

import logit_report as lr
from logit_report.spec.options import Options

OPTIONS = {
    "default": {},
    "ml, wald": {"ci": "wald"},
    "firth": {"method": "firth"},
    "ridge": {"method": "ridge"},
    "gradient": {"method": "gradient"},
    "probit": {"link": "probit"},
    "cloglog": {"link": "cloglog"},
    "robust": {"robust": True},
    "test split": {"test_size": 0.3},
    "interactions": {"formula": "y ~ x1 * t1 + x2 * x3 + ."},
    "splines": {"formula": "y ~ spline(x1, 4) + spline(x2, 5) + . - x1 - x2"},
    "transforms": {"formula": "y ~ log(x13) + I(x1**2) + sqrt(x10) + . - x13 - x10"},
    "offset": {"offset": "x1"},
    "japanese": {"lang": "ja"},
}


def other_tables(rows):
    """By name: a table that is hard in some way, and its options."""
    random, plain = np.random.default_rng(1), tables.table(rows)
    trials = random.integers(5, 30, rows)
    grouped = plain.assign(n=trials, y=random.binomial(trials, 1 / (1 + np.exp(-plain.x1))))
    counts = {"outcome": "y", "trials": "n"}
    levels = min(500, rows // 20)
    return {
        "cluster": (plain.assign(site=random.integers(rows // 10, size=rows)), {"cluster": "site"}),
        "weights": (plain.assign(w=random.integers(1, 5, rows)), {"weights": "w"}),
        "impute": (plain.assign(x1=plain.x1.mask(random.random(rows) < 0.1)), {"impute": {"x1": "median"}}),
        "grouped": (grouped, counts | {"dispersion": "binomial"}),
        "quasi": (grouped, counts | {"dispersion": "quasi"}),
        "wls": (grouped, counts | {"method": "wls"}),
        "rare events": (tables.table(rows, intercept=-4 if rows < 10_000 else -7), {}),
        "correlated": (tables.table(rows, correlation=0.95), {}),
        "separated": (plain.assign(t1=plain.t1.mask((plain.y == 0) & (random.random(rows) < 0.02), "never")), {}),
        "many levels": (
            plain.assign(shop=[f"s{code}" for code in random.integers(levels, size=rows)]),
            {"categorical": "shop"},
        ),
    }


def writers(frame):
    return {
        "csv.gz": lambda path: frame.to_csv(path, index=False),
        "european.csv": lambda path: frame.to_csv(path, index=False, sep=";", decimal=","),
        "utf16.txt": lambda path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
        "parquet": frame.to_parquet,
        "sav": lambda path: pyreadstat.write_sav(frame, path),
        "dta": lambda path: pyreadstat.write_dta(frame, path),
        "xpt": lambda path: pyreadstat.write_xport(frame, path),
        "xlsx": lambda path: frame.to_excel(path, index=False),
    }


def cases(rows):
    """Each case's name, input file, function that writes that file, and options."""
    plain = tables.table(rows)

    def as_csv(frame):
        return lambda path: frame.to_csv(path, index=False)

    for name, options in OPTIONS.items():
        yield name, "csv", as_csv(plain), options
    for name, (frame, options) in other_tables(rows).items():
        yield name, f"{name.replace(' ', '_')}.csv", as_csv(frame), options
    for ending, write in writers(plain).items():
        yield f"from {ending}", ending, write, {}


def main(rows, wanted):
    tables.FOLDER.mkdir(exist_ok=True)
    baseline = None
    with tempfile.TemporaryDirectory() as scratch:
        lr.analyze(tables.table(500)).save(Path(scratch, "warm.html"))
        for name, ending, write, options in cases(rows):
            if wanted and name not in (*wanted, "default"):
                continue
            if not (data := tables.FOLDER / f"corner{rows}.{ending}").exists():
                write(data)
            output = Path(scratch, "report.html")
            command = run([*OURS, data, *Options.of(options).arguments(), "-o", output]).seconds
            started = time.perf_counter()
            lr.analyze(data, **options).save(output)
            call = time.perf_counter() - started
            baseline = baseline or (command, call)
            times = f"command {command:6.2f} s ×{command / baseline[0]:4.1f}   Python {call:6.2f} s"
            print(f"{name:18} {times} ×{call / baseline[1]:4.1f}", flush=True)


if __name__ == "__main__":
    for rows in [int(sys.argv[1])] if sys.argv[1:] else [1_000, 200_000]:
        print(f"{rows:,} rows")
        main(rows, sys.argv[2:])
