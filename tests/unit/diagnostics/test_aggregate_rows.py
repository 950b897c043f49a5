import pytest

from pca_core import analyze
from tests.support.reading import CSV_ROWS, read_content
from tests.support.tables import has_note, make_factors


@pytest.mark.parametrize(
    "text",
    [
        "team,won,lost\nLions,1,3\nBears,2,4\nPumas,3,2\nAll Stars,6,9\n",
        "dose,response\n1,3\n1,3\n2,6\n4,12\n8,24\n",
        "land,a,b,c\n" + CSV_ROWS + "World,4.5,40,1.5\n",
    ],
)
def test_unconfirmed_total_is_kept_with_exclude_action(text):
    frame = read_content(text).frame
    (note,) = [note for note in analyze(frame).notes if note.brief == "rows that may be totals"]
    assert len(frame) == text.count("\n") - 1 and note.actions[0].changes == {"exclude": (len(frame) - 1,)}


def test_category_named_like_aggregate_produces_no_note():
    table = make_factors(60, 3).assign(style=["World", "Rock", "Pop"] * 20, grade=["Average", "Good", "Poor"] * 20)
    assert not has_note(analyze(table).notes, "sum up")
