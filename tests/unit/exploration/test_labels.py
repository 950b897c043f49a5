import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import Recipe, analyze, read_table
from pca_core.exploration import grouping
from pca_core.exploration.labels import Gradient, build_labels, search_rows
from pca_core.samples import get_sample_path
from tests.support.columns import (
    COLUMN_LENGTH,
    DISCRETE_VALUES,
)
from tests.support.tables import make_factors, make_tracks


@pytest.mark.parametrize(
    ("sample", "label"),
    [("Music (simulated)", "genre"), ("Penguins", "species"), ("Wine", "cultivar"), ("Handwritten digits", "label")],
)
def test_samples_have_expected_default_label_and_all_values(sample, label):
    result, raw = analyze(read_table(get_sample_path(sample)).frame), pd.read_csv(get_sample_path(sample))
    measurements = raw.select_dtypes("number").drop(columns="label", errors="ignore").dropna(how="all")
    assert result.schema.label_roles.default_label == label
    assert_allclose(result.prepared(), measurements.loc[:, measurements.std() > 0])


def test_label_roles_includes_discrete_integer_columns():
    label_columns = analyze(make_tracks(COLUMN_LENGTH).assign(stars=DISCRETE_VALUES)).schema.label_roles
    assert (label_columns.default_label, label_columns.row_names) == ("genre", ("title",))
    assert "stars" in label_columns.labels


def test_alternating_column_is_default_label():
    assert (
        analyze(make_factors(6000, 3).assign(side=["left", "right"] * 3000)).schema.label_roles.default_label == "side"
    )


def test_merge_small_groups_adds_other_and_blank_groups():
    table = make_tracks().assign(artist=[None] * 5 + ["big"] * 95 + [f"a{row % 50}" for row in range(200)])
    result = analyze(table)
    merged = build_labels(result, "artist").merge_small_groups()
    assert (merged.names[0], merged.names[12:]) == ("big", ["(other)", "(blank)"])
    assert grouping.count_group_sizes(merged) == [95, *[4] * 11, 156, 5]
    assert build_labels(result, "artist").merge_small_groups(["a49"]).names[0] == "a49"
    assert isinstance(build_labels(result, "tempo"), Gradient)


def test_search_rows_matches_name_or_number():
    result = analyze(make_tracks(), Recipe(exclude=[0]))
    assert search_rows(result, "song 12").tolist() == [11, *range(119, 129)]
    assert search_rows(result, "Row 5").tolist() == [3]
    assert not len(search_rows(result, "(["))
