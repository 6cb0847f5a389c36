"""The catalogues match the code, the templates and each other."""

from pathlib import Path

import pytest

import logit_report
from logit_report.i18n import messages
from logit_report.i18n.messages import LANGUAGES, catalogue
from logit_report.report.writers.environment import TEMPLATES
from logit_report.report.writers.outputs import FORMATS
from logit_report.spec.options import DECLARED
from tests.i18n.keys import fields, problems

PACKAGE = Path(logit_report.__file__).parent


def sources():
    files = [*PACKAGE.rglob("*.py"), *TEMPLATES.rglob("*.j2")]
    # An option's name and choices are words of the source too, though no string spells them alone.
    declared = {
        "declared.py": repr([[name, *it.choices] for name, it in DECLARED.items()] + [it[1:] for it in FORMATS])
    }
    return declared | {str(path.relative_to(PACKAGE.parent)): path.read_text(encoding="utf-8") for path in files}


def test_every_key_has_its_sentence_and_its_values_and_every_sentence_is_used():
    found = problems(sources(), catalogue("en"))
    assert not found, "\n".join(found)


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_the_languages_have_the_same_entries_and_fields(lang):
    assert {key: fields(text) for key, text in catalogue(lang).items()} == {
        key: fields(text) for key, text in catalogue("en").items()
    }


def test_a_key_in_two_files_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "xx").mkdir()
    for name in ("a.toml", "b.toml"):
        (tmp_path / "xx" / name).write_text('[cli]\nwrote = "Wrote"')
    monkeypatch.setattr(messages.resources, "files", lambda package: tmp_path)
    with pytest.raises(ValueError, match=r"cli\.wrote is defined"):
        catalogue("xx")


SENTENCES = {"fit.rose": "{by}", "fit.fell": "{by}"}
WAYS = {
    "literal.py": 'Message("fit.rose", by=1), Message("fit.fell", by=1)',
    "error.py": 'class Refusal(LogitReportError): ...\nRefusal("fit.rose" if up else "fit.fell", by=1)',
    "condition.py": "say(f\"fit.{'rose' if up else 'fell'}\", by=1)",
    "variable.py": 'def f():\n  way = "rose"\n  way = "fell"\n  say(f"fit.{way}", by=1)',
    "loop.py": '[say(f"fit.{way}", by=1) for way, _ in {"rose": 1, "fell": 2}.items()]',
    "table.py": 'WAYS = {1: "fit.rose", 2: "fit.fell"}\nsay(WAYS[n], by=1)',
    "argument.py": 'def _f(way):\n  say(f"fit.{way}", by=1)\n_f("rose"), _f(way="fell")',
    "attribute.py": 'Fit(way="rose"), Fit(way="fell"), say(f"fit.{result.way}", by=1)',
    "template.j2": '{{ say("fit.rose", by=1) }} {{ say("fit.fell", by=1) }}',
}


@pytest.mark.parametrize("name", WAYS)
def test_planted_faults_are_found(name):
    text = WAYS[name]
    assert problems({name: text}, SENTENCES) == []
    assert problems({name: text}, SENTENCES | {"fit.stayed": ""}) == [
        "fit.stayed is in the catalogue, and nothing uses it"
    ]
    assert "lacks ['by']" in problems({name: text.replace("by=", "yb=")}, SENTENCES)[0]
    assert problems({name: text.replace("fell", "fall")}, SENTENCES)
    # A misspelling is found even though the right key is in use elsewhere.
    elsewhere = {"other.py": WAYS["literal.py"]}
    assert problems({name: text.replace("fit.", "fti."), **elsewhere}, SENTENCES)
    if name != "attribute.py":
        assert "fit.fall is not" in problems({name: text.replace("fell", "fall"), **elsewhere}, SENTENCES)[0]
