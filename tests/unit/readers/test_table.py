import csv
import gzip
import io
import json
import sys
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pca_core import DataError, analyze, limits, load_model
from tests.support.reading import BODY, HEADER, read_columns, read_content
from tests.support.tables import has_note, make_noise, make_tracks

EXPECTED_COLUMNS = {"name": ["ash", "elm", "oak", "yew"], "a": [1.5, 2.5, -3.25, 7], "b": [1200, 35, 48000, 9]}

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "zip": lambda frame, path: path.write_bytes(
        build_zip({"README.txt": "hi", "__MACOSX/._t.csv": "", "t.csv": frame.to_csv(index=False)})
    ),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "wrapped.json": lambda frame, path: path.write_text(json.dumps({"n": 1, "rows": frame.to_dict("records")})),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
}


def build_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def serialized_tables(tmp_path_factory):
    frame = make_tracks(25)
    frame.iloc[3, 4] = np.nan
    output_directory = tmp_path_factory.mktemp("formats")
    for suffix, write in WRITERS.items():
        write(frame, output_directory / f"table.{suffix}")
    return frame, {suffix: (output_directory / f"table.{suffix}").read_bytes() for suffix in WRITERS}


def build_workbook(sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as output_workbook:
        for name, rows in sheets.items():
            sheet = output_workbook.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def build_encrypted_zip():
    data = bytearray(build_zip({"t.csv": HEADER + BODY}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def test_empty_header_row_and_overflowing_model_row_count_raise_data_error(tmp_path):
    with pytest.raises(DataError, match="that row is empty"):
        read_content("a,b\n\n1,2\n3,4\n", header_row=2)
    analyze(make_noise(9, 2)).model.save(tmp_path / "m.json")
    with pytest.raises(DataError, match=r"damaged.*rows"):
        load_model((tmp_path / "m.json").read_bytes().replace(b'"rows":9', b'"rows":1' + b"0" * 400))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        (HEADER + BODY).replace("\n", "\r\n").rstrip(),
        (HEADER + BODY).replace("\n", "\r"),
        (HEADER + BODY).replace(",", " | "),
        (HEADER + BODY).replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",\n"),
        "sep=;\n" + (HEADER + BODY).replace(",", ";"),
        "name;a;b\nash;1,5;1.200\nelm;2,5;35\noak;-3,25;48.000\nyew;7;9\n",
        'name,a,b\nash,"1,5",1 200\nelm,"2,5",35\noak,"−3,25",48\u00a0000\nyew,7,9\n',
        'name, a, b\n"ash", 1.5%, "$1,200"\n"elm", 2.5%, "$35"\n"oak", (3.25%), "$48,000 "\n"yew", 7%, $9\n',
        "name,a,b\nash,1.5 kg,1200\nelm,2.5 kg,35\noak,-3.25 kg,48000\nyew,7 kg,9\n",
        'name    a     b\n"ash"  1.5  1200\nelm    2.5    35\noak  -3.25\t48000\nyew      7     9\n',
        "Tree survey, spring\n\n" + HEADER + BODY + "\nSource: a forester, in 2020, by hand, twice\n",
        "Trees,,\nPlots,4,\n,,\n" + HEADER + BODY + ",,\n1 Heights were measured from the ground.,,\n",
        "# exported, by a tool\n" + HEADER + BODY.replace("oak", "# checked\noak"),
        HEADER + ",(m),(kg)\n" + BODY,
        ",size,\n" + HEADER + BODY,
        HEADER + BODY.replace("oak", "\n" + HEADER + "oak"),
        HEADER + BODY + "Total,7.75,49244\n",
        HEADER + BODY + ",7.75,49244\n",
        " name ,, a ,b\n"
        + BODY.replace("ash,", " ash ,,").replace("elm", "elm,").replace("oak", "oak,").replace("yew", "yew,"),
        "| name | a | b |\n|---|---|---|\n" + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.split()),
    ],
)
def test_text_variants_produce_same_table(text):
    assert read_columns(text) == EXPECTED_COLUMNS


def test_read_options_override_detection():
    assert list(read_content("x:y:z\n" + (HEADER + BODY).replace(",", ":"), separator=":", header_row=1).frame) == [
        "x",
        "y",
        "z",
    ]
    assert len(read_content("2019,2020\n1,2\n3,4\n", header_row=0).frame) == 3
    assert "имя" in read_content(("имя,a,b\n" + BODY).encode("cp1251"), encoding="cp1251").frame
    assert read_columns("gene,about,s1,s2\ng1,x y,1,2\ng2,z z,3,4.5\n", transpose=True) == {
        "Row name": ["s1", "s2"],
        "g1": [1, 2],
        "g2": [3, 4.5],
    }


@pytest.mark.parametrize("suffix", WRITERS)
def test_all_formats_round_trip(serialized_tables, suffix):
    pd.testing.assert_frame_equal(read_content(serialized_tables[1][suffix]).frame, serialized_tables[0])


@pytest.mark.parametrize("suffix", WRITERS)
def test_mutated_and_truncated_files_raise_only_data_error(serialized_tables, suffix):
    generator, error_count = np.random.default_rng(1), 0
    for trial in range(40):
        data = bytearray(serialized_tables[1][suffix])
        if trial % 2:
            data = data[: generator.integers(len(data) // (1 + trial % 3 * 10))]
        else:
            for index in generator.integers(len(data), size=3):
                data[index] = generator.choice([*b'",;\n\0 .-', generator.integers(256)])
        try:
            analyze(read_content(bytes(data)).frame).notes  # noqa: B018
        except DataError:
            error_count += 1
    assert error_count


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'0127,,,;\t \n\n\n\r".-#é%', "ab", "NA", "1,234", "1e400", "Total"]), max_size=60))
def test_arbitrary_text_is_parsed_or_raises_data_error(parts):
    try:
        frame = read_content("".join(parts)).frame
    except DataError as error:
        assert len(str(error)) > 15
    else:
        assert frame.columns.is_unique


@settings(max_examples=80)
@given(
    separator=st.sampled_from(",;\t|"),
    has_decimal_comma=st.booleans(),
    has_thousands_separator=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    missing_marker=st.sampled_from(["", "NA", "n/a", "?", "NULL", "#N/A"]),
    extras=st.sets(st.sampled_from(["title", "footnote", "empty row", "empty column", "header again", "gzip"])),
)
def test_all_csv_dialects_produce_same_scores(
    separator, has_decimal_comma, has_thousands_separator, quoting, line_end, encoding, missing_marker, extras
):
    frame = make_tracks(30).assign(
        tempo=lambda table: (table["tempo"] * 1000).round(2), title=lambda table: table["title"] + ", é"
    )
    frame.iloc[4, 3] = np.nan

    def format_cell(value):
        if not isinstance(value, float):
            return value
        text = missing_marker if np.isnan(value) else f"{value:,}" if has_thousands_separator else str(value)
        return text.translate(str.maketrans(".,", ",.")) if has_decimal_comma else text

    rows = [list(frame), *([format_cell(value) for value in row] for row in frame.itertuples(index=False))]
    rows[9:9] = [rows[0]] * ("header again" in extras) + [[""] * 9] * ("empty row" in extras)
    rows = [[*row, ""] for row in rows] if "empty column" in extras else rows
    rows = [["Tracks of 2020"], []] * ("title" in extras) + rows + [["Note: simulated"]] * ("footnote" in extras)
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    data = text.getvalue().encode(encoding)
    table = read_content(gzip.compress(data) if "gzip" in extras else data)
    assert table.frame["title"].tolist() == frame["title"].tolist()
    assert_allclose(analyze(table.frame).scores, analyze(frame).scores, atol=1e-10)


def test_workbook_distinguishes_text_thousands_from_stored_decimals():
    text_cells = build_workbook({"Data": [["length", "mass"], ["39,1", "3.751"], ["40,25", "987"], ["37,8", "4.125"]]})
    numeric_cells = build_workbook({"Data": [["length", "mass"], [39, 3.751], [40, 987], [37, 4.125]]})
    assert read_columns(text_cells)["mass"] == [3751, 987, 4125]
    assert read_columns(numeric_cells)["mass"] == [3.751, 987, 4.125]


def test_data_sheet_is_selected_and_read_at_full_precision():
    rows = [["Survey"], [], ["code", "tiny", "ok"], ["001", 1.23456789012e-12, True], ["002", "lost", False]]
    rows += [[f"00{number}", 1.234, True] for number in (3, 4)]
    data = build_workbook({"About": [["Made in", 2020]], "Data": rows, "Empty": []})
    table = read_content(data)
    assert table.frame["tiny"].dropna().tolist() == [1.23456789012e-12, 1.234, 1.234]
    assert table.frame["code"][0] == "001" and table.frame["ok"][1] == "false"
    assert has_note(table.notes, "“Data”") and has_note(table.notes, "“lost” on line 5")
    assert len(read_content(data, sheet=1, header_row=0).frame) == 1
    with pytest.raises(DataError, match=r"no sheet “Dat”.*About"):
        read_content(data, sheet="Dat")


@pytest.mark.parametrize(
    ("data", "message_pattern"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (HEADER, "no rows"),
        (HEADER + BODY + "fir, the tall one,1,2\n" + BODY, "Line 6 has 4 fields"),
        (HEADER + BODY * 9000 + "fir,1,2,3\n", "Line 36,002 has 4 fields"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 fields"),
        (HEADER + BODY + '"fir,1,2\n' + BODY, "quote opens on line 6"),
        (HEADER + BODY + "fir,1", "stops in the middle of line 6"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n7 7 1\n", "Line 3 has 2 of 3"),
        (gzip.compress((HEADER + BODY).encode())[:-12], "truncated"),
        (build_workbook({"a": [[1]]})[:900], "truncated"),
        ('[{"a": 1}, {"a":', "truncated"),
        (bytes(np.random.default_rng(0).integers(256, size=4000, dtype=np.uint8)), "binary"),
        (b"%PDF-1.7\n1 0 obj", "binary"),
        ("<html><table></table></html>", "HTML"),
        (build_encrypted_zip(), "password"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (build_zip({"a.csv": "1", "b.csv": "2"}), "2 files"),
        (build_workbook({"a": {0: [1, 2], 1_000_000: [None] * 16_000 + [1]}}), "1,000,001 rows"),
        (",".join(["1"] * 250_001) + "\n", "250,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_file_error_states_cause(data, message_pattern):
    with pytest.raises(DataError, match=message_pattern):
        read_content(data)


@pytest.mark.parametrize(
    ("limit", "value", "message_pattern"),
    [
        ("MAX_BYTES", 1500, "larger than"),
        ("MAX_ROWS", 24, "25 rows"),
        ("MAX_CELLS", 200, "cells, and the limit is 200"),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet", "xlsx"])
def test_read_table_enforces_size_limits(serialized_tables, monkeypatch, suffix, limit, value, message_pattern):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(DataError, match=message_pattern):
        read_content(serialized_tables[1][suffix])


def test_missing_extra_error_includes_install_command(serialized_tables, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(DataError, match='pip install "pyreadstat"'):
        read_content(serialized_tables[1]["sav"])
