"""Long to wide, on simulated tables."""

import json

import numpy as np
import pandas as pd
import pytest

from pca_core.errors import DataError
from pca_core.notes import LABEL_COLUMNS_ATTRIBUTE, PERCENT_COLUMNS_ATTRIBUTE, SKIPPED_LINES_ATTRIBUTE
from pca_core.readers.options import ReadOptions
from pca_core.readers.pivot import pivot_frame
from pca_core.readers.pivot_suggestion import suggest_pivot
from pca_core.sources.factory import open_file
from tests.support.reading import read_content

PIVOT = ("area", "indicator", "value")
AREAS, INDICATORS = ["north", "east", "south", "west"], ["yield", "rain", "price"]


def make_long(value="value", **levels):
    levels = levels or {"area": AREAS, "indicator": INDICATORS}
    frame = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    return frame.assign(**{value: np.random.default_rng(0).normal(size=len(frame)).round(2)})


def make_panel():
    return make_long(area=AREAS, year=[2001, 2002], indicator=INDICATORS)


def read_frame(frame, **options):
    return read_content(frame.to_csv(index=False), **options)


def test_pivot_equals_pandas_in_order_of_first_appearance():
    long = make_panel().sample(frac=1, random_state=0)[2:]
    long = long.assign(zone=long["area"].str[-2:], unit=long["indicator"].str[0])
    table = read_frame(long, pivot=[["area", "year"], "indicator", "value"])
    expected = long.pivot(index=["area", "year", "zone"], columns="indicator", values="value").reset_index()
    expected = long[["area", "year"]].drop_duplicates().merge(expected)
    expected = expected[["area", "year", "zone", *long["indicator"].unique()]].rename_axis(columns=None)
    pd.testing.assert_frame_equal(table.frame, expected)
    assert table.notes == [
        "Pivoted from long to wide: 8 rows by “area” and “year”, and 3 columns named by “indicator”, "
        "with the values of “value”.",
        "Left 2 cells blank, for which the file has no row.",
        "Left out “unit”, whose values differ within a row of the wide table.",
    ]


def test_option_survives_json():
    options = ReadOptions(pivot=(("area", "year"), "indicator", "value"))
    assert ReadOptions(**json.loads(json.dumps(options.to_overrides()))) == options
    assert ReadOptions(pivot=[["area"], "indicator", "value"]).pivot == PIVOT


@pytest.mark.parametrize(
    ("frame", "pivot", "message"),
    [
        (make_long(), "abc", "three column names"),
        (make_long(), ([], "indicator", "value"), "three column names"),
        (make_long(), ("area", "area", "value"), "only once"),
        (make_long(), ("area", "indicater", "value"), "Did you mean “indicator”"),
        (make_long(), ("area", "value", "indicator"), "“indicator” must hold numbers, but holds text such as “yield”"),
        (make_long().replace("east", None), PIVOT, "“area” is blank in 3 rows, starting on line 5"),
        (make_panel().reset_index(), PIVOT, "12 repeated pairs, starting with “north” with “yield”.*Add “year”"),
        (make_long().iloc[[*range(12), 4]], PIVOT, "1 repeated pair, starting with “east” with “rain”. Delete"),
        (pd.DataFrame(dict.fromkeys(PIVOT, range(3000))), PIVOT, "would spread over 3,000 rows and 3,000 columns"),
    ],
)
def test_invalid_pivot_is_refused(frame, pivot, message):
    with pytest.raises(DataError, match=message):
        read_frame(frame, pivot=pivot)


def test_pivot_is_refused_with_transpose_or_stream(tmp_path):
    make_long().to_csv(path := tmp_path / "long.csv", index=False)
    with pytest.raises(DataError, match="Pivoting needs all rows in memory"):
        open_file(path, stream=True, pivot=PIVOT)
    with pytest.raises(DataError, match="cannot be combined"):
        open_file(path, transpose=True, pivot=PIVOT)


def test_attributes_follow_the_columns():
    long = make_long(plot=[10, 20, 40], indicator=["plot", "rain"]).assign(flag=range(6))
    long.attrs = {SKIPPED_LINES_ATTRIBUTE: 2, LABEL_COLUMNS_ATTRIBUTE: ["flag"], PERCENT_COLUMNS_ATTRIBUTE: ["value"]}
    wide, _ = pivot_frame(long, ("plot", "indicator", "value"), np.arange(6))
    assert wide.attrs == {
        SKIPPED_LINES_ATTRIBUTE: 2,
        LABEL_COLUMNS_ATTRIBUTE: ["plot"],
        PERCENT_COLUMNS_ATTRIBUTE: ["plot (2)", "rain"],
    }


def test_indicator_named_total_is_kept():
    wide = pd.DataFrame({"area": AREAS, "a": [1, 5, 2, 9], "b": [7, 3, 4, 1], "c": [2, 8, 6, 3]})
    wide["Total"] = wide[["a", "b", "c"]].sum(axis=1)
    long = wide.melt("area", var_name="indicator").sort_values("area", kind="stable")
    assert len(read_frame(long).frame) < len(long)
    pd.testing.assert_frame_equal(read_frame(long, pivot=PIVOT).frame, wide.sort_values("area", ignore_index=True))


def test_long_table_of_genes_is_not_transposed():
    genes = [f"ENSG{number:011}" for number in range(2000)]
    long = make_long(gene=genes, sample=["a", "b", "c"]).assign(value=3, day=1, replicate=2)
    assert suggest_pivot(read_frame(long).frame) == ("sample", "gene", "value")
    table = read_frame(long, pivot=("sample", "gene", "value"))
    assert (table.frame.shape, table.is_transposed, table.holds_counts) == ((3, 2003), False, True)


def add_codes(frame, **names):
    return frame.assign(**{code: pd.factorize(frame[name])[0] + 11 for code, name in names.items()})


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (make_long(), PIVOT),
        (make_long().reset_index(), PIVOT),
        (make_long("score", student=range(5), question=INDICATORS), ("student", "question", "score")),
        (make_long(area=AREAS, name=INDICATORS), ("area", "name", "value")),
        (make_panel().assign(zone=lambda frame: frame["area"].str[-2:]), (("area", "year"), "indicator", "value")),
        (
            add_codes(
                make_long("Value", Area=AREAS, Element=["Yield"], Item=INDICATORS, Year=[2001, 2002]),
                **{"Area Code (M49)": "Area", "Item Code": "Item", "Year Code": "Year"},
            ).assign(Unit="t", Flag=list("AE" * 12)),
            (("Area", "Year"), "Item", "Value"),
        ),
        (
            make_long("OBS_VALUE", REF_AREA=AREAS, MEASURE=INDICATORS, TIME_PERIOD=[2001, 2002]).assign(UNIT_MULT=3),
            (("REF_AREA", "TIME_PERIOD"), "MEASURE", "OBS_VALUE"),
        ),
        (make_long(variable=INDICATORS, id=range(9000), year=[2001, 2002]), (("id", "year"), "variable", "value")),
    ],
)
def test_long_layouts_get_a_pivot_that_works(frame, expected):
    assert suggest_pivot(frame) == expected
    assert read_frame(frame, pivot=expected).notes[-1].startswith(("Pivoted", "Left out"))


@pytest.mark.parametrize(
    "frame",
    [
        make_long("weight", block=AREAS, treatment=INDICATORS),
        make_long(year=range(2000, 2009), area=AREAS),
        make_long(area=AREAS, year=range(2000, 2009), indicator=["rain"]),
        make_long("mean").assign(spread=np.arange(12) / 7),
        pd.concat([make_long()] * 2),
        pd.DataFrame({"area": list("abcdefaa"), "item": list("stuvwxyz"), "value": 1.5}),
        pd.DataFrame(np.eye(8)),
    ],
)
def test_other_tables_get_no_pivot(frame):
    assert suggest_pivot(frame) is None
