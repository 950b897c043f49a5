import pandas as pd

from pca_core import analyze
from pca_core.exploration import grouping


def test_find_clusters_limits_count_to_distinct_rows():
    result = analyze(pd.DataFrame({"a": [0, 0, 1, 1, 5, 5], "b": [1, 1, 3, 3, 5, 5]}))
    assert grouping.count_group_sizes(grouping.find_clusters(result, 9)) == [2, 2, 2]
