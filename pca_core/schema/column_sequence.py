"""Read an order from column names: wavelengths, years, maturities, months, times or plain numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pca_core.schema.roles import MAX_YEAR, MIN_YEAR
from pca_core.stats.arrays import Floats, Indices

type SequenceKind = Literal["wavelength", "year", "maturity", "month", "time", "number"]

MIN_SEQUENCE_COLUMNS, MIN_SEQUENCE_SHARE = 5, 0.6
NUMBER = r"(\d{1,15}(?:[.,]\d+)?)"
# The suffix may hold digits as in "4000 cm-1" or "1960 [YR1960]".
NUMBERED_NAME = re.compile(rf"(\D*){NUMBER}(?: \[YR\2\])?(\D*|[\W_]*(?:cm\D*1|1/cm)\W*)")
CLOCK_NAME = re.compile(r"(?i)(\D*)(\d\d?)(?::(\d\d)(?::00)? ?([ap]m)?| ?([ap]m))")
TENOR_SUFFIX = re.compile(r"(?i)[ _.-]?(?:(d)(?:ays?)?|(w)(?:k|eeks?)?|(m)(?:o|th|onths?)?|(y)(?:rs?|ears?)?)")
YEARS_BY_TENOR_UNIT = {"d": 1 / 365, "w": 7 / 365, "m": 1 / 12, "y": 1.0}
TENOR_MARKER, CLOCK_MARKER, MONTH_MARKER = "<tenor>", "<clock>", "<month>"
WAVELENGTH_UNITS = {
    "nm": re.compile(r"(?i)(?<![a-z])nm(?![a-z])"),
    "µm": re.compile(r"(?i)(?<![a-z])[uµμ]m(?![a-z])"),
    "cm⁻¹": re.compile(r"(?i)(?<![a-z])cm(\D*1|⁻¹)|1/cm"),
}
TIME_STEM = re.compile(r"(?i)(?<![a-z])(hour|hr|minute|day|week|month|year)s?[\W_]*#$|#[\W_]*(h|hrs?|hours?|min)$")
UNORDERED_STEM = re.compile(r"(?i)(?<![a-z])(pixel|pix|px|gene|item|question|q|mfcc)s?(?![a-z])")
MONTH_NAMES = (
    "january janvier januar enero gennaio janeiro",
    "february février fevrier februar febrero febbraio fevereiro",
    "march mars märz maerz mrz marzo março",
    "april avril abril aprile",
    "may mai mayo maggio maio",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august août aout agosto",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december décembre decembre dezember diciembre dicembre dezembro",
)
MONTHS_BY_PREFIX = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
WORD = re.compile(r"[^\W\d_]{3,}")


class ParsedName(NamedTuple):
    stem: str  # what the names of one sequence share
    position: float
    tenor_unit: str = ""


@dataclass(frozen=True, eq=False)
class ColumnSequence:
    """With the kind "number", the names alone do not show that the order means anything."""

    kind: SequenceKind
    unit: str  # of wavelengths
    indices: Indices  # among the names, by ascending position
    positions: Floats  # maturities are in years, clock times in hours, and months count from the first

    @property
    def is_descending(self) -> bool:
        return bool((np.diff(self.indices) < 0).all())


def find_column_sequence(names: Sequence[str], min_share: float = MIN_SEQUENCE_SHARE) -> ColumnSequence | None:
    """Return the largest set of `names` that differ only in a position, if it is at least `min_share` of them."""
    parsed = {index: item for index, name in enumerate(names) if (item := _parse_name(name))}
    if not parsed:
        return None
    ((stem, count),) = Counter(item.stem for item in parsed.values()).most_common(1)
    if count < max(MIN_SEQUENCE_COLUMNS, min_share * len(names)) or UNORDERED_STEM.search(stem):
        return None
    members = {index: item for index, item in parsed.items() if item.stem == stem}
    positions = np.array([item.position for item in members.values()], float)
    if MONTH_MARKER in stem and (np.diff((positions - positions[0]) % 12) > 0).all():
        # A financial year starts in any month.
        positions = (positions - positions[0]) % 12
    positions, order = np.unique(positions, return_index=True)
    if len(positions) < count:
        return None
    unit = next((unit for unit, pattern in WAVELENGTH_UNITS.items() if pattern.search(stem)), "")
    kind = "wavelength" if unit else _classify_stem(stem, positions, {item.tenor_unit for item in members.values()})
    return ColumnSequence(kind, unit, np.array(list(members))[order], positions)


def _parse_name(name: str) -> ParsedName | None:
    if match := CLOCK_NAME.fullmatch(name):
        hour, half = int(match[2]), (match[4] or match[5] or "").lower()
        hour = hour % 12 + (12 if half == "pm" else 0) if half else hour
        return ParsedName(match[1] + CLOCK_MARKER, hour + int(match[3] or 0) / 60)
    if match := NUMBERED_NAME.fullmatch(name):
        prefix, number, suffix = match[1], float(match[2].replace(",", ".")), match[3]
        if suffix and (tenor := TENOR_SUFFIX.fullmatch(suffix)):
            unit = tenor[tenor.lastindex or 0].lower()
            return ParsedName(prefix + TENOR_MARKER, number * YEARS_BY_TENOR_UNIT[unit], suffix.strip(" _.-").lower())
        return ParsedName(f"{prefix}#{suffix}", number)
    return _parse_month(name)


def _parse_month(name: str) -> ParsedName | None:
    for word in WORD.finditer(name):
        if (month := MONTHS_BY_PREFIX.get(word[0].lower())) is not None:
            return ParsedName(name[: word.start()] + MONTH_MARKER + name[word.end() :].rstrip("."), month)
    return None


def _classify_stem(stem: str, positions: Floats, tenor_units: set[str]) -> SequenceKind:
    if MONTH_MARKER in stem:
        return "month"
    if TENOR_MARKER in stem:
        # "100m" may be metres, and "2d" anything.
        return "number" if tenor_units in ({"m"}, {"d"}, {"w"}) else "maturity"
    if positions[0] >= MIN_YEAR and positions[-1] <= MAX_YEAR and not (positions % 1).any():
        return "year"
    return "time" if CLOCK_MARKER in stem or TIME_STEM.search(stem) else "number"
