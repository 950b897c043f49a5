"""htseq-count and STAR's gene counts: a row for each gene, and counters of the reads that no gene got."""

import polars as pl

from pca_core.readers.formats.signatures.signature import Signature
from pca_core.readers.raw_table import TEXT, RawTable
from pca_core.stats.arrays import Mask

COUNTER = (
    r"(?i)^(_{0,2}(no_feature|too_low_aqual|not_aligned|alignment_not_unique)|__ambiguous"
    r"|N_(unmapped|multimapping|nofeature|ambiguous))$"
)
# HTSeq writes its counters last, STAR first, and a sort moves them to either end.
SEARCHED_ROWS = 10


def find_counters(table: RawTable) -> Mask:
    return table.get_text(0).str.contains(f"{COUNTER}|^ambiguous$").fill_null(False).to_numpy()


def matches(table: RawTable) -> bool:
    ends = (slice(SEARCHED_ROWS), slice(-SEARCHED_ROWS, None))
    if table.kinds[0] != TEXT:
        return False
    names = pl.concat([table.get_text(0, rows) for rows in ends])
    counters = set(names.filter(names.str.contains(COUNTER)))
    # Without HTSeq's prefix, a single one may be an ordinary row name.
    return len(counters) > 1 or any(name.startswith("__") for name in counters)


SIGNATURE = Signature(
    "a table of gene counts",
    matches,
    find_non_data_rows=find_counters,
    non_data_noun="reads that no gene got",
    declares_counts=True,
)
