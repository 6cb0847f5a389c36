"""Seeded tables for the benchmarks, written once under benchmarks/data/."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

FOLDER = Path(__file__).parent / "data"
WORDS = np.array(["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"])


def table(rows, numbers=15, texts=5, seed=0, intercept=-1.0, correlation=0.0, effect=0.3):
    """Numbers on several scales, text columns of 3 to 6 levels, and `y` from a logistic model of them all."""
    truth, random = np.random.default_rng(2027), np.random.default_rng(seed)
    columns, eta, common = {}, np.full(rows, float(intercept)), random.normal(size=rows)
    for index in range(numbers):
        z = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * random.normal(size=rows)
        columns[f"x{index + 1}"] = (z * 10.0 ** (index % 3) + 5 * index).round(4 - index % 3)
        eta += truth.normal(scale=effect) * z
    for index in range(texts):
        levels = (3, 4, 5, 6, 2)[index % 5]
        code = random.integers(levels, size=rows)
        columns[f"t{index + 1}"] = WORDS[code]
        eta += truth.normal(scale=effect, size=levels)[code]
    return pd.DataFrame({"y": (random.random(rows) < 1 / (1 + np.exp(-eta))).astype(int), **columns})


def with_gaps(rows):
    """A tenth of the values are missing in each of three numeric columns and two of text."""
    frame, random = table(rows), np.random.default_rng(1)
    return frame.assign(**{it: frame[it].mask(random.random(rows) < 0.1) for it in ("x1", "x2", "x3", "t1", "t2")})


def matched(rows):
    """Sets of one case and three controls."""
    pool, sets = table(4 * rows), rows // 4
    cases, controls = pool[pool.y == 1][:sets], pool[pool.y == 0][: 3 * sets]
    return pd.concat([cases, controls]).assign(set=np.arange(4 * sets) % sets).sort_values("set")


def survey(rows):
    """Twenty strata of ten sampling units, with unequal weights."""
    random = np.random.default_rng(1)
    unit = random.integers(200, size=rows)
    return table(rows).assign(stratum=unit // 10, unit=unit, weight=random.lognormal(4, 0.5, rows).round(1))


def assay(rows):
    """Groups of 20 insects under three compounds, with controls of which a tenth die."""
    random = np.random.default_rng(1)
    compound, dose = random.integers(3, size=rows), random.choice([0, 1, 2, 4, 8, 16, 32], rows)
    killed = dose**2 / (dose**2 + (4 + 2 * compound) ** 2)
    return pd.DataFrame(
        {"compound": WORDS[compound], "dose": dose, "y": random.binomial(20, 0.1 + 0.9 * killed), "total": 20}
    )


def factorial(rows):
    """Three treatments crossed with four diets."""
    random = np.random.default_rng(1)
    treatment, diet = random.integers(3, size=rows), random.integers(4, size=rows)
    y = _drawn(random, 0.3 * treatment - 0.1 * treatment * diet - 0.5)
    return pd.DataFrame({"y": y, "treatment": WORDS[treatment], "diet": WORDS[diet]})


def towns(rows, tail=0.0, lone=False):
    """Two numbers and a category of 200 levels, whose shares fall as rank^−tail. With `lone`, one more has one row."""
    random, shares = np.random.default_rng(1), np.arange(1, 201) ** -tail
    town, (x1, x2) = random.choice(200, rows, p=shares / shares.sum()), random.normal(size=(2, rows)).round(3)
    y = _drawn(random, x1 + random.normal(-1.5, 0.3, 200)[town])
    town[0] = 200 if lone else town[0]
    return pd.DataFrame({"y": y, "town": [f"T{it}" for it in town], "x1": x1, "x2": x2})


def diagnoses(rows):
    """300 flags, which 0.3% to 20% of people have. Five of them matter."""
    random = np.random.default_rng(1)
    flags = random.binomial(1, random.permutation(np.geomspace(0.003, 0.2, 300)), (rows, 300))
    return pd.DataFrame(flags).add_prefix("code").assign(y=_drawn(random, flags[:, :5].sum(axis=1) * 0.7 - 1.5))


def _drawn(random, log_odds):
    return (random.logistic(size=len(log_odds)) < log_odds).astype(int)


def csv(name, rows, make=None, **shape):
    """What `make` returns, or else `table`, as a CSV file."""
    return _once(FOLDER / f"{name}.csv", _write, rows, make, shape)


def csv_files(name, rows, rows_each, make):
    """The same as a folder of small files."""
    return _once(FOLDER / name, _write_files, rows, rows_each, make)


def _once(path, write, *arguments):
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        # In a process of its own, since a child's peak memory counts its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, path.with_suffix(".part"), *arguments).result()
        path.with_suffix(".part").rename(path)
    return path


def _write(path, rows, make, shape):
    if make:
        make(rows, **shape).to_csv(path, index=False)
        return
    with path.open("wb") as file:
        for seed, start in enumerate(range(0, rows, 1_000_000)):
            part = pa.Table.from_pandas(table(min(1_000_000, rows - start), seed=seed, **shape))
            style = {"include_header": not start, "quoting_style": "none", "quoting_header": "none"}
            pyarrow.csv.write_csv(part, file, pyarrow.csv.WriteOptions(**style))


def _write_files(folder, rows, rows_each, make):
    folder.mkdir(exist_ok=True)
    frame = make(rows)
    for start in range(0, rows, rows_each):
        frame[start : start + rows_each].to_csv(folder / f"{start:06}.csv", index=False)
