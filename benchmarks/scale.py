"""The report on two Dask workers of 2 GB each. Usage: python benchmarks/scale.py [MILLIONS_OF_ROWS...]

Prints the time, the passes over the rows and the bytes that each part exchanges in a pass. At the smallest size,
it also times dask-glm's fit alone on the same cluster, if dask-glm is installed.
"""

import importlib.util
import logging
import pickle
import sys
import tempfile
import time
from pathlib import Path

import distributed
import numpy as np
import tables

import logit_report as lr
from logit_report.core.host import reuse_freed_memory
from logit_report.distributed.parts import ClusterParts

FILE_ROWS = 250_000
# Its default solver, admm, takes minutes for a million rows.
SOLVERS = ("newton", "lbfgs")


def parquet_files(millions):
    """A pattern for so many rows. The sizes share their files, through links."""
    store, folder = tables.FOLDER / "parquet", tables.FOLDER / f"parquet_{millions}m"
    for path in (store, folder):
        path.mkdir(parents=True, exist_ok=True)
    for index in range(millions * 1_000_000 // FILE_ROWS):
        name = f"part-{index:04}.parquet"
        if not (store / name).exists():
            tables.table(FILE_ROWS, seed=index).to_parquet(store / name)
        if not (folder / name).exists():
            (folder / name).hardlink_to(store / name)
    return folder


def counted(passes):
    """Record each pass as the bytes sent to a part, and the bytes of the total that comes back."""
    plain = ClusterParts.sum

    def counting(self, function, *arguments):
        total = plain(self, function, *arguments)
        passes.append((len(pickle.dumps((self.steps, arguments))), len(pickle.dumps(total))))
        return total

    ClusterParts.sum = counting


def _load_dask_glm():
    importlib.import_module("dask.dataframe")
    importlib.import_module("dask_glm.estimators")


def dask_glm_fit(folder, solver):
    import dask.dataframe as dd
    from dask_glm.estimators import LogisticRegression

    frame = dd.get_dummies(dd.read_parquet(folder).categorize(), drop_first=True, dtype=float).astype(float)
    table = frame.to_dask_array().persist().compute_chunk_sizes()
    x, y = table[:, 1:], table[:, 0]
    model = LogisticRegression(solver=solver, regularizer="l2", lamduh=0).fit(x, y)
    return model.coef_[0]


def main(sizes):
    passes = []
    counted(passes)
    folders = [parquet_files(millions) for millions in sizes]
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "2GB", "silence_logs": logging.CRITICAL}
    with (
        distributed.LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **workers) as cluster,
        distributed.Client(cluster) as client,
        tempfile.TemporaryDirectory() as scratch,
    ):
        client.run(reuse_freed_memory)
        # Neither side is timed on loading its libraries into the workers.
        lr.analyze(tables.csv("10k", 10_000), scheduler=client.scheduler.address, output=Path(scratch, "report.html"))
        if has_dask_glm := importlib.util.find_spec("dask_glm"):
            client.run(_load_dask_glm)
            _load_dask_glm()
        for millions, folder in zip(sizes, folders, strict=True):
            passes.clear()
            started = time.perf_counter()
            analysis = lr.analyze(folder, scheduler=client.scheduler.address, output=Path(scratch, "report.html"))
            seconds, (sent, returned) = time.perf_counter() - started, np.array(passes).T / 1e3
            print(
                f"{millions}M rows: {seconds:.1f} s, {seconds / millions:.1f} s per million; {len(passes)} passes; "
                f"kB to a part: median {np.median(sent):.0f}, most {sent.max():.0f}; kB back: median "
                f"{np.median(returned):.0f}, most {returned.max():.0f}",
                flush=True,
            )
            first = analysis.coefficients.iloc[1]
            del analysis
            if folder == folders[0] and has_dask_glm:
                for solver in SOLVERS:
                    started = time.perf_counter()
                    gap = abs(dask_glm_fit(folder, solver) - first.estimate) / first.se
                    seconds = time.perf_counter() - started
                    print(f"  dask-glm, {solver}: {seconds:.1f} s; x1 is {gap:.3f} SE from the maximum", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [2, 10, 30])
