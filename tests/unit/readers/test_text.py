import pandas as pd
import pytest

from pca_core import DataError
from tests.support.reading import BODY, HEADER, read_columns, read_content
from tests.support.tables import has_note

PRINTED_TABLE = pd.DataFrame(
    {"Life Exp": [69.05, 70.5, 71, 68.25], "HS Grad": [41.3, 6.5, 58, 39], "cyl": [6, 4, 8, 12]},
    ["Mazda RX4 Wag", "Datsun 710", "Ohio", "Saint Kitts and Nevis"],
)

R_PRINT_OUTPUT = """\
                      Life Exp HS Grad cyl
Mazda RX4 Wag            69.05    41.3   6
Datsun 710               70.50     6.5   4
Ohio                     71.00    58.0   8
Saint Kitts and Nevis    68.25    39.0  12
"""


@pytest.mark.parametrize(
    "text",
    [
        R_PRINT_OUTPUT,
        R_PRINT_OUTPUT.replace("\n", "\r\n"),
        f"Some cars and places\n\n{R_PRINT_OUTPUT}\nSource: made up\n",
        PRINTED_TABLE.to_string(),
        PRINTED_TABLE.reset_index(names="Row name").to_string(index=False),
    ],
)
def test_aligned_text_allows_spaces_in_names(text):
    assert read_columns(text) == PRINTED_TABLE.reset_index(names="Row name").to_dict("list")


def test_aligned_text_separates_long_label_from_preceding_number():
    bags = ["Bags", "No", "Driver & Passenger", "Driver only", "No"]
    actual = read_columns(
        "".join(f"{line} {bag:>18}\n" for line, bag in zip(R_PRINT_OUTPUT.splitlines(), bags, strict=True))
    )
    assert (actual["cyl"], actual["Bags"]) == ([6, 4, 8, 12], bags[1:])


def test_space_in_quoted_label_is_not_detected_as_separator():
    lines = (f'"{row}",{row * 7},"not married"' + ',"no"' * 45 for row in range(9))
    assert read_content("\n".join(['"","week","mar"' + ',"emp"' * 45, *lines])).frame.shape == (9, 48)


def test_aligned_text_gap_is_missing_value():
    assert read_columns(R_PRINT_OUTPUT.replace("58.0", "    "))["HS Grad"] == [41.3, 6.5, None, 39]


def test_aligned_text_title_does_not_merge_columns():
    frame = read_content("Measurements of trees\nash  1.5  12\nelm  2.5  35\noak  3.5  48\nyew  7.5  19\n").frame
    assert frame.iloc[0].tolist() == ["ash", 1.5, 12]


def test_aligned_text_wrapped_in_blocks_is_rejected():
    with pytest.raises(DataError, match="printed in parts: on line 7"):
        read_content(PRINTED_TABLE.assign(hp=110).to_string(line_width=45))


def test_short_line_produces_note():
    table = read_content(HEADER + "fir,2\n" + BODY)
    assert has_note(table.notes, "fewer than 3 fields", "line 2")
