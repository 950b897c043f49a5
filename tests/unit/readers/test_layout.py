import pandas as pd
import pytest

from tests.support.reading import BODY, CSV_ROWS, HEADER, make_measurements, read_content


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        ("land,a,b,c\n,2019,2019,2020\n" + CSV_ROWS, "land a b c", 6),
        ("day,a,b,c\nTransform:,5,2,1\n" + CSV_ROWS, "day a b c", 6),
        ("land,a,b,c\n,7,3,1\n" + CSV_ROWS, "land a b c", 7),
        ("Sample,ICP,ICP.1,ICP.2\n,As,Cu,Fe\n,ppm,ppm,%\n" + CSV_ROWS, "Sample As Cu Fe", 6),
        ("Price,Close,High\nTicker,X,X\nDate,,\n2024-03-01,1.5,2.5\n2024-03-02,2.5,3.1\n", "Date Close High", 2),
        ("Rat,0,7,14,21\nr1,210,250,281,300\nr2,198,241,270,296\nr3,220,249,290,315\n", "Rat 0 7 14 21", 3),
        ("Project:,Lab 3,Date:,31.12.2025\nname,a,b,c\n" + CSV_ROWS, "name a b c", 6),
        (f"North\nname,a,b,c\n{CSV_ROWS},,,\nSouth,,,\nname,a,b,c\n{CSV_ROWS}", "name a b c", 12),
        (f"name,a,b,c\n{CSV_ROWS}OTHER PLACES,,,\n{CSV_ROWS}fir,,,\n{CSV_ROWS}", "name a b c", 19),
        (" y  m  sun\n 1  2  3.5\n 4  5  6.5#  Provisional\n 2  7  1.5\n 3  1  2.5\n", "y m sun", 4),
        ("PAR1,b\n1,5\n4,3\n", "PAR1 b", 2),
        ("x^2,b\n1,5\n4,3\n", "x^2 b", 2),
        ("a,b\n1,2\nNA,NA\n3,5\n", "a b", 3),
    ],
)
def test_read_table_detects_header_and_row_count(text, names, row_count):
    frame = read_content(text).frame
    assert (list(frame), len(frame)) == (names.split(), row_count)


@pytest.mark.parametrize("first_row", ["WT,1,1,1", "Blank,0,0,0", "0A,failed,failed,failed"])
def test_first_data_row_is_not_merged_into_header(first_row):
    rows = "".join(f"{row}A,0.{row}2,{7 - row}.31,{row**2}.2\n" for row in range(1, 7))
    frame = read_content(f"strain,a,b,c\n{first_row}\n{rows}").frame
    assert frame["strain"].tolist()[:2] == [first_row.split(",")[0], "1A"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Land,Out,,In,\n,2020,2021,2020,2021", ["Land", "Out 2020", "Out 2021", "In 2020", "In 2021"]),
        ("Land,Out,Out,In,In\n,1,2,1,2", ["Land", "Out 1", "Out 2", "In 1", "In 2"]),
        ("Sample,0.1,1,10,100", ["Sample", "0.1", "1", "10", "100"]),
    ],
)
def test_numeric_header_rows_are_not_data(header, names):
    frame = read_content(f"{header}\n{make_measurements().to_csv(header=False)}").frame
    pd.testing.assert_frame_equal(frame, make_measurements().reset_index().set_axis(names, axis=1))


@pytest.mark.parametrize(
    ("first_lines", "row_count"),
    [
        ("Treatment,0 d,7 d,14 d,21 d", 18),
        ("Name,Pre,Post,Pre,Post\nAl,2,4,2,4", 19),
        ("Name,Pre,Pre,Post,Post\nAl,2,4,2,4", 19),
        ("Patient,1.2,3.4,0.5,7", 19),
    ],
)
def test_header_detection_resolves_ambiguous_first_rows(first_lines, row_count):
    assert len(read_content(f"{first_lines}\n{make_measurements().to_csv(header=False)}").frame) == row_count


@pytest.mark.parametrize(
    ("text", "names", "row_count"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3"], 4),
        ('"a" "b"\n' + BODY.replace(",", " "), ["Row name", "a", "b"], 4),
        ("name,a,a\n" + BODY, ["name", "a", "a (2)"], 4),
        ("name,2019,2020\n" + BODY, ["name", "2019", "2020"], 4),
        ("0,1,2\n1.5,2,7\n3,4.5,1\n2,2,9\n", ["0", "1", "2"], 3),
        ('name,"a\nin m",b\n' + BODY, ["name", "a in m", "b"], 4),
        (",left,,right,\nname,x,y,x,y\np,1,2,3,4\nq,5,6,7,1\n", ["name", "left x", "left y", "right x", "right y"], 2),
        (
            "f,m,m,m\ns,hi,hi,lo\nn,01,02,01\nid,,,\n4,1.5,2.5,3.5\n9,2.5,1.5,0.5\n7,1.1,1.2,1.7\n",
            ["id", "m hi 01", "m hi 02", "m lo 01"],
            3,
        ),
        ("# x y z\n1.5 2 3\n4 5.5 6\n", ["x", "y", "z"], 2),
        (
            "city       rain  sun\nNew York   1.5   3\nSan Jose   2.5   4\nRome       3     9\n",
            ["city", "rain", "sun"],
            3,
        ),
        (HEADER + BODY + "Total,1,2\n", ["name", "a", "b"], 5),
        (HEADER + BODY + "fir,,\n", ["name", "a", "b"], 5),
        ("a,b\n1,2\n2,4\n3,6\n", ["a", "b"], 3),
    ],
)
def test_read_table_detects_column_names_and_last_row(text, names, row_count):
    frame = read_content(text).frame
    assert (list(frame), len(frame)) == (names, row_count)
