"""The table and helpers shared by the streaming and Dask tests."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from tests.support.tables import make_factors

STREAMED_ROW_COUNT = 6000


def make_streamed_table():
    """Return a sorted table with a large offset, NaNs, a sentinel, and columns that start empty or constant."""
    values = make_factors(STREAMED_ROW_COUNT, 7).sort_values("x1", ignore_index=True)
    values["x2"] += 1e9
    values.loc[:1500, "x3"], values.loc[:1500, "x4"] = np.nan, 0.3
    values.loc[::97, "x5"], values.loc[4000:4003, "x6"] = np.nan, -999
    values.loc[5000] = np.nan
    kinds = np.where(
        np.arange(STREAMED_ROW_COUNT) < 1200, None, np.where(np.arange(STREAMED_ROW_COUNT) % 2, 'é, "b"\nc', "a")
    )
    return values.assign(n=np.arange(STREAMED_ROW_COUNT), kind=pd.array(kinds, "str"))


def write_partitions(table, suffix):
    for index, (start, stop) in enumerate([(0, 7), (7, 4100), (4100, STREAMED_ROW_COUNT)]):
        partition = table.iloc[start:stop, :: -1 if index == 2 else 1]
        partition.to_csv(f"part{index}.csv", index=False) if suffix == "csv" else partition.to_parquet(
            f"part{index}.parquet", row_group_size=1300
        )
    return f"part*.{suffix}"


def assert_fits_equal(streamed, in_memory):
    assert streamed.columns == in_memory.columns and streamed.components.row_count == in_memory.components.row_count
    assert_allclose(streamed.variance, in_memory.variance, rtol=1e-9)
    assert_allclose(streamed.weights, in_memory.weights, atol=1e-8)
