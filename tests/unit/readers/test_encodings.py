from pca_core import read_table
from pca_core.readers.encodings import preview_encodings
from tests.support.reading import CSV_ROWS, read_content
from tests.support.tables import has_note


def test_encoding_note_appears_only_for_assumed_legacy_encoding():
    assert read_content("name,a,b,c\n" + CSV_ROWS).notes == []
    data = ("город,еда,жильё,b\n" + CSV_ROWS).encode("cp1251")
    assert has_note(read_table(data).notes, "Windows-1252 was assumed")
    assert preview_encodings(data)["cp1251"] == "город,еда,жильё,b" and "utf-8" not in preview_encodings(data)
    assert read_table(data, encoding="cp1251").notes == []
