"""Metadata that a file format declares takes precedence over inference."""

import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from numpy.testing import assert_allclose
from odf import opendocument
from odf import table as odf_table

from pca_core import DataError, analyze, analyze_stream, apply_model, load_model, read_table, reopen
from pca_core.cli.main import main
from pca_core.readers.formats.workbook import list_sheets
from tests.support.tables import has_note, make_factors, make_noise

pytestmark = pytest.mark.usefixtures("working_directory")

ANSWER_LABELS = {1: "Never", 2: "Rarely", 3: "Sometimes", 4: "Often", 5: "Always", 9: "Refused"}
REGION_LABELS = {1: "North", 2: "South"}


@pytest.fixture
def questionnaire():
    items = (3 + make_factors(40, 3) / 3).round().clip(1, 5)
    items.iloc[:2, 0] = 9
    return items.assign(area=np.arange(40) % 2 + 1.0, clinic=np.arange(40) % 7 * 3.0)


def build_xlsx(fill_sheet):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        fill_sheet(workbook.add_worksheet(), workbook)
    return buffer.getvalue()


def replace_in_zip(data, path, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer := io.BytesIO(), "w", 8) as target:
        for name in source.namelist():
            target.writestr(
                name, re.sub(pattern, replacement, source.read(name)) if name == path else source.read(name)
            )
    return buffer.getvalue()


def fill_percent_sheet(sheet, workbook):
    sheet.write_row(1, 2, ["share", "size", "unit"])
    for row, (share, size) in enumerate([(0.07, 3), (0.125, 9), (0.5, 4), (0.29, 1)], 2):
        sheet.write(row, 2, share, workbook.add_format({"num_format": "0.0%"}))
        sheet.write(row, 3, size)
        sheet.write(row, 4, size / 10, workbook.add_format({"num_format": '0.0"%"'}))


def build_sparse_xlsx():
    return build_xlsx(lambda sheet, workbook: (sheet.write_row(0, 0, [1, 2]), sheet.write("CV1000000", 1)))


def build_repeated_ods():
    document, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="Data")
    sheet.addElement(row := odf_table.TableRow(numberrowsrepeated=1_000_000))
    row.addElement(odf_table.TableCell(valuetype="float", value=1, numbercolumnsrepeated=60))
    document.spreadsheet.addElement(sheet)
    document.write(buffer := io.BytesIO())
    return buffer.getvalue()


def build_repeated_parquet():
    return (
        make_noise(200_000, 1)
        .round()
        .assign(text=pd.Categorical.from_codes([0] * 200_000, ["x" * 50_000]))
        .to_parquet()
    )


def build_repeated_xlsx():
    return build_xlsx(lambda sheet, workbook: [sheet.write_row(row, 0, [row, "x" * 30_000]) for row in range(20_000)])


DECOMPRESSION_BOMBS = {
    "far xlsx cell": (build_sparse_xlsx, "1,000,000 rows and 100 columns"),
    "far xlsx cell without a dimension": (
        lambda: replace_in_zip(build_sparse_xlsx(), "xl/worksheets/sheet1.xml", rb"<dimension[^>]*>", b""),
        "1,000,000 rows and 100 columns",
    ),
    "repeated ods row": (build_repeated_ods, "1,000,000 rows and 60 columns"),
    "repeated Parquet text": (build_repeated_parquet, "10,000 MB"),
    "repeated xlsx text": (build_repeated_xlsx, "600 MB"),
    "JSON keys": (lambda: json.dumps([{"a": {str(row): 1}} for row in range(30_000)]).encode(), "too few keys"),
}


def test_read_spss_applies_value_labels_and_measurement_levels(questionnaire):
    labels = {"x1": ANSWER_LABELS, "x2": ANSWER_LABELS, "x3": ANSWER_LABELS, "area": REGION_LABELS}
    levels = {"x1": "ordinal", "x2": "ordinal", "x3": "nominal", "area": "nominal", "clinic": "nominal"}
    pyreadstat.write_sav(questionnaire, "t.sav", variable_value_labels=labels, variable_measure=levels)
    table = read_table("t.sav")
    assert table.frame["area"].tolist()[:2] == ["North", "South"]
    assert table.frame["x1"].isna().sum() == 2 and has_note(table.notes, "2 values labelled “Refused”")
    assert analyze(table.frame).columns == ("x1", "x2", "x3")
    assert_allclose(read_table("t.sav", raw_values=True).frame, questionnaire)


def test_spss_levels_are_ignored_if_all_variables_are_nominal():
    pyreadstat.write_sav(make_factors(20, 3), "t.sav", variable_measure=dict.fromkeys(["x1", "x2", "x3"], "nominal"))
    assert len(analyze(read_table("t.sav").frame).columns) == 3


def test_read_stata_applies_value_labels(questionnaire):
    questionnaire.astype(int).to_stata(
        "t.dta", write_index=False, value_labels={"x1": ANSWER_LABELS, "area": REGION_LABELS}
    )
    frame = read_table("t.dta").frame
    assert frame["area"].tolist()[:2] == ["North", "South"]
    assert_allclose(frame["x1"], questionnaire["x1"].replace(9, np.nan))


def test_parquet_index_categories_and_periods_are_labels():
    table = make_factors(20, 3).assign(
        site=pd.Categorical(np.arange(20) % 3 * 5), when=pd.period_range("2020", periods=20, freq="2M")
    )
    table = table.assign(at=pd.date_range("2024-01-01 10:00+05:30", periods=20))
    table.set_axis(pd.Index(np.arange(20) ** 2, name="unit")).to_parquet("t.parquet")
    assert analyze(read_table("t.parquet").frame).columns == analyze_stream("t.parquet").columns == ("x1", "x2", "x3")
    assert "10:00" in read_table("t.parquet").frame["at"][0]


def test_hive_keys_become_labels_and_empty_partitions_are_skipped():
    table = make_factors(60, 3).assign(site=np.repeat(["a b", "c"], 30))
    table.to_parquet("parts", partition_cols=["site"], index=False)
    table[:0].drop(columns="site").to_parquet("parts/site=c/0.parquet", index=False)
    assert main(["fit", "parts", "--scores", "out.csv"]) == 0
    assert pd.read_csv("out.csv")["site"].tolist() == table["site"].tolist()


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
@pytest.mark.parametrize("shape", [(8, 3), (3, 8)])
def test_json_orients_preserve_row_names(orient, shape):
    table = make_factors(*shape).round(3).assign(kind="k").set_axis([f"r{row}" for row in range(shape[0])])
    frame = read_table(table.to_json(orient=orient).encode()).frame
    pd.testing.assert_frame_equal(frame.set_index(frame.columns[0]).rename_axis(None), table)


def test_json_numbers_ignore_decimal_mark_of_text_columns():
    records = [{"x": 1.234, "y": "1,5", "key": 2**60 + 1}, {"x": "NA", "y": "2,5", "key": 7}]
    frame = read_table(json.dumps(records).encode()).frame
    assert (frame["x"][0], frame["y"][0], frame["key"][0]) == (1.234, 1.5, str(2**60 + 1))


def test_xlsx_percentages_match_csv():
    expected = read_table(b"share,size,unit\n7.0%,3,0.3%\n12.5%,9,0.9%\n50.0%,4,0.4%\n29.0%,1,0.1%\n").frame
    pd.testing.assert_frame_equal(read_table(build_xlsx(fill_percent_sheet)).frame, expected, check_exact=True)


def test_released_models_read_percentages_as_fractions():
    Path("t.xlsx").write_bytes(build_xlsx(fill_percent_sheet))
    result = analyze(read_table("t.xlsx", raw_values=True).frame)
    result.model.save("m.json")
    document = json.loads(Path("m.json").read_text())
    del document["additions"]
    Path("m.json").write_text(json.dumps(document))
    assert (
        main(["apply", "m.json", "t.xlsx", "--scores", "out.csv"]) == main(["fit", "t.xlsx", "--reopen", "m.json"]) == 0
    )
    assert_allclose(pd.read_csv("out.csv")["PC1"], result.scores["PC1"])
    model = load_model("m.json")
    assert_allclose(reopen(model, read_table("t.xlsx", **model.reading).frame).scores, result.scores)
    with pytest.raises(DataError, match="percentages as fractions"):
        apply_model(model, read_table("t.xlsx").frame)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_merged_cells_are_expanded_to_each_row(suffix):
    table = make_factors(6, 3).set_axis(
        pd.MultiIndex.from_product([["north", "south"], list("abc")], names=["area", "plot"])
    )
    table.to_excel(f"t.{suffix}")
    assert read_table(f"t.{suffix}").frame["area"].tolist() == ["north"] * 3 + ["south"] * 3


def test_xlsx_late_boolean_and_spill_error_are_missing():
    def fill_sheet(sheet, workbook):
        sheet.write_row(0, 0, ["a", "b"])
        for row in range(1, 400):
            sheet.write_row(row, 0, [row + 0.5, False if row == 390 else row % 7 + 10])
        sheet.write_formula(5, 0, "=1/0", None, "#DIV/0!")

    data = replace_in_zip(build_xlsx(fill_sheet), "xl/worksheets/sheet1.xml", rb"#DIV/0!", b"#SPILL!")
    frame = read_table(data).frame
    assert np.argwhere(frame.isna()).tolist() == [[4, 0], [389, 1]]


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_uncalculated_formulas_are_missing_with_note(engine):
    make_factors(9, 3).astype(object).assign(x3=[1.5] * 7 + ["=A2+1"] * 2).to_excel(
        "t.xlsx", index=False, engine=engine
    )
    assert openpyxl.load_workbook("t.xlsx").active["C9"].data_type == "f"
    table = read_table("t.xlsx")
    assert table.frame["x3"].isna().sum() == 2 and has_note(table.notes, "2 formulas without a stored result")


@pytest.mark.parametrize("kind", DECOMPRESSION_BOMBS)
def test_read_table_rejects_decompression_bombs(kind):
    build, message_pattern = DECOMPRESSION_BOMBS[kind]
    with pytest.raises(DataError, match=message_pattern):
        read_table(build())


def test_distant_formatted_empty_cell_is_ignored():
    def fill_sheet(sheet, workbook):
        fill_percent_sheet(sheet, workbook)
        sheet.write_blank("CV1000000", None, workbook.add_format({"bold": True}))

    assert read_table(build_xlsx(fill_sheet)).frame.shape == (4, 3)


@pytest.mark.parametrize(("row_count", "names"), [(50, range(2015, 2021)), (4, range(400, 410)), (3, list("abcdef"))])
def test_json_mapping_defaults_to_columns_orient(row_count, names):
    expected = make_factors(row_count, len(names)).set_axis(names, axis=1).rename(index="r{}".format)
    table = read_table(expected.to_json().encode())
    assert_allclose(table.frame.iloc[:, 1:], expected, atol=1e-9)
    assert bool(has_note(table.notes, "does not say which keys are rows")) == (row_count < len(names))


@pytest.mark.parametrize(
    "texts",
    [
        ["Strongly disagree", "Disagree", "No opinion", "Agree", "Strongly agree"],
        ["none missing", "1-5 missing", "6-10 missing", "most missing", "all missing"],
    ],
)
def test_value_labels_resembling_missing_values_are_kept(texts):
    table = pd.DataFrame({"q": np.arange(20) % 5 + 1})
    table.to_stata("t.dta", write_index=False, value_labels={"q": dict(enumerate(texts, 1))})
    assert read_table("t.dta").frame["q"].notna().all()


def test_nominal_spss_items_without_labels_are_analyzed():
    items = (3 + 2 * make_noise(60, 4)).round().clip(1, 5).add_prefix("q_")
    table = pd.concat([items, make_factors(60, 3)], axis=1)
    pyreadstat.write_sav(table, "t.sav", variable_measure=dict.fromkeys(items, "nominal"))
    assert analyze(read_table("t.sav").frame).columns == tuple(table)


def test_list_sheets_returns_names_only_for_valid_workbook():
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for name in ("First", "Second"):
            make_noise(3, 2).to_excel(writer, sheet_name=name)
    assert list_sheets(file.getvalue()) == ["First", "Second"]
    assert list_sheets(file.getvalue()[:300]) == list_sheets(b"a,b\n1,2\n") == []
