"""Short ways to the default report of some results."""

from logit_report.report import assembly
from logit_report.report.layouts.association import ASSOCIATION
from logit_report.report.presentation import Presentation


def build(results, lang="en", title=None, **settings):
    return assembly.build(results, ASSOCIATION, Presentation(lang, title, **settings))


def summary(results, lang="en"):
    return assembly.summary(results, ASSOCIATION, Presentation(lang))
