import io
import zipfile

from pca_core import read_table
from tests.support.reading import CSV_ROWS


def test_zip_member_with_license_prefix_is_read():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in {
            "licenses_by_state.csv": "name,a,b,c\n" + CSV_ROWS,
            "LICENSE.txt": "MIT",
            "Thumbs.db": "",
        }.items():
            archive.writestr(name, text)
    assert len(read_table(buffer.getvalue()).frame) == 6
