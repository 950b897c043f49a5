import pytest

from pca_core.schema.column_sequence import find_column_sequence


def format_names(pattern, numbers):
    return [pattern.format(number) for number in numbers]


@pytest.mark.parametrize(
    ("names", "kind", "unit", "ends"),
    [
        (format_names("NIR.{} nm", range(900, 920, 2)), "wavelength", "nm", (900, 918)),
        (format_names("NIR.{}.nm", range(900, 920, 2)), "wavelength", "nm", (900, 918)),
        (format_names("{},5 cm-1", range(4000, 3990, -1)), "wavelength", "cm⁻¹", (3991.5, 4000.5)),
        (format_names("X{}", range(1100, 1120)), "number", "", (1100, 1119)),
        (format_names("{}", range(1960, 1970)), "year", "", (1960, 1969)),
        (format_names("YR{}", range(1960, 1970)), "year", "", (1960, 1969)),
        (format_names("{0} [YR{0}]", range(1960, 1970)), "year", "", (1960, 1969)),
        (["10 Yr", "1Y", "3M", "30Y", "6 Mo"], "maturity", "", (0.25, 30)),
        (["100m", "200m", "400m", "800m", "1500m"], "number", "", (100 / 12, 125)),
        (["Janv", "Févr", "Mars", "Avri", "Mai", "Juin", "juil", "Août", "Lati"], "month", "", (0, 7)),
        (format_names("rain_{}", ["Oct", "Nov", "Dec", "Jan", "Feb"]), "month", "", (0, 4)),
        (format_names("{:02}:30", range(24)), "time", "", (0.5, 23.5)),
        (["12am", "6am", "12pm", "6pm", "11 PM"], "time", "", (0, 23)),
        (format_names("hour_{}", range(24)), "time", "", (0, 23)),
    ],
)
def test_find_column_sequence_reads_positions(names, kind, unit, ends):
    sequence = find_column_sequence(names)
    assert (sequence.kind, sequence.unit) == (kind, unit)
    assert sequence.positions[[0, -1]].tolist() == pytest.approx(ends)


def test_find_column_sequence_sorts_by_position():
    assert find_column_sequence(["fat", "10Y", "1Y", "3M", "30Y", "6M"]).indices.tolist() == [3, 5, 2, 1, 4]
    assert find_column_sequence(["Dec", "Jan", "Feb", "Mar", "Apr"]).indices.tolist() == [0, 1, 2, 3, 4]
    assert find_column_sequence(["Apr", "Feb", "Jan", "Mar", "May"]).indices.tolist() == [2, 1, 3, 0, 4]


@pytest.mark.parametrize(
    "names",
    [
        ["height", "weight", "age", "march", "may", "income"],
        ["2001", "2002", "2003"],
        *(format_names(pattern, range(1, 26)) for pattern in ("Q{}", "gene{}", "mfcc_{}", "pixel{}")),
        [f"{measure}_{year}" for measure in ("gdp", "pop") for year in range(2000, 2010)],
        ["12M", "1Y", "2Y", "3Y", "5Y"],
    ],
)
def test_find_column_sequence_rejects_unordered_names(names):
    assert find_column_sequence(names) is None
