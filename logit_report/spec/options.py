"""Every option, declared once for the command line, the Python API and TOML files."""

from __future__ import annotations

import difflib
import math
import numbers
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ..core.errors import OptionError
from ..core.flags import flag, with_flag
from ..i18n.messages import LANGUAGES, Message

# The last three hold what is said of columns: one value each (`age=10`), several (`bmi=18.5,25`), or a replacement.
Kind = Literal["text", "list", "groups", "number", "whole", "flag", "settings", "series", "recodings"]
MANY: tuple[Kind, ...] = ("list", "groups", "settings", "series", "recodings")


@dataclass(frozen=True)
class ColumnSetting:
    """An entry of a mapping, which keeps its column apart from its values whatever signs either holds."""

    column: str
    values: tuple[str, ...]
    replaces: tuple[str, ...] = ()

    def __str__(self) -> str:
        old = ":" + ",".join(self.replaces) if self.replaces else ""
        return f"{self.column}{old}={','.join(self.values)}"


# Typed text, such as `size=<=2in`, can be split only once the columns' names are known.
Settings: TypeAlias = tuple[ColumnSetting | str, ...]


@dataclass(frozen=True)
class Declaration:
    group: str
    kind: Kind
    metavar: str
    help: str
    choices: tuple[str, ...] = ()


def _option(group: str, kind: Kind, metavar: str, help: str, default: Any = None, choices: str = "") -> Any:
    default = () if kind in MANY else False if kind == "flag" else default
    declared = Declaration(group, kind, metavar, help, tuple(choices.split()))
    return field(default=default, metadata={"declared": declared})


def _choice(group: str, choices: str, help: str, default: str | None = None) -> Any:
    return _option(group, "text", choices.replace(" ", "|"), help, default, choices)


@dataclass(frozen=True)
class Options:
    """What the user asked for. Whatever is None or empty is decided from the data."""

    outcome: str | None = _option("Outcome", "text", "COL", "the column to explain")
    event: tuple[str, ...] = _option("Outcome", "list", "LEVEL", "the level or levels to model, against the rest")
    trials: str | None = _option(
        "Grouped data", "text", "COL", "group sizes; the outcome is then a count, proportion or percentage"
    )
    failures: str | None = _option("Grouped data", "text", "COL", "counts without the event, in place of --trials")
    predictors: tuple[str, ...] = _option("Predictors", "list", "COL", "the columns to use (default: all usable)")
    exclude: tuple[str, ...] = _option("Predictors", "list", "COL", "columns to ignore")
    formula: str | None = _option("Predictors", "text", "TEXT", 'such as "y ~ a * b + log(x) + C(k) + spline(z, 4)"')
    where: str | None = _option(
        "Prepare", "text", "CONDITION", "keep the rows where, say, \"age >= 18 and sex == 'F'\""
    )
    recode: Settings = _option("Prepare", "recodings", "COL:OLD=NEW", "rename or merge values: sex:0=male asa:3,4=3+")
    cut: Settings = _option("Prepare", "series", "COL=POINTS", "make ordered groups: bmi=18.5,25,30 ldl=quartiles")
    order: Settings = _option("Prepare", "series", "COL=LEVELS", "the order of levels; the first is the reference")
    pool: Settings = _option("Prepare", "settings", "COL=N", "levels with under N rows become one")
    as_of: str | None = _option("Prepare", "text", "DATE", "date columns become days before this date")
    as_is: tuple[str, ...] = _option("Prepare", "list", "COL", "meant as they stand: no code is set missing")
    categorical: tuple[str, ...] = _option("Coding", "list", "COL", "treat as categories")
    numeric: tuple[str, ...] = _option("Coding", "list", "COL", "treat as amounts")
    reference: Settings = _option("Coding", "settings", "COL=LEVEL", "the level that others are compared with")
    unit: Settings = _option("Coding", "settings", "COL=STEP", 'tell the odds ratio per this step: "age=10 years"')
    label: Settings = _option("Coding", "settings", "COL=TEXT", "the column's name in the report")
    missing: Settings = _option("Missing values", "settings", "MARK", "further missing marks: 999, or age=999")
    impute: Settings = _option(
        "Missing values", "settings", "COL=HOW", "fill by median, mean, mode, indicator, a value or a new level"
    )
    weights: str | None = _option("Design", "text", "COL", "how many times each row occurred")
    offset: str | None = _option("Design", "text", "COL", "a column added to the log odds as it is")
    cluster: str | None = _option("Design", "text", "COL", "rows that share this value are not independent")
    case_control: bool = _option("Design", "flag", "", "people were chosen by outcome, so no probability is given")
    prevalence: float | None = _option("Design", "number", "0.02", "the outcome's share of a case-control population")
    robust: bool = _option("Design", "flag", "", "sandwich (HC0) standard errors")
    dispersion: str = _choice("Design", "auto binomial quasi", "for grouped data (default: auto)", "auto")
    method: str = _choice("Method", "auto ml firth wls ridge gradient", "auto: ml, or firth if separated", "auto")
    penalty: float | None = _option("Method", "number", "L", "for ridge (default: 1)")
    learning_rate: float | None = _option("Method", "number", "A", "for gradient (default: from the curvature)")
    link: str = _choice("Method", "logit probit cloglog", "default: logit", "logit")
    ci: str | None = _choice("Inference", "profile wald", "default: profile, where the method has it")
    level: float = _option("Inference", "number", "0.95", "the confidence level", 0.95)
    dose: str | None = _option("Inference", "text", "COL", "draw its dose curve, with ED10, ED50 and ED90")
    folds: int | None = _option("Validation", "whole", "10", "cross-validation folds (0: none)")
    test_size: float | None = _option("Validation", "number", "0.3", "hold out this share of rows for testing")
    seed: int = _option("Validation", "whole", "N", "for folds and splits (default: 1)", 1)
    threshold: float = _option("Validation", "number", "0.5", "the probability that counts as a predicted event", 0.5)
    encoding: str | None = _option("Input", "text", "NAME", "such as utf-8 or cp932 (default: detected)")
    sheet: str | None = _option("Input", "text", "NAME", "the Excel sheet to read")
    header: str | None = _option("Input", "text", "N|none", "the row that holds the names (default: detected)")
    decimal: str | None = _choice("Input", ". ,", "the decimal mark (default: detected)")
    config: str | None = _option("Input", "text", "FILE.toml", "these options, by name, from a file")
    output: tuple[str, ...] = _option("Output", "list", "PATH", ".html, .docx, .md, .xlsx, .tex or .json; repeatable")
    lang: str = _choice("Output", " ".join(LANGUAGES), "the language of the report and messages", "en")
    title: str | None = _option("Output", "text", "TEXT", "the report's title")
    figures: str | None = _option("Output", "text", "DIR", "also save each figure in this folder")
    figure_format: str = _choice("Output", "pdf svg png tiff", "for --figures (default: pdf)", "pdf")
    sections: tuple[str, ...] = _option("Output", "list", "NAME", "only these sections, in this order")
    decimals: int | None = _option("Output", "whole", "N", "of ratios and other estimates (default: to suit them)")
    template: str | None = _option("Output", "text", "DIR", "a folder of templates that replace or extend ours")
    quiet: bool = _option("Output", "flag", "", "print nothing but refusals")
    scheduler: str | None = _option("Scale", "text", "ADDRESS|local", "run on Dask, for data larger than memory")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """Check options from any interface. Those given directly win over those in a `config` file."""
        values = _typed(given)
        if "config" in values:
            values = _typed(_read_config(values["config"])) | values
        options = cls(**values)
        _check_ranges(options)
        _check_combinations(options)
        return options

    @property
    def ridge_penalty(self) -> float:
        return self.penalty or 1.0

    def arguments(self, without: Iterable[str] = ()) -> list[str]:
        """The command-line arguments that give these options."""
        words: list[str] = []
        for option in fields(self):
            value = getattr(self, option.name)
            if value == option.default or option.name in without:
                continue
            for group in value if DECLARED[option.name].kind == "groups" else [value]:
                words += with_flag(option.name, *([] if group is True else _items(group)))
        return words


DECLARED: dict[str, Declaration] = {option.name: option.metadata["declared"] for option in fields(Options)}
_EXCLUSIVE = (("trials", "failures"), ("trials", "event"), ("failures", "event"), ("formula", "predictors"))
PREDICT_OPTIONS = ("missing", "encoding", "sheet", "header", "decimal", "lang")


def suggestion(word: str, known: Iterable[str]) -> Message | str:
    close = difflib.get_close_matches(word, list(known), n=5)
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
            values[name] = _convert(name, value)
    return values


def _convert(name: str, value: Any) -> Any:
    declared = DECLARED[name]
    if declared.kind == "groups":
        return _groups(value)
    if declared.kind in MANY:
        if isinstance(value, Mapping):
            return tuple(it for column, said in value.items() for it in _settings(name, str(column), said))
        return tuple(_items(value))
    if declared.kind == "flag":
        if isinstance(value, Iterable) or value not in (True, False):
            raise OptionError("option.not_flag", option=flag(name), value=str(value))
        return bool(value)
    if declared.kind == "text":
        # An answer to a question gives every option's values as a list.
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if not isinstance(value, str | Path | numbers.Number) and isinstance(value, Iterable):
            raise OptionError("option.not_single", option=flag(name), value=str(value))
        text = str(value).lower() if declared.choices else str(value)
        if declared.choices and text not in declared.choices:
            raise OptionError("option.not_a_choice", option=flag(name), value=str(value), choices=declared.choices)
        return text
    number = as_number(name, value)
    if declared.kind == "whole" and not number.is_integer():
        raise OptionError("option.not_whole", option=flag(name), value=str(value))
    return int(number) if declared.kind == "whole" else number


def _groups(value: Any) -> tuple[tuple[str, ...], ...]:
    """A list of lists. A plain list is one group."""
    given = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    nested = any(isinstance(it, Iterable) and not isinstance(it, str) for it in given)
    return tuple(filter(None, (tuple(_items(it)) for it in (given if nested else [given]))))


def _settings(name: str, column: str, said: Any) -> list[ColumnSetting]:
    """What a mapping says of one column."""
    kind = DECLARED[name].kind
    if kind == "list" or isinstance(said, Mapping) != (kind == "recodings"):
        raise OptionError("option.not_pair", option=flag(name), value=f"{column}={said}", form=DECLARED[name].metavar)
    if kind == "recodings":
        return [ColumnSetting(column, (str(new),), tuple(_items(old))) for old, new in said.items()]
    if kind == "series":
        return [ColumnSetting(column, tuple(_items(said)))]
    return [ColumnSetting(column, (item,)) for item in _items(said)]


def _items(value: Any) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [str(value)]
    # A set's order changes from run to run, and equal input must give an equal report.
    return sorted(map(str, value)) if isinstance(value, set | frozenset) else list(map(str, value))


def as_number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise OptionError("option.not_number", option=flag(name), value=str(value))
    return number


def _read_config(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise OptionError("option.config", path=path, reason=str(error)) from error


def _check_ranges(options: Options) -> None:
    for name in ("level", "test_size", "threshold", "prevalence"):
        if (value := getattr(options, name)) is not None and not 0 < value < 1:
            raise OptionError("option.not_share", option=flag(name), value=value, example=DECLARED[name].metavar)
    if options.level < 0.5:
        raise OptionError("option.low_level", value=options.level)
    for name in ("penalty", "learning_rate"):
        if (value := getattr(options, name)) is not None and value <= 0:
            raise OptionError("option.not_positive", option=flag(name), value=value)
    if options.folds is not None and not (options.folds == 0 or 2 <= options.folds <= 100):
        raise OptionError("option.folds", value=options.folds)
    if options.decimals is not None and not 0 <= options.decimals <= 10:
        raise OptionError("range.between", option="--decimals", low=0, high=10, value=options.decimals)
    if options.figure_format != "pdf" and not options.figures:
        raise OptionError("range.needs", option="--figure-format", needed="--figures")
    if not 0 <= options.seed < 2**32:
        raise OptionError("option.seed", value=options.seed)


def _check_combinations(options: Options) -> None:
    """Options that contradict each other. What an estimator cannot honour is for it to say (`features.py`)."""
    given = {name for name, value in vars(options).items() if value not in (None, (), False)}
    for first, second in _EXCLUSIVE:
        if {first, second} <= given:
            raise OptionError("option.conflict", first=flag(first), second=flag(second))
    for name, method in (("penalty", "ridge"), ("learning_rate", "gradient")):
        if name in given and options.method != method:
            raise OptionError("option.needs_method", option=flag(name), method=method)
