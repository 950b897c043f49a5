"""What a signature says about the tables that it matches."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pca_core.errors import DataError
from pca_core.notes import SkipNote
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable
from pca_core.readers.transposition import find_sample_columns
from pca_core.stats.arrays import Mask
from pca_core.utils.text import format_count, join_quoted

# With fewer samples there is nothing to analyze after transposing.
MIN_SAMPLES = 3
# Names of the numeric columns that describe a gene rather than a sample, as `normalize_key` gives them.
FEATURE_ANNOTATION = re.compile(
    r"(gene|transcript|effective|merged)?(length|len|width)|(gene|tx)?(start|end)(position)?|chr(om(osome)?)?|strand"
    r"|entrez(gene)?(id)?|gc(content)?|total|sum|confidence"
)
TEST_STATISTIC = re.compile(r"basemean|log2?(fc|foldchange)|(adj)?pval(ue)?|padj|qval(ue)?|fdr")


def normalize_key(name: str) -> str:
    """Other programs rewrite the case and the punctuation of column names."""
    return re.sub(r"[\W_]+", "", name).lower()


def find_feature_annotations(table: RawTable) -> list[str]:
    return [name for name in table.names[1:] if FEATURE_ANNOTATION.fullmatch(normalize_key(name))]


def has_test_statistics(table: RawTable) -> bool:
    """The results of a differential test have genes in rows too, but no samples."""
    return any(TEST_STATISTIC.fullmatch(normalize_key(name)) for name in table.names)


def _is_long(table: RawTable) -> bool:
    """A long table repeats each gene for every sample, and its numeric columns are not samples."""
    names = table.get_text(0).drop_nulls()
    return 0 < 2 * names.n_unique() <= len(names)


@dataclass(frozen=True)
class Signature:
    title: str  # completes "as … has its samples in columns"
    matches: Callable[[RawTable], bool]
    has_samples_in_columns: bool = True
    find_annotation_columns: Callable[[RawTable], list[str]] = find_feature_annotations
    find_non_data_rows: Callable[[RawTable], Mask] | None = None
    non_data_noun: str = ""
    refusal: str = ""  # why the table cannot be analyzed, unless the user decides on transposing
    declares_counts: bool | None = None  # None leaves it to the identifiers

    def apply(self, table: RawTable, options: ReadOptions) -> None:
        if self.refusal and options.transpose is None:
            raise DataError(self.refusal)
        table.label_columns |= set(self.find_annotation_columns(table))
        table.declares_counts = self.declares_counts
        if self.has_samples_in_columns and find_sample_columns(table)[1:].sum() >= MIN_SAMPLES and not _is_long(table):
            table.sample_format = self.title
        if self.find_non_data_rows and not options.keep_all_rows:
            is_dropped = self.find_non_data_rows(table)
            if size := int(is_dropped.sum()):
                names = join_quoted(table.get_text(0).filter(is_dropped).fill_null("").to_list(), 3)
                table.notes.append(
                    SkipNote(f"Skipped {format_count(size, 'row')} of {self.non_data_noun}: {names}.", size)
                )
                table.drop_rows(is_dropped)
