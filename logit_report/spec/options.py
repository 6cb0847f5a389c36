"""Every option, declared once for the command line, the Python API and TOML files."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ..core.errors import OptionError
from ..core.flags import flag, with_flag
from ..core.paths import user_path
from ..i18n.messages import LANGUAGES, Message
from .option_kinds import (
    MANY,
    ByColumn,
    Declaration,
    Flag,
    Groups,
    Kind,
    Number,
    NumberWithDefault,
    OneOf,
    Path,
    Paths,
    Text,
    Texts,
    ThresholdOrRule,
    Whole,
    WholeWithDefault,
    as_number,
    items,
)
from .threshold import DEFAULT_THRESHOLD

MULTIPLE = "multiple"  # what --impute takes besides columns
CROSS_VALIDATED = "cv"  # what --penalty takes besides a number


def _option(
    group: str, kind: Kind, metavar: str, help: str, default: Any = None, *, choices: str = "", needs: str = ""
) -> Any:
    default = () if kind in MANY else False if kind == "flag" else default
    declared = Declaration(group, kind, metavar, help, tuple(choices.split()), tuple(needs.split()))
    return field(default=default, metadata={"declared": declared})


def _choice(group: str, choices: str, help: str, default: str | None = None, needs: str = "") -> Any:
    return _option(group, "text", choices.replace(" ", "|"), help, default, choices=choices, needs=needs)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user asked for. Whatever is None or empty is decided from the data."""

    outcome: Text = _option("Outcome", "text", "COL", "the column to explain")
    event: Texts = _option("Outcome", "list", "LEVEL", "the level or levels to model, against the rest")
    trials: Text = _option(
        "Grouped data", "text", "COL", "group sizes; the outcome is then a count, proportion or percentage"
    )
    failures: Text = _option("Grouped data", "text", "COL", "counts without the event, in place of --trials")
    predictors: Texts = _option("Predictors", "list", "COL", "the columns to use (default: all usable)")
    exclude: Texts = _option("Predictors", "list", "COL", "columns to ignore")
    formula: Text = _option("Predictors", "text", "TEXT", 'such as "y ~ a * b + log(x) + C(k) + spline(z, 4)"')
    exposure: Text = _option("One exposure", "text", "COL", "the column that the report is about")
    adjust: Groups = _option(
        "One exposure", "groups", "TERM", "add these to the model before; repeatable", needs="exposure"
    )
    subgroups: Texts = _option(
        "One exposure", "list", "COL", "also within each level of these", needs="exposure prediction"
    )
    randomised: Flag = _option("One exposure", "flag", "", "the exposure was assigned at random", needs="exposure")
    add: Groups = _option("Comparisons", "groups", "TERM", "a larger model with these too; repeatable")
    pairwise: Texts = _option("Comparisons", "list", "COL", "compare every pair of its levels")
    where: Text = _option("Prepare", "text", "CONDITION", "keep the rows where, say, \"age >= 18 and sex == 'F'\"")
    recode: ByColumn = _option("Prepare", "recodings", "COL:OLD=NEW", "rename or merge values: sex:0=male asa:3,4=3+")
    cut: ByColumn = _option("Prepare", "series", "COL=POINTS", "make ordered groups: bmi=18.5,25,30 ldl=quartiles")
    order: ByColumn = _option("Prepare", "series", "COL=LEVELS", "the order of levels; the first is the reference")
    pool: ByColumn = _option("Prepare", "settings", "COL=N", "levels with under N rows become one")
    as_of: Text = _option("Prepare", "text", "DATE", "date columns become days before this date")
    as_is: Texts = _option("Prepare", "list", "COL", "meant as they stand: no code is set missing")
    categorical: Texts = _option("Coding", "list", "COL", "treat as categories")
    numeric: Texts = _option("Coding", "list", "COL", "treat as amounts")
    reference: ByColumn = _option("Coding", "settings", "COL=LEVEL", "the level, or value on a curve, to compare with")
    unit: ByColumn = _option("Coding", "settings", "COL=STEP", 'tell the odds ratio per this step: "age=10 years"')
    label: ByColumn = _option("Coding", "settings", "COL=TEXT", "the column's name in the report")
    missing: ByColumn = _option("Missing values", "settings", "MARK", "further missing marks: 999, or age=999")
    impute: ByColumn = _option(
        "Missing values", "settings", "COL=HOW", "multiple; or by median, mean, mode, indicator, a value or a new level"
    )
    imputations: Whole = _option("Missing values", "whole", "M", "for --impute multiple (default: 20 or more)")
    auxiliary: Texts = _option("Missing values", "list", "COL", "more columns for --impute multiple to use")
    weights: Text = _option("Design", "text", "COL", "how many times each row occurred")
    offset: Text = _option("Design", "text", "COL", "a column added to the log odds as it is")
    cluster: Text = _option("Design", "text", "COL", "rows that share this value are not independent")
    matched: Text = _option("Design", "text", "COL", "the matched set of each row")
    survey_weights: Text = _option("Design", "text", "COL", "sampling weights; --cluster is then the sampling unit")
    strata: Text = _option("Design", "text", "COL", "the strata of a survey", needs="survey_weights")
    case_control: Flag = _option("Design", "flag", "", "people were chosen by outcome, so no probability is given")
    prevalence: Number = _option("Design", "number", "0.02", "the outcome's share of a case-control population")
    robust: Flag = _option("Design", "flag", "", "sandwich (HC0) standard errors")
    dispersion: OneOf = _choice("Design", "auto binomial quasi", "for grouped data (default: auto)", "auto")
    method: OneOf = _choice("Method", "auto ml firth wls ridge gradient", "auto: ml, or firth if separated", "auto")
    penalty: Text = _option("Method", "text", "L|cv", "for ridge (default: 1); cv chooses it, and implies ridge")
    learning_rate: Number = _option("Method", "number", "A", "for gradient (default: from the curvature)")
    link: OneOf = _choice("Method", "logit probit cloglog", "default: logit", "logit")
    ci: Text = _choice("Inference", "profile wald", "default: profile, where the method has it")
    level: NumberWithDefault = _option("Inference", "number", "0.95", "the confidence level", 0.95)
    dose: Text = _option("Bioassay", "text", "COL", "draw its dose curve, with effective doses")
    ed: Texts = _option("Bioassay", "list", "PERCENT", "the effective doses to give (default: 10 50 90)")
    control_mortality: Text = _choice("Bioassay", "estimate abbott none", "at dose 0 (default: estimate)")
    prediction: Flag = _option("Prediction", "flag", "", "report on the model as a means of prediction")
    bootstrap: Whole = _option("Prediction", "whole", "N", "how many resamples (default: 200)", needs="prediction")
    shrink: Flag = _option("Prediction", "flag", "", "shrink the slopes by the bootstrap's", needs="prediction")
    cutoff: Texts = _option("Prediction", "list", "COL", "find this marker's best cut-off, in its own units")
    folds: Whole = _option("Validation", "whole", "10", "cross-validation folds (0: none)")
    test_size: Number = _option("Validation", "number", "0.3", "hold out this share of rows for testing")
    seed: WholeWithDefault = _option("Validation", "whole", "N", "for folds and splits (default: 1)", 1)
    threshold: ThresholdOrRule = _option(
        "Validation", "threshold", "0.5", "flag from this probability up; or youden, or top:10%", DEFAULT_THRESHOLD
    )
    decile: Flag = _option("Validation", "flag", "", "for predict: add each row's tenth by risk; 10 is the highest")
    encoding: Text = _option("Input", "text", "NAME", "such as utf-8 or cp932 (default: detected)")
    sheet: Text = _option("Input", "text", "NAME", "the Excel sheet to read")
    header: Text = _option("Input", "text", "N|none", "the row that holds the names (default: detected)")
    decimal: Text = _choice("Input", ". ,", "the decimal mark (default: detected)")
    config: Path = _option("Input", "text", "FILE.toml", "these options, by name, from a file")
    output: Paths = _option("Output", "list", "PATH", ".html, .docx, .md, .xlsx, .tex or .json; repeatable")
    lang: OneOf = _choice("Output", " ".join(LANGUAGES), "the language of the report and messages", "en")
    title: Text = _option("Output", "text", "TEXT", "the report's title")
    figures: Path = _option("Output", "text", "DIR", "also save each figure in this folder")
    figure_format: OneOf = _choice("Output", "pdf svg png tiff", "for --figures (default: pdf)", "pdf", needs="figures")
    sections: Texts = _option("Output", "list", "NAME", "only these sections, in this order")
    decimals: Whole = _option("Output", "whole", "N", "of ratios and other estimates (default: to suit them)")
    template: Path = _option("Output", "text", "DIR", "a folder of templates that replace or extend ours")
    quiet: Flag = _option("Output", "flag", "", "print nothing but refusals")
    scheduler: Text = _option("Scale", "text", "ADDRESS|local", "run on Dask, for data larger than memory")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """Check options from any interface. Those given directly win over those in a `config` file."""
        values = _typed(given)
        if "config" in values:
            values = _typed(_read_config(values["config"])) | values
        if values.get("penalty", "").lower() == CROSS_VALIDATED:
            values = {"method": "ridge"} | values | {"penalty": CROSS_VALIDATED}
        options = cls(**values)
        _check_ranges(options)
        _check_combinations(options)
        return options

    @property
    def imputes_multiply(self) -> bool:
        return MULTIPLE in (str(it).lower() for it in self.impute)

    @property
    def ridge_penalty(self) -> float | None:
        """None where cross-validation is to choose it."""
        return None if self.penalty == CROSS_VALIDATED else as_number("penalty", self.penalty or 1)

    def arguments(self, without: Iterable[str] = ()) -> list[str]:
        """The command-line arguments that give these options."""
        words: list[str] = []
        for option in fields(self):
            value = getattr(self, option.name)
            if value == option.default or option.name in without:
                continue
            for group in value if DECLARED[option.name].kind == "groups" else [value]:
                words += with_flag(option.name, *([] if group is True else items(group)))
        return words


DECLARED: dict[str, Declaration] = {option.name: option.metadata["declared"] for option in fields(Options)}
_EXCLUSIVE = (
    ("trials", "failures"),
    ("trials", "event"),
    ("failures", "event"),
    ("formula", "predictors"),
    ("exposure", "add"),
    ("exposure", "prediction"),
    ("shrink", "penalty"),
    ("matched", "survey_weights"),
    ("weights", "survey_weights"),
)


def suggestion(word: str, known: Iterable[str]) -> Message | str:
    known = list(known)
    # A header is often typed without its unit.
    close = [name for name in known if name.startswith((f"{word}(", f"{word} (", f"{word}（"))]
    close = close or difflib.get_close_matches(word, known, n=5)
    # Swapped letters are the likeliest slip.
    close.sort(key=lambda name: sorted(name) != sorted(word))
    return Message("option.did_you_mean", name=close[0]) if close else ""


def _typed(given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for spelling, value in given.items():
        name = spelling.replace("-", "_")
        if name not in DECLARED:
            raise OptionError("option.unknown", name=spelling, hint=suggestion(name, DECLARED))
        if value is not None:
            values[name] = DECLARED[name].convert(name, value)
    return values


def _read_config(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(user_path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise OptionError("option.config", path=path, reason=str(error)) from error


def _check_ranges(options: Options) -> None:
    for name in ("level", "test_size", "prevalence"):
        if (value := getattr(options, name)) is not None and not 0 < value < 1:
            raise OptionError("option.not_share", option=flag(name), value=value, example=DECLARED[name].metavar)
    if options.level < 0.5:
        raise OptionError("option.low_level", value=options.level)
    for name, value in (("penalty", options.ridge_penalty), ("learning_rate", options.learning_rate)):
        if value is not None and value <= 0:
            raise OptionError("option.not_positive", option=flag(name), value=value)
    if options.bootstrap is not None and not 20 <= options.bootstrap <= 10_000:
        raise OptionError("range.between", option="--bootstrap", low=20, high=10_000, value=options.bootstrap)
    if options.folds is not None and not (options.folds == 0 or 2 <= options.folds <= 100):
        raise OptionError("option.folds", value=options.folds)
    if options.decimals is not None and not 0 <= options.decimals <= 10:
        raise OptionError("range.between", option="--decimals", low=0, high=10, value=options.decimals)
    if options.imputations is not None and not 2 <= options.imputations <= 1000:
        raise OptionError("range.between", option="--imputations", low=2, high=1000, value=options.imputations)
    if not 0 <= options.seed < 2**32:
        raise OptionError("option.seed", value=options.seed)


def _check_combinations(options: Options) -> None:
    """Options that contradict each other. What a method cannot honour is in `features.py`."""
    given = [option.name for option in fields(options) if getattr(options, option.name) != option.default]
    for name in given:
        if (needs := DECLARED[name].needs) and set(needs).isdisjoint(given):
            raise OptionError("range.needs", option=flag(name), needed=" / ".join(map(flag, needs)))
    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            raise OptionError("option.conflict", first=flag(first), second=flag(second))
    for name in ("imputations", "auxiliary"):
        if name in given and not options.imputes_multiply:
            raise OptionError("range.needs", option=flag(name), needed="--impute multiple")
    for name, method in (("penalty", "ridge"), ("learning_rate", "gradient")):
        if name in given and options.method != method:
            raise OptionError("option.needs_method", option=flag(name), method=method)
