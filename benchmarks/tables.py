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


def csv(name, rows, **shape):
    """The table as a CSV file, made a million rows at a time."""
    path = FOLDER / f"{name}.csv"
    if not path.exists():
        # In a process of its own, since a child's peak memory counts its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write, path, rows, shape).result()
    return path


def _write(path, rows, shape):
    FOLDER.mkdir(exist_ok=True)
    with path.with_suffix(".part").open("wb") as file:
        for seed, start in enumerate(range(0, rows, 1_000_000)):
            part = pa.Table.from_pandas(table(min(1_000_000, rows - start), seed=seed, **shape))
            style = {"include_header": not start, "quoting_style": "none", "quoting_header": "none"}
            pyarrow.csv.write_csv(part, file, pyarrow.csv.WriteOptions(**style))
    path.with_suffix(".part").rename(path)
