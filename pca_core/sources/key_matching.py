"""Match two lists of IDs, exactly and then in the other forms that people and programs give them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pca_core.stats.arrays import Indices

UNMATCHED = -1
# What aligners and their pipelines append to a sample's name.
FILE_SUFFIX = (
    r"([._/-](aligned|sortedbycoord|out|sorted|sort|markdup|dedup|accepted_hits))*\.(bam|sam|cram|fastq|fq)(\.gz)?$"
)
# The form of the table's IDs and of the sheet's, and the difference that they ignore. The strictest comes first.
COMPARISONS = (
    ("exact", "exact", ""),
    ("stripped", "stripped", "surrounding spaces"),
    ("folded", "folded", "case or the format of numbers"),
    ("stems", "stems", "file paths and endings"),
    ("stems", "r_names", "the changes that R makes to names"),
    ("r_names", "stems", "the changes that R makes to names"),
)


@dataclass(frozen=True, eq=False)
class Identifiers:
    """Distinct IDs. Each form builds on the one before, and is computed on first use."""

    exact: pl.Series

    def __len__(self) -> int:
        return len(self.exact)

    @cached_property
    def stripped(self) -> pl.Series:
        return self.exact.str.strip_chars()

    @cached_property
    def folded(self) -> pl.Series:
        return _normalize_numbers(self.stripped.str.to_lowercase())

    @cached_property
    def stems(self) -> pl.Series:
        is_file = self.folded.str.contains(FILE_SUFFIX)
        if not is_file.any():
            return self.folded
        stems = self.folded.str.replace(FILE_SUFFIX, "").str.replace(r"^.*[/\\]", "")
        return _normalize_numbers(stems).zip_with(is_file, self.folded)

    @cached_property
    def r_names(self) -> pl.Series:
        """As R's make.names gives them. Only one side takes this form, or "CD4+" would match "CD4-"."""
        return self.stems.str.replace(r"^[^\p{L}.]", "x${0}").str.replace_all(r"[^\w.]", ".")


def match_identifiers(table: Identifiers, sheet: Identifiers) -> tuple[Indices, list[str]]:
    """Return the index in `sheet` of each ID of `table`, or UNMATCHED, and the differences that were ignored."""
    indices, differences = np.full(len(table), UNMATCHED), []
    for table_form, sheet_form, difference in COMPARISONS:
        pending = np.flatnonzero(indices == UNMATCHED)
        if not len(pending):
            break
        left, right = getattr(table, table_form), getattr(sheet, sheet_form)
        if not right.is_in(left.gather(pending).implode()).any():
            continue
        left_rows, right_rows = (
            left.to_frame("id").with_row_index("table"),
            right.to_frame("id").with_row_index("sheet"),
        )
        is_left_free, is_right_free = indices == UNMATCHED, np.ones(len(sheet), bool)
        if difference:
            # A form that stands for two IDs, such as "aa" for the genotypes "AA" and "Aa", matches neither.
            is_right_free &= right.is_unique().to_numpy()
            if table_form != "stripped":
                is_right_free[indices[~is_left_free]] = False
                is_left_free &= left.is_unique().to_numpy()
        pairs = left_rows.filter(is_left_free).join(right_rows.filter(is_right_free), on="id")
        if difference and len(pairs) and difference not in differences:
            differences.append(difference)
        indices[pairs["table"].to_numpy()] = pairs["sheet"].to_numpy()
    return indices, differences


def _normalize_numbers(text: pl.Series) -> pl.Series:
    """Turn "001" and "1.0" into "1", behind R's prefix too."""
    is_padded = text.str.contains(r"^x?0\d|\.0+$")
    return text.str.replace(r"^(x?)0*(\d+)(\.0+)?$", "${1}${2}") if is_padded.any() else text
