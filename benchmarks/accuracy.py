"""At 1,000,000 rows, profile limits and term tests against full statsmodels refits.

Usage: python benchmarks/accuracy.py
"""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import tables
from scipy.stats import chi2

import logit_report as lr


def main():
    path = tables.csv("1m", 1_000_000)
    analysis, frame = lr.analyze(path, folds=0), pd.read_csv(path)
    y = frame.pop("y").to_numpy()
    x = sm.add_constant(pd.get_dummies(frame, drop_first=True, dtype=float)).to_numpy()
    rows = analysis.coefficients
    starts = rows.estimate.to_numpy()

    def refit(columns, held_at):
        """The log-likelihood with these columns' coefficients held."""
        free = np.delete(np.arange(x.shape[1]), columns)
        model = sm.GLM(y, x[:, free], sm.families.Binomial(), offset=x[:, columns] @ np.full(len(columns), held_at))
        return model.fit(starts[free] if held_at or not columns else None, method="newton", tol=1e-7).llf

    best, critical = refit([], 0.0), np.sqrt(chi2.ppf(0.95, 1))
    # Each refit takes seconds, so this takes every sixth coefficient and every third term.
    # The signed root of the likelihood ratio moves by 1 for each standard error.
    gaps = [
        abs(np.sqrt(2 * (best - refit([index], limit))) - critical)
        for index, row in rows[1::6].iterrows()
        for limit in (row.ci_low, row.ci_high)
    ]
    print(f"{len(gaps)} profile limits: the largest gap is {max(gaps):.1e} SE (target 1e-4)")
    gaps = [
        abs(2 * (best - refit(list(rows.index[rows.term == test.term]), 0.0)) - test.lr_chi2)
        for test in analysis.terms[::3].itertuples()
    ]
    print(f"{len(gaps)} term tests: the largest gap is {max(gaps):.1e} in chi-square (target 1e-3)")


if __name__ == "__main__":
    main()
