"""Names of measures of the body, which cannot be 0. The lists are model-written."""

from __future__ import annotations

from itertools import pairwise

from ...i18n.strings import words
from ..vocabulary import Vocabulary

# Nobody alive has none of these.
NEVER_ZERO = Vocabulary(
    "bp sbp dbp sysbp diabp systolic diastolic bloodpressure trestbps restingbp bmi cholesterol chol totchol tchol ldl "
    "hdl glucose glu hba1c hemoglobin haemoglobin hgb hb hematocrit haematocrit albumin creatinine pulse heartrate "
    "maxhr height weight bodyweight birthweight bwt waist skinthickness skinfold triceps spo2 bodytemp "
    "triglycerides triglyceride ht",
    "血圧 身長 体重 コレステロール 血糖 脈拍 心拍 腹囲 体温 ヘモグロビン アルブミン クレアチニン 中性脂肪",
)
# A zero is a code under these names only where the table has such zeros elsewhere.
SELDOM_ZERO = Vocabulary("insulin skin pressure pres plas mass", "インスリン")
_OF_PEOPLE = Vocabulary(
    "body birth baseline base initial entry admission pre preop pregnancy prepregnancy current patient pt subject "
    "mother maternal father child infant baby standing measured reported s"
)
_CAN_BE_ZERO = Vocabulary(
    "change diff difference delta gain loss lost drop rise increase decrease reduction dose dosage intake use units "
    "added meds medication years days score sampling survey sample urine dry",
    "変化 差 増加 減少 量 摂取 尿",
)


def names_measure(name: str, measures: Vocabulary) -> bool:
    """`Resting blood pressure` names a measure; `weight change` does not."""
    parts = words(name)
    joined = ["".join(parts[at : at + length]) for length in (2, 3) for at in range(len(parts))]
    return (measures.within(name) or any(it in measures for it in joined)) and not _CAN_BE_ZERO.within(name)


def names_size_of_thing(name: str) -> bool:
    """A person's height or weight is never 0, but a tumour's, a plant's or a wave's can be."""
    parts = [word for word in words(name) if word.isascii() and not word.isdigit()]
    return any(word in ("height", "weight") and whose not in _OF_PEOPLE for whose, word in pairwise(parts))
