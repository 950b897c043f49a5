import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pca_core import Recipe, analyze
from pca_core.exploration.labels import NO_COLOR, build_groups, build_labels
from tests.support.tables import make_factors


def get_colors(groups, selected=()):
    merged = groups.merge_small_groups(selected)
    return {name: color for name, color in zip(merged.names, merged.colors, strict=True) if color != NO_COLOR}


def assign_file_colors(names, assignments):
    return get_colors(build_groups("kind", pd.Series(list(names)), assignments=assignments))


@pytest.mark.parametrize("levels", [("ant", "Bee", "cat"), (2, 9, 10)])
def test_colors_do_not_depend_on_order_exclusions_conditions_or_sizes(levels):
    first, second, third = levels
    table = make_factors(60, 4).assign(label=[third] * 30 + [first] * 20 + [second] * 10)
    expected = {str(level): color for color, level in enumerate(levels)}
    for result, group_count in [
        (analyze(table), 3),
        (analyze(table[::-1]), 3),
        (analyze(table[25:]), 3),
        (analyze(table, Recipe(exclude=range(30, 50))), 2),
        (analyze(table, Recipe(where=[("label", "!=", first)])), 2),
    ]:
        groups = build_labels(result, "label")
        assert len(groups.names) == group_count and get_colors(groups).items() <= expected.items()
        assert [groups.names[code] for code in groups.codes] == result.table.frame["label"][result.index].astype(
            str
        ).tolist()


def test_many_groups_keep_colors_when_the_largest_is_excluded():
    table = make_factors(210, 4).assign(kind=[f"g{20 - size:02}" for size in range(1, 21) for _ in range(size)])
    before = get_colors(build_labels(analyze(table), "kind"))
    after = get_colors(build_labels(analyze(table, Recipe(exclude=range(190, 210))), "kind"))
    assert before == {f"g{color:02}": color for color in range(12)}
    assert after == {name: color for name, color in before.items() if color} | {"g12": 0}


def test_ties_among_many_groups_do_not_depend_on_row_order():
    assert assign_file_colors("abcdefghijklmnop", {}) == assign_file_colors("ponmlkjihgfedcba", {})


def test_assignments_carry_colors_to_the_next_file():
    assignments = {}
    assert assign_file_colors("bcd", assignments) == {"b": 0, "c": 1, "d": 2}
    assert assign_file_colors("ad", assignments) == {"a": 3, "d": 2}
    assert assign_file_colors("abcd", assignments) == {"a": 3, "b": 0, "c": 1, "d": 2}
    assert max(assign_file_colors("wxyz", assignments).values()) < 6


@given(
    st.lists(st.text("abcdefghijklmnopqrst", min_size=1, max_size=40), min_size=2, max_size=5),
    st.sets(st.sampled_from("abcrst")),
)
def test_shown_groups_have_distinct_and_repeatable_colors(files, selected):
    assignments = {}
    for names in files:
        groups = build_groups("kind", pd.Series(list(names)), assignments=assignments)
        colors = list(get_colors(groups, selected).values())
        assert len(set(colors)) == len(colors) and set(colors) <= set(range(12))
        assert assign_file_colors(names, assignments) == get_colors(groups)


def test_blank_column_has_no_colors():
    groups = build_groups("kind", pd.Series([None, None], dtype="str"))
    assert (groups.names, get_colors(groups)) == (["(blank)"], {})
