"""The sample-sheet join, on simulated tables."""

import numpy as np
import pandas as pd
import pytest

from pca_core.errors import DataError
from pca_core.sources.metadata import choose_table, join_metadata, matches_header, transpose_frame
from tests.support.reading import read_content

IDS = [f"S{number}" for number in range(1, 9)]
GROUPS = list("aabbccdd")


def make_table(ids=IDS, name="sample"):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(ids), 3)), columns=["x", "y", "z"])
    frame.insert(0, name, ids)
    return frame


def make_sheet(ids=IDS, name="id", **columns):
    sheet = pd.DataFrame({name: ids, "group": GROUPS[: len(ids)], **columns})
    return sheet.sample(frac=1, random_state=1).reset_index(drop=True)


def make_counts():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(5, (30, 8)), columns=IDS)
    counts.insert(0, "gene", [f"g{number}" for number in range(30)])
    return counts


def add_counter(frame, name):
    return pd.concat([pd.DataFrame({name: range(1, len(frame) + 1)}), frame.reset_index(drop=True)], axis=1)


def test_join_equals_pandas_merge_and_shares_the_data():
    table = make_table(IDS * 3).set_axis([7] * 24)
    table.attrs = {"key": 1}
    sheet = make_sheet(age=range(30, 38))
    join = join_metadata(table, sheet)
    expected = table.merge(sheet, how="left", left_on="sample", right_on="id").drop(columns="id")
    pd.testing.assert_frame_equal(join.frame, expected.set_axis(table.index))
    assert (join.columns, join.frame.attrs, table.shape) == (["group", "age"], {"key": 1}, (24, 4))
    assert np.shares_memory(join.frame["x"].to_numpy(), table["x"].to_numpy())
    assert join.notes == ["Joined the sample sheet by matching its column “id” to the table’s column “sample”."]


def test_indexes_are_keys():
    join = join_metadata(make_table().set_index("sample").rename_axis(None), make_sheet().set_index("id"))
    assert (join.columns, join.frame["group"].tolist()) == (["group"], GROUPS)


def test_unmatched_rows_are_named_and_counted():
    join = join_metadata(make_table([*IDS[:7], None, "S7"]), make_sheet([*IDS[:6], "T1", None]))
    assert join.frame["group"].fillna("").tolist() == [*GROUPS[:6], "", "", ""]
    assert join.notes[1:] == [
        "The sample sheet has no match for 3 rows of the table: “S7”, and 1 row without an ID.",
        "The table has no match for 2 rows of the sample sheet: “T1”, and 1 row without an ID.",
    ]


def test_shared_column_is_added_only_if_it_differs():
    table = make_table().assign(group=GROUPS, dose=np.arange(8.0))
    join = join_metadata(table, make_sheet(dose=range(8), x=list("stuvwxyz")))
    assert join.columns == ["x (2)"]
    assert join.frame["x (2)"].tolist() == list("stuvwxyz")


@pytest.mark.parametrize("counter_name", ["Row name", "Unnamed: 0", "ID"])
@pytest.mark.parametrize("ids", [IDS, [101, 205, 309, 410, 555, 612, 777, 803], [3, 1, 2, 8, 7, 5, 6, 4]])
def test_counters_and_labels_do_not_beat_an_imperfect_key(counter_name, ids):
    table = add_counter(make_table(ids, "subject").assign(sex=list("FM" * 4)), counter_name)
    sheet = make_sheet(ids, "subject", sex=list("FM" * 4))
    join = join_metadata(table, add_counter(sheet[sheet["subject"] != ids[0]], counter_name))
    assert join.frame["group"].fillna("").tolist() == ["", *GROUPS[1:]]
    with pytest.raises(DataError, match=f"more than one row for “{ids[1]}” in its column “subject”"):
        join_metadata(table, add_counter(sheet.replace({"subject": {ids[0]: ids[1]}}), counter_name))


def test_named_counter_is_a_key_beside_names_that_repeat():
    names = ["oak", "oak", *"cdefgh"]
    sheet = pd.DataFrame({"id": range(1, 9), "name": names, "group": list("stuvwxyz")})[::-1]
    join = join_metadata(make_table(range(1, 9), "id").assign(name=names), sheet)
    assert join.frame["group"].tolist() == list("stuvwxyz")


@pytest.mark.parametrize("counter_name", ["Row name", "ID"])
@pytest.mark.parametrize("row_count", [3, 8])
def test_unrelated_sheet_is_refused_with_examples(counter_name, row_count):
    table = add_counter(make_table().assign(sex=list("FM" * 4)), counter_name)
    sheet = pd.DataFrame({"sample": [f"T{number}" for number in range(8)], "sex": list("FM" * 4)})[:row_count]
    with pytest.raises(DataError, match=r"too few IDs.*“S1”, “S2” and “S3”.*“T0”, “T1” and “T2”"):
        join_metadata(table, add_counter(sheet, counter_name))


@pytest.mark.parametrize("seed", range(5))
def test_measurements_do_not_match_by_chance(seed):
    table = pd.DataFrame(np.random.default_rng(seed).integers(1, 9, (40, 4)), columns=["q1", "q2", "q3", "age"])
    with pytest.raises(DataError, match="too few IDs"):
        join_metadata(table, make_sheet(range(1, 9), age=range(1, 9)))


@pytest.mark.parametrize(
    ("table_ids", "sheet_ids", "difference"),
    [
        (["a ", " b", "c"], ["a", "b", "c"], "spaces"),
        (["WT", "Ko", "het"], ["wt", "KO", "het"], "case"),
        ([1.0, 2.0, 10.0], ["001", "002", "010"], "numbers"),
        (["1.0", "2.0", "10.0"], [1, 2, 10], "numbers"),
        (["X1.a", "X2.b", "wt.1"], ["1-a", "2-b", "wt 1"], "R makes"),
        (["1-a", "2-b", "wt 1"], ["X1.a", "X2.b", "wt.1"], "R makes"),
        (["/data/a.bam", "out/b_Aligned.sortedByCoord.out.bam", "c/accepted_hits.bam"], ["a", "b", "c"], "paths"),
        ([1.0, 2.0, 10.0], [1, 2, 10], None),
    ],
)
def test_loose_matches_are_noted(table_ids, sheet_ids, difference):
    join = join_metadata(make_table(table_ids), make_sheet(sheet_ids).assign(original=lambda sheet: sheet["id"]))
    assert join.frame["original"].tolist() == sheet_ids
    assert [difference in note for note in join.notes[1:]] == ([True] if difference else [])


def test_ambiguous_loose_matches_are_not_made():
    table = make_table(["p", "q", "r", "AA", "Aa", "aa", "CD4+", "P"])
    join = join_metadata(table, make_sheet(["p", "q", "r", "AA", "Aa", "CD4-"]))
    assert join.frame["group"].fillna("").tolist() == [*GROUPS[:5], "", "", ""]


@pytest.mark.parametrize("sheet", [pd.DataFrame(), pd.DataFrame({"id": []}), pd.DataFrame({"x": [0.5, 1.5]})])
def test_sheet_without_ids_is_refused(sheet):
    with pytest.raises(DataError, match="no column of IDs"):
        join_metadata(make_table(), sheet)


def test_matches_header():
    assert matches_header(make_counts(), make_sheet())
    assert matches_header(add_counter(make_counts(), "id"), add_counter(make_sheet(name="sample"), "id"))
    assert not matches_header(make_table(), make_sheet())
    assert not matches_header(make_counts(), make_sheet(list("stuvwxyz")))
    assert not matches_header(pd.DataFrame(np.eye(8)), make_sheet(range(8)))
    assert not matches_header(pd.DataFrame(np.eye(8), IDS, IDS), make_sheet())


def test_transpose_frame_equals_pandas():
    counts = make_counts()
    expected = counts.set_index("gene").T.rename_axis(index="Row name", columns=None)
    for frame in (counts, counts.set_index("gene"), counts.assign(Length=900, symbol="s").set_axis(range(5, 35))):
        pd.testing.assert_frame_equal(transpose_frame(frame), expected)
    assert join_metadata(transpose_frame(counts), make_sheet()).frame["group"].tolist() == GROUPS
    with pytest.raises(DataError, match="no numeric columns"):
        transpose_frame(make_sheet())


@pytest.mark.parametrize(
    ("table", "sheet"),
    [
        (make_table(), make_sheet(age=range(8))),
        (make_table(), make_sheet([*IDS[:7], "S1"])),
        (make_counts()[:2], make_sheet(**{name: np.arange(8) / 3 for name in "abcde"})),
        (make_table(IDS * 3), make_sheet(**{name: np.arange(8) / 3 for name in "abcde"})),
        (make_table(), pd.DataFrame({"id": [f"S{number}" for number in range(99)], "age": 30, "weight": 70.5})),
    ],
)
def test_choose_table(table, sheet):
    assert (choose_table(table, sheet), choose_table(sheet, table)) == (0, 1)


@pytest.mark.parametrize(
    "header",
    [
        "id,group,site\n",
        ",group,site\n",
        "group,site\n",
        "Trial,draft\nid,group,site\n",
        "Samples of the trial\n\nid,group,site\n",
        "#SampleID,group,site\n#q2:types,categorical,categorical\n",
    ],
)
def test_sheet_of_text_is_read_and_joined(header):
    sheet = read_content(f"{header}S3,b,gut\nS1,a,gut\nS2,a,skin\n").frame
    join = join_metadata(make_table(IDS[:3]), sheet)
    assert join.frame[join.columns].to_dict("list") == {"group": GROUPS[:3], "site": ["gut", "skin", "gut"]}
    assert len(join.notes) == 1


def test_remark_in_an_unnamed_column_is_not_the_header():
    assert read_content("id,group,\nS1,a,\nS2,b,redo\nS3,a,\n").frame["id"].tolist() == IDS[:3]
