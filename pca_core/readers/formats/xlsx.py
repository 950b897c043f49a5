"""Scan the XML of an xlsx workbook for what the library does not report."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from functools import cached_property, lru_cache, reduce
from xml.etree import ElementTree

from pca_core import limits
from pca_core.readers.formats.sheet_scan import SheetScan, check_extent

BUILT_IN_PERCENT_FORMATS = {"9", "10"}
MIN_CELL_BYTES = 20
REFERENCE = rb' r="([A-Z]{1,3})(\d{1,7})"'
# A cell's attributes, and the start of a value or a formula.
FILLED_CELL = rb"<(?:\w+:)?c( [^>]*[^/])><(?:\w+:)?(?:v>|is>|f[ >])"
FORMULA = re.compile(
    rb"<(?:\w+:)?c [^>]*?\br=\"([A-Z]+)(\d+)\"[^>]*><(?:\w+:)?f(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)(?:<(?:\w+:)?v>([^<]*))?"
)
# The library refuses a sheet with an error that is newer than these.
NEWER_ERROR = re.compile(rb">#(?!(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)<)[A-Z_]+!?(</(?:\w+:)?v>)")


class XlsxScanner:
    def __init__(self, data: bytes) -> None:
        self.data, self.archive = data, zipfile.ZipFile(io.BytesIO(data))
        self.paths_with_newer_errors: set[str] = set()

    def scan_sheet(self, sheet: str) -> SheetScan:
        if (path := self._sheet_paths.get(sheet)) not in self.archive.namelist():
            return SheetScan()
        xml = self.archive.read(path)
        _check_sheet_extent(sheet, xml)
        self._check_shared_text(xml)
        if b">#" in xml and NEWER_ERROR.search(xml):
            self.paths_with_newer_errors.add(path)
        merges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', xml[xml.rfind(b"sheetData>") :])
        return SheetScan(
            self._count_percent_cells(xml),
            [(_parse_column(column), int(first) - 1, int(last) - 1) for column, first, last in merges],
            self._find_uncalculated_cells(xml),
        )

    def get_readable_data(self) -> bytes:
        """Return the workbook with #N/A for each error, in the scanned sheets, that the library does not know."""
        if not self.paths_with_newer_errors:
            return self.data
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for path in set(self.archive.namelist()):
                part = self.archive.read(path)
                copy.writestr(
                    path, NEWER_ERROR.sub(rb">#N/A\1", part) if path in self.paths_with_newer_errors else part
                )
        return buffer.getvalue()

    def _read_part(self, path: str) -> bytes:
        return self.archive.read(path) if path in self.archive.namelist() else b"<none/>"

    @cached_property
    def _sheet_paths(self) -> dict[str, str]:
        relations = ElementTree.fromstring(self._read_part("xl/_rels/workbook.xml.rels"))
        targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
        return {
            sheet.get("name", ""): posixpath.join("/xl", targets.get(value, "")).lstrip("/")
            for sheet in ElementTree.fromstring(self._read_part("xl/workbook.xml")).iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }

    @cached_property
    def _percent_styles(self) -> list[bytes]:
        styles = ElementTree.fromstring(self._read_part("xl/styles.xml"))
        # A % in quotes or after a backslash is only text, and does not scale the number.
        formats = BUILT_IN_PERCENT_FORMATS | {
            entry.get("numFmtId")
            for entry in styles.iterfind("{*}numFmts/{*}numFmt")
            if "%" in re.sub(r'"[^"]*"|[\\_].', "", entry.get("formatCode", ""))
        }
        entries = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return [b"%d" % index for index, entry in entries if entry.get("numFmtId") in formats]

    @cached_property
    def _shared_text_sizes(self) -> list[int]:
        return list(map(len, re.split(rb"<(?:\w+:)?si[ />]", self._read_part("xl/sharedStrings.xml"))[1:]))

    def _count_percent_cells(self, xml: bytes) -> dict[int, int]:
        if not self._percent_styles:
            return {}
        style = rb'(?=[^>]* s="(?:%b)")(?![^>]* t="(?:s|str|inlineStr)")' % b"|".join(self._percent_styles)
        columns = re.findall(rb'c%b[^>]*? r="([A-Z]+)\d+"[^>]*(?<!/)>' % style, xml)
        return {_parse_column(column): size for column, size in Counter(columns).items()}

    def _find_uncalculated_cells(self, xml: bytes) -> list[tuple[int, int]]:
        """A program that writes formulas stores no results, or zeros with a request to calculate on opening."""
        if b"f>" not in xml:
            return []
        formulas = FORMULA.findall(xml)
        has_placeholders = b'fullCalcOnLoad="1"' in self._read_part("xl/workbook.xml") and all(
            value in (b"", b"0") for _, _, value in formulas
        )
        # A formula that gives empty text stores an empty result too.
        if not has_placeholders and any(value for _, _, value in formulas):
            return []
        return [(_parse_column(column), int(row) - 1) for column, row, _ in formulas]

    def _check_shared_text(self, xml: bytes) -> None:
        sizes = self._shared_text_sizes
        if max(sizes, default=0) > limits.MAX_MEAN_CELL_BYTES:
            indices = Counter(map(int, re.findall(rb't="s"[^>]*><(?:\w+:)?v>(\d{1,9})<', xml)))
            total = sum(sizes[index] * size for index, size in indices.items() if index < len(sizes))
            limits.check_text_size(total, len(xml) // MIN_CELL_BYTES)


def _check_sheet_extent(sheet: str, xml: bytes) -> None:
    """The stated dimension may be absent or wrong, so this goes by the cells: first by each row's last one."""
    row_count = column_count = 0
    for row_end in re.finditer(rb"row>", xml):
        if match := re.match(REFERENCE, xml[(start := xml.rfind(b' r="', 0, row_end.start())) : start + 16]):
            row_count, column_count = max(row_count, int(match[2])), max(column_count, _parse_column(match[1]) + 1)
    if limits.is_dense(row_count, column_count, len(xml) // MIN_CELL_BYTES):
        return
    # Formatting alone makes cells too, and the library skips those.
    cells = [match for attributes in re.findall(FILLED_CELL, xml) if (match := re.search(REFERENCE, attributes))]
    row_count = max((int(cell[2]) for cell in cells), default=0)
    check_extent(sheet, row_count, max((_parse_column(cell[1]) + 1 for cell in cells), default=0), len(cells))


@lru_cache(2**14)
def _parse_column(letters: bytes) -> int:
    return reduce(lambda total, letter: total * 26 + letter - 64, letters, 0) - 1
