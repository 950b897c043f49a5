"""Sample texts and shortcuts for the reader tests."""

from pca_core import read_table
from tests.support.tables import make_factors

CSV_ROWS = "".join(f"n{row},{row * 1.5 + 0.25},{50 - row**2 * 0.5},{row % 3 + 0.5}\n" for row in range(6))
BODY = "ash,1.5,1200\nelm,2.5,35\noak,-3.25,48000\nyew,7,9\n"
HEADER = "name,a,b\n"


def make_measurements(row_count=18):
    return (make_factors(row_count, 4) * 10 + 100).round(1).set_axis([f"S{row}" for row in range(row_count)])


def read_content(text, **options):
    return read_table(text.encode() if isinstance(text, str) else text, **options)


def read_columns(text, **options):
    return read_content(text, **options).frame.astype(object).where(lambda frame: frame.notna(), None).to_dict("list")
