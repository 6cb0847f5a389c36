"""Makes surgery_ja.csv, a made-up table of 900 operations. Usage: python examples/make_surgery_ja.py"""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 900
random = np.random.default_rng(2026)
age = random.normal(68, 10, ROWS).clip(35, 92).round().astype(int)
male = random.random(ROWS) < 0.58
smoking = np.digitize(random.logistic(size=ROWS) + 1.2 * male - 0.02 * (age - 68), [0.5, 2.0])
diabetes = random.random(ROWS) < 0.2 + 0.003 * (age - 68)
albumin = (random.normal(4.0, 0.45, ROWS) - 0.01 * (age - 68)).round(1)
open_surgery = random.random(ROWS) < 0.35
log_odds = -2.3 + 0.4 * smoking + 0.03 * (age - 68) + 0.2 * male + 0.5 * diabetes - 0.7 * (albumin - 4)
complication = random.logistic(size=ROWS) < log_odds + 0.6 * open_surgery

table = pd.DataFrame(
    {
        "症例番号": [f"S{number:04}" for number in range(1, ROWS + 1)],
        "年齢": age,
        "性別": np.where(male, "男性", "女性"),
        "喫煙歴": np.array(["なし", "過去", "現在"])[smoking],
        "糖尿病": np.where(diabetes, "あり", "なし"),
        "アルブミン": np.where(random.random(ROWS) < 0.02, np.nan, albumin),
        "術式": np.where(open_surgery, "開腹", "腹腔鏡"),
        "術後合併症": np.where(complication, "あり", "なし"),
    }
)
table.to_csv(Path(__file__).with_name("surgery_ja.csv"), index=False, lineterminator="\n")
