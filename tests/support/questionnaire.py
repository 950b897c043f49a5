"""A simulated questionnaire with three correlated traits (a, b and c), and psych's answers on it."""

import json

import pandas as pd

from pca_core import Recipe, analyze
from tests.support.paths import FIXTURE_DIRECTORY

QUESTIONNAIRE_PATH = FIXTURE_DIRECTORY / "oracles/questionnaire_table.csv"
PSYCH_RESULTS = json.loads((FIXTURE_DIRECTORY / "oracles/questionnaire_expected.json").read_text())


def read_questionnaire():
    return pd.read_csv(QUESTIONNAIRE_PATH)


def analyze_questionnaire(rotation="oblimin", **options):
    return analyze(read_questionnaire(), Recipe(rotation=rotation, **{"keep": 3, **options}))
