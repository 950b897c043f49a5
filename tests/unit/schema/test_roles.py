import numpy as np
import pytest

from pca_core import analyze
from tests.support.tables import make_factors


@pytest.mark.parametrize(
    "name", ["Kundennummer", "Numéro", "Numéro de client", "Account Number", "SKU", "Date of birth"]
)
def test_identifier_and_date_names_are_not_fitted(name):
    assert name not in analyze(make_factors(40, 3).assign(**{name: np.arange(40) * 37 % 101})).columns


@pytest.mark.parametrize(
    "name", ["Sales to date", "Lines of code", "Number of employees", "Year built", "Years", "Rank"]
)
def test_measurement_names_containing_role_keywords_are_fitted(name):
    assert name in analyze(make_factors(40, 3).assign(**{name: 1900 + np.arange(40) * 37 % 101})).columns


def test_year_month_and_sex_are_not_fitted():
    row_indices = np.arange(48)
    table = make_factors(48, 3).assign(
        Year=2001 + row_indices // 12, month=row_indices % 12 + 1, sex=row_indices % 2 + 1
    )
    assert analyze(table).columns == ("x1", "x2", "x3")
    assert "month" in analyze(table.drop(columns="Year")).columns
