"""How far the terms overlap, and whether enough to make their estimates unstable."""

from __future__ import annotations

import math

from ..core.parts import Floats
from ..design.terms import term_name, variables_of
from ..i18n.messages import Message
from ..inference.inflation import log_volume
from .verdicts import CheckSpec, Examined, Verdict, failed, passed, unchecked

_LARGEST_VIF = 10


def _check(examined: Examined) -> Verdict:
    """Powers and interactions overlap with their own parts by construction, so only lone terms are judged."""
    fit, terms = examined.fit, examined.fit.design_info.terms
    uses = [name for term in terms for name in variables_of([term])]
    factors = {
        test.term: test.gvif ** (1 / len(terms[test.term]))
        for test in examined.described.terms
        if test.gvif is not None and all(uses.count(name) == 1 for name in variables_of([test.term]))
    }
    if not factors:
        return unchecked(Message("check.vif_ridge") if fit.vcov is None else Message("check.vif_nothing"))
    worst, vif = max(factors.items(), key=lambda item: item[1])
    if vif <= _LARGEST_VIF:
        return passed(Message("check.vif", term=term_name(worst), vif=vif))
    inflated = [term for term, factor in factors.items() if factor > _LARGEST_VIF]
    # Spread over a factor's many levels, its overlap with one amount looks small, and is just as harmful.
    high = [
        term
        for term in factors
        if term in inflated
        or (len(terms[term]) > 1 and any(_inflates(fit.cov_unscaled, terms[term], terms[it]) for it in inflated))
    ]
    names = [term_name(term) for term in high]
    evidence = Message("check.vif_high", terms=names, term=term_name(worst), vif=vif, times=math.sqrt(vif))
    advice, brief = Message("check_advice.exclude_one"), Message("check_brief.overlap", terms=names)
    return failed("collinearity", evidence, Message("check.vif_caveat"), advice, variables_of(high), brief)


def _inflates(covariance: Floats, first: list[int], second: list[int]) -> bool:
    """Whether the first columns by themselves inflate the variance of the second beyond the limit."""
    shared = log_volume(covariance, first) + log_volume(covariance, second) - log_volume(covariance, first + second)
    return shared / len(second) > math.log(_LARGEST_VIF)


CHECK = CheckSpec("collinearity", Message("check_title.collinearity"), _check)
