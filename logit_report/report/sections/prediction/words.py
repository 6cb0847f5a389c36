"""The sentences that the first screen and the sections share."""

from __future__ import annotations

from collections.abc import Iterator

from ....i18n import numbers, precision
from ....results.prediction import Appraisal
from ....results.results import Results
from ...translator import Translator
from ..performance import basis_of
from ..thresholds import percent

_SOUND_SLOPE = 0.9  # Riley's aim


def appraisal_of(results: Results) -> Appraisal:
    found = results.find(Appraisal)
    assert found is not None
    return found


def basis(results: Results, say: Translator) -> str:
    """Of the curves, the thresholds and the subgroups."""
    assert results.validation is not None
    return basis_of(results.validation, say)


def predicts_nothing(found: Appraisal) -> bool:
    auc = found.bootstrap.corrected.auc
    return auc is not None and (auc.value if auc.low is None else auc.low) <= 0.5


def discrimination(found: Appraisal, say: Translator) -> str:
    apparent, auc = found.bootstrap.apparent.auc, found.bootstrap.corrected.auc
    if apparent is None or auc is None:
        return say("prediction.no_auc")
    told = say("prediction.auc", auc=say.with_limits(auc, precision.SCORE), apparent=numbers.score(apparent.value))
    return say.join([told, say("lead.predicts_nothing") if predicts_nothing(found) else ""])


def calibration(found: Appraisal, say: Translator) -> str:
    slope = found.bootstrap.corrected.calibration_slope
    if slope is None:
        return say("prediction.no_slope")
    shown = say.with_limits(slope, precision.MEASURE)
    if found.shrinkage:
        return say("shrinkage.applied", slope=shown, factor=found.shrinkage.factor)
    told = [say("prediction.slope", slope=shown)]
    if round(slope.value, 2) < _SOUND_SLOPE:
        told.append(say("prediction.too_extreme"))
    elif slope.low is not None and slope.low > 1:
        told.append(say("prediction.too_timid"))
    return say.join(told)


def is_large_enough(found: Appraisal) -> bool:
    return found.sample_size.is_met and not found.bootstrap.whole


def sample_size(found: Appraisal, say: Translator) -> str:
    size = found.sample_size
    counts = {"count": size.individuals, "parameters": size.parameters}
    if size.required is None:
        return say("sample_size.no_signal", **counts)
    needed = say("sample_size.needed", required=size.required, events=size.required_events, **counts)
    if not size.is_met:
        sound = size.individuals >= max(size.for_shrinkage or 0, size.for_optimism or 0) and not found.bootstrap.whole
        return say.join([say("sample_size.imprecise") if sound else say("sample_size.too_small"), needed])
    if found.bootstrap.whole:
        return say.join([needed, say("sample_size.dependent")])
    return say.join([say("sample_size.enough"), needed])


def instability(found: Appraisal, say: Translator) -> str:
    return say("instability.error", points=numbers.significant(100 * found.instability.mean_error, 2))


def reclassified(results: Results, say: Translator) -> str:
    moved = appraisal_of(results).instability
    if not moved.reclassified:
        return ""
    return say("instability.reclassified", share=moved.reclassified, threshold=percent(moved.threshold))


def gains(found: Appraisal, say: Translator) -> Iterator[str]:
    for gain in found.gains:
        if change := gain.auc_change:
            terms = [say.term(term) for term in gain.added]
            yield say("gain.auc", terms=terms, change=say.with_limits(change, precision.fixed(3)))
