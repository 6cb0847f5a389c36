"""Each kind of study, as a table and its options."""

from collections.abc import Callable
from typing import NamedTuple

import tables

from logit_report.spec.options import Options

_NUMBERS, _TEXTS = [f"x{index}" for index in range(1, 16)], ["t1", "t2", "t3", "t4"]


class Study(NamedTuple):
    make: Callable
    options: dict

    def data(self, rows):
        return tables.csv(f"{self.make.__name__}_{rows}", rows, self.make)

    @property
    def keywords(self):
        return {"outcome": "y", **self.options}

    @property
    def arguments(self):
        return Options.of(self.keywords).arguments()


STUDIES = {
    "default": Study(tables.table, {}),
    "prepared": Study(
        tables.table,
        {"where": "x1 > -2", "recode": {"t2": {"alpha": "bravo"}}, "cut": {"x2": "quartiles"}, "pool": {"t4": 50}},
    ),
    "exposure": Study(
        tables.table,
        {
            "exposure": "t5",
            "adjust": [_NUMBERS[:2], [*_NUMBERS[2:], *_TEXTS]],
            "subgroups": [*_TEXTS, "x1"],
            "cut": {"x1": [0]},
        },
    ),
    "matched": Study(tables.matched, {"matched": "set"}),
    "survey": Study(tables.survey, {"survey_weights": "weight", "strata": "stratum", "cluster": "unit"}),
    "experiment": Study(tables.factorial, {"formula": "y ~ treatment * diet", "pairwise": ["treatment"]}),
    "bioassay": Study(tables.assay, {"trials": "total", "formula": "y ~ compound + log10(dose)"}),
    "prediction": Study(tables.table, {"prediction": True}),
    "imputation": Study(tables.with_gaps, {"impute": "multiple", "imputations": 20}),
}
