"""A survey's units and weights, and what the first screen says of a survey or of matched sets."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.errors import DataError, OptionError
from ..core.parts import Floats, Integers, Parts
from ..i18n.messages import Message
from ..io.sheet import Sheet
from ..sample.matched_sets import MatchedSets
from ..sample.observations import Observations
from ..sample.sample import Sample
from ..sample.survey import SurveyDesign
from .cleaning import read_numbers, read_words
from .identifiers import row_hashes
from .preparation.recode import recoded
from .roles import DesignRole, Roles
from .rules import Given
from .selection import Needs
from .table import ColumnSummary, Frame, as_words

_Grouping = tuple[ColumnSummary | None, ColumnSummary | None]  # the columns of the strata and of the sampling units


def with_survey(sample: Sample, given: Given, roles: Roles, needs: Needs) -> Sample:
    """With its design, and with its sampling units numbered across the strata, within which they are nested."""
    if roles.survey_weights is None:
        return sample
    columns = (needs.strata and needs.strata.summary, needs.cluster and needs.cluster.summary)
    kept = np.hstack(given.table.frames.collect(_labels, columns))
    weights = np.concatenate(given.table.frames.collect(Frame.numbers, roles.survey_weights))
    outside = [_labels_outside(sheets, columns) for drop, sheets in given.subset.dropped() if drop.kind == "condition"]
    strata, units = _units_by_stratum(np.hstack([kept, *outside]), bool(needs.cluster))
    studied = _units_by_stratum(kept[:, weights > 0], bool(needs.cluster))[1]
    if (df := int(studied.sum() - np.count_nonzero(studied))) < 1:
        raise DataError("survey.no_df")
    if needs.strata is None:
        return replace(sample, survey=SurveyDesign(units, df))
    # Strata that the condition emptied add no variance, but are part of the design that is described.
    units, others = units[np.searchsorted(strata, needs.strata.hashes)], units[~np.isin(strata, needs.strata.hashes)]
    lonely = _names(given, needs.strata.summary, needs.strata.hashes[units == 1])
    if needs.cluster:
        width = len(needs.cluster.hashes)
        pairs = np.unique(np.concatenate(sample.parts.collect(_pairs, width)))
        sample = sample.changed(_nested, width, pairs)
    return replace(sample, survey=SurveyDesign(np.append(units, others), df, lonely))


def design_sentences(sample: Sample, roles: Roles) -> tuple[Message, ...]:
    if sample.survey:
        return (Message("survey.lead"),)
    if DesignRole.MATCHED not in roles.design:
        return ()
    sets = MatchedSets.of(sample)
    count, idle = len(sets.sizes), int(np.count_nonzero(~sets.informative))
    return (Message("matched.lead_idle", sets=count, idle=idle) if idle else Message("matched.lead", sets=count),)


def _labels(frame: Frame, columns: _Grouping) -> Floats:
    """Each row's stratum and sampling unit, as numbers that are NaN where it has none: (2, rows)."""
    strata, units = columns
    return np.array(
        [
            row_hashes(frame, strata) if strata else np.zeros(len(frame.lines)),
            row_hashes(frame, units) if units else frame.lines,
        ],
        dtype=float,
    )


def _labels_outside(sheets: Parts[Sheet], columns: _Grouping) -> Floats:
    for it in filter(None, columns):
        if it.preparation.cut or it.preparation.pool:
            option = "--cut" if it.preparation.cut else "--pool"
            raise OptionError("survey.regrouped", column=it.name, option=option)
    return np.hstack(sheets.map(_read_alike, list(filter(None, columns))).collect(_labels, columns))


def _read_alike(sheet: Sheet, summaries: list[ColumnSummary]) -> Frame:
    """These columns of rows that were never cleaned, read as those of the kept rows were."""
    for it in summaries:
        sheet = recoded(sheet, it.name, it.preparation.recodings, as_amount=False)
    read = {
        it.name: (read_numbers if it.numeric else read_words)(sheet, it.name, it.marks, it.rule.decimal)
        for it in summaries
    }
    return Frame(read, sheet.lines)


def _units_by_stratum(labels: Floats, clustered: bool) -> tuple[Floats, Integers]:
    """The strata, in order, and how many different units each has."""
    from pandas import factorize, unique

    stratum, strata = factorize(labels[0], sort=True)
    known = (stratum >= 0) & ~np.isnan(labels[1])
    stratum = stratum[known]
    if clustered:
        stratum = unique(factorize(labels[1, known])[0] * len(strata) + stratum) % len(strata)
    return strata, np.bincount(stratum, minlength=len(strata))


def _names(given: Given, summary: ColumnSummary, hashes: Floats) -> tuple[str, ...]:
    found = given.table.frames.sum(_spelt, summary, hashes) if len(hashes) else []
    return tuple(sorted(dict(found).values()))


def _spelt(frame: Frame, summary: ColumnSummary, hashes: Floats) -> list[tuple[float, str]]:
    own, words = row_hashes(frame, summary), as_words(frame.columns[summary.name])
    found, rows = np.unique(own, return_index=True)
    wanted = np.isin(found, hashes)
    return list(zip(found[wanted].tolist(), words.texts.take(words.codes[rows[wanted]]).to_pylist(), strict=True))


def _pairs(observations: Observations, width: int) -> Integers:
    assert observations.stratum is not None and observations.cluster is not None
    return observations.stratum.astype(np.int64) * width + observations.cluster


def _nested(observations: Observations, width: int, pairs: Integers) -> Observations:
    return replace(observations, cluster=np.searchsorted(pairs, _pairs(observations, width)))
