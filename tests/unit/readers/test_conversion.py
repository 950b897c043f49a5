import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pca_core import DataError, analyze, export, read_table
from pca_core.readers import chunks
from pca_core.sources.factory import open_file
from tests.support.reading import read_columns, read_content
from tests.support.tables import has_note, make_factors, make_noise

COLUMN_STYLES = {
    "plain": lambda row, is_late: f"{row * 1.37 % 11:.2f}",
    "thousands": lambda row, is_late: f"{row * 977 if is_late else row % 900 + 100:,}",
    "decimal comma": lambda row, is_late: f"{row % 9},{row % 7}5" if is_late else str(row % 9),
    "units": lambda row, is_late: f"{row % 13} {'kg' if is_late else 'g'}",
    "codes": lambda row, is_late: f"A{row % 7}" if is_late else str(row % 3),
    "padded": lambda row, is_late: f"{row % 50:03}" if is_late else str(100 + row % 50),
    "censored": lambda row, is_late: "<LOD" if row % 11 == 0 else f"{(row % 7 + 1) / (10 if is_late else 1)}",
    "blank at first": lambda row, is_late: f"w{row % 3}" if is_late else "",
    "words": lambda row, is_late: "oops" if row % 40 == 39 else "NA" if row % 17 == 16 else str(row % 23),
}


def read_single_column(cells, name="v", other="0.5", **options):
    return (
        read_content(f"{name},w\n" + "".join(f'"{cell}",{other}\n' for cell in cells), **options).frame[name].tolist()
    )


def try_read(read):
    try:
        return read()
    except DataError:
        return None


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["<2", "5", ">50", "≤0.5"], [1, 5, 50, 0.25]),
        (["<LOD", "8", "3", "bdl", "<2"], [1.5, 8, 3, 1.5, 1]),
        (["<0,5", "1,25", "3"], [0.25, 1.25, 3]),
        (["<18", "18-64", ">65"], None),
        (["1 = Rural", "2 = Urban"], None),
        (["2", "3", "4", "5more"], None),
        (["192.168.100.201", "10.200.130.145"], None),
        (["1,234"] * 99 + ["7,10"], [1234] * 99 + [np.nan]),
        (["12%"] * 99 + ["0.15"], [12] * 99 + [np.nan]),
        (["45%"] + ["0.42"] * 99, [np.nan] + [0.42] * 99),
        (["12%", "15", "9%"], [12, 15, 9]),
    ],
)
def test_column_conversion_follows_majority_of_cells(cells, expected):
    np.testing.assert_equal(read_single_column(cells), expected or cells)


def test_comma_is_thousands_separator_beside_three_digit_values():
    assert read_single_column(["412", "2,445", "87"], other="3") == [412, 2445, 87]
    assert read_single_column(["1,861"] * 99 + ["8,396,126"], other="3")[0] == 1861


@pytest.mark.parametrize(
    ("cells", "message_pattern"),
    [(["1,234", "12,500", "7,10"], "“7,10” on line 4 contradicts"), (["12%", "0.15"], "mixes percent")],
)
def test_conflicting_cell_formats_raise_error_quoting_cells(cells, message_pattern):
    with pytest.raises(DataError, match=message_pattern):
        read_single_column(cells)


def test_censored_values_are_counted_or_missing_with_raw_values():
    text = "site,lead,zinc\nA,<0.1,<0.5\n" + "B,1.2,3.4\nC,2.5,1.1\n" * 3
    assert (
        has_note(read_content(text).notes, "2 values beyond a limit", "“<0.1”") and len(read_content(text).frame) == 7
    )
    assert read_content(text, raw_values=True).frame.iloc[0, 1:].isna().all()
    assert list(read_content("town,<18,>65\nA,1,2\nB,3,5\n").frame) == ["town", "<18", ">65"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_identifiers_are_preserved_in_every_format(suffix, tmp_path):
    identifiers = {"user_id": ["20", str(2**60 + 1), str(2**60 + 3)], "label": ["1.1", "1.10", "2.1"]}
    table = make_noise(3, 2).assign(**identifiers)
    write = {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet, "json": table.to_json}[suffix]
    write(tmp_path / f"t.{suffix}", **({"orient": "records"} if suffix == "json" else {"index": False}))
    export.save_scores(analyze(read_table(tmp_path / f"t.{suffix}").frame), tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str)[list(identifiers)].to_dict("list") == identifiers


@settings(max_examples=30)
@given(
    styles=st.lists(st.sampled_from(sorted(COLUMN_STYLES)), min_size=1, max_size=4, unique=True),
    early_count=st.sampled_from([130, 290, 560]),
)
def test_conversion_is_invariant_to_streaming_shuffling_and_repetition(styles, early_count, tmp_path_factory):
    table = make_noise(600, 2).round(2).astype(str)
    for style in styles:
        table[style] = [COLUMN_STYLES[style](row, row >= early_count) for row in range(600)]
    path = tmp_path_factory.mktemp("evidence") / "t.csv"
    table.to_csv(path, index=False)

    def read_stream():
        stream = open_file(path, stream=True)
        stream.verify_reading()
        return pd.concat(stream.map_frames(lambda frame: frame), ignore_index=True)

    order = np.random.default_rng(0).permutation(600)
    expected = try_read(lambda: read_table(path).frame)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", 1500)
        patch.setattr(chunks, "HEAD_BYTES", 500)
        variants = [
            try_read(read_stream),
            try_read(lambda: read_content(table.iloc[order].to_csv(index=False)).frame.set_axis(order).sort_index()),
            try_read(lambda: read_content(pd.concat([table] * 5).to_csv(index=False)).frame[:600]),
        ]
    for frame in variants:
        assert (frame is None) == (expected is None)
        if frame is not None:
            pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_index_type=False)


@pytest.mark.parametrize("cell", ["45²", "10³", "$2m", "3-"])
def test_cells_resembling_numbers_are_missing(cell):
    assert_allclose(read_single_column(["41", "47", cell, "43", "52", "49"]), [41, 47, np.nan, 43, 52, 49])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, ["1.1", "1.10", "1.2"]) for name in ("version", "batch")),
        *((name, [1.1, 1.1, 1.2]) for name in ("ID (mm)", "id_mm", "Inner ID")),
    ],
)
def test_trailing_zeros_are_preserved_only_in_identifier_columns(name, expected):
    assert read_single_column(["1.1", "1.10", "1.2"], name) == expected


def test_footnote_marks_are_stripped_from_numbers():
    assert read_columns("a,b\n1.5*,1\n2.5 p,2\n3[a],3\n4†,4\n")["a"] == [1.5, 2.5, 3, 4]


def test_leading_zero_on_last_line_is_preserved():
    sites = [*map(str, range(10_000, 19_000, 3)), "02134"]
    assert (
        read_content(make_factors(len(sites), 3).assign(site=sites).to_csv(index=False)).frame["site"].tolist() == sites
    )


def test_missing_values_categories_dates_and_identifiers_are_distinguished():
    actual = read_columns(
        "bags,code,day,iso,v,big\nNone,001,2012.12.18,NA,NA,12345678901234567890\nTwo,002,2012.12.19,DE,?,12345678901234567891\n"
        "N/A,010,2012.12.20,FR,None,12345678901234567892\nOne,011,2012.12.21,US,4,12345678901234567893\n"
    )
    assert actual["bags"] == ["None", "Two", None, "One"]
    assert actual["code"] == ["001", "002", "010", "011"]
    assert (actual["day"][0], actual["iso"][0], actual["big"][1]) == ("2012.12.18", "NA", "12345678901234567891")
    assert actual["v"] == [None, None, None, 4]


def test_non_numeric_cell_is_missing_and_cited_with_line():
    table = read_content('Title\n\nname,a,b\n"two\nlines",1,2\n\nb,3,4\nc,oops,6\nd,5,1\n')
    assert table.frame["a"].isna().tolist() == [False, False, True, False]
    assert has_note(table.notes, "“oops” on line 8", "“a”")


def test_value_in_different_unit_is_missing():
    table = read_content("a,b\n" + "".join(f"{number} kg,1\n" for number in range(9)) + "300 g,2\n")
    assert table.frame["a"].max() == 8
    assert has_note(table.notes, "“300 g” on line 11")


@pytest.mark.parametrize(("last_line", "expected"), [("1.5,2", 1.5), ('"1,5",2', 1.5), ("é,2", None)])
def test_conversion_includes_last_line_of_long_file(last_line, expected):
    text = "a,b\n" + "".join(f"{row % 7},{row % 5}\n" for row in range(50_000)) + last_line
    assert read_columns(text.encode("cp1252"))["a"][-2:] == [49_999 % 7, expected]


def test_ambiguous_comma_error_names_column_and_option():
    text = 'size,b\n"1,234",1\n"2,500",2\n"7,125",4\n'
    with pytest.raises(DataError, match=r"“size”.*line 2.*1234 or 1\.234.*decimal mark"):
        read_content(text)
    assert read_columns(text, decimal=".")["size"] == [1234, 2500, 7125]
    assert read_columns(text, decimal="comma")["size"] == [1.234, 2.5, 7.125]
    assert read_columns(text + "3,2.5\n")["size"][0] == 1234


def test_near_duplicate_labels_produce_note():
    table = read_table(b"sex,group,a\nmale,A+,1\nMale,A-,2\nfemale,A+,4\n")
    assert table.frame["sex"].tolist() == ["male", "Male", "female"]
    assert [note for note in table.notes if "alike" in note] == [
        "Spelt nearly alike in “sex”, and kept as separate labels: “Male” and “male”."
    ]
