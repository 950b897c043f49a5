import pandas as pd
import pyarrow as pa
from numpy.testing import assert_allclose

from pca_core import analyze
from tests.support.tables import make_factors


def test_arrow_decimal_columns_are_numeric():
    table = make_factors(20, 3).round(2)
    decimals = table.assign(
        x1=table["x1"].astype(str).astype(pd.ArrowDtype(pa.string())).astype(pd.ArrowDtype(pa.decimal128(9, 2)))
    )
    assert_allclose(analyze(decimals).scores, analyze(table).scores)
