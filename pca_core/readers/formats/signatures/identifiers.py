"""Any table whose rows are named by the identifiers of genes, probes or OTUs."""

import re

import numpy as np
import pandas as pd

from pca_core.readers.formats.signatures.signature import Signature, find_feature_annotations, has_test_statistics
from pca_core.readers.raw_table import NUMBER, TEXT, RawTable
from pca_core.stats.arrays import sample_indices

GENE_OR_OTU = (
    r"ENS[A-Z]{0,4}[GT]\d{11}|FBgn\d{7}|WBGene\d{8}|AT[1-5CM]G\d{5}|Y[A-P][LR]\d{3}[WC]|[NX][MR]_\d{6,}"
    r"|(z?otu|asv)[ _.-]?\d+$"
)
PROBE = r"ILMN_\d+|cg\d{8}$|\w+_at$"
IDENTIFIER = rf"(?i)^({GENE_OR_OTU}|{PROBE})"
COUNTED_FEATURE = re.compile(rf"(?i)(?!{PROBE})({GENE_OR_OTU})")
# Gene symbols follow no pattern, but a genome-wide table has most of these housekeeping genes.
HOUSEKEEPING_GENES = {"ACTB", "GAPDH", "B2M", "HPRT1", "PGK1", "PPIA", "RPLP0", "SDHA", "TBP", "UBC", "YWHAZ"}
MIN_GENOME_WIDE_COLUMNS = 1_000
SAMPLE_ROWS, MIN_MATCHING_SHARE = 200, 0.8
MAX_MINORITY_SHARE = 0.25


def matches(table: RawTable) -> bool:
    if table.kinds[0] != TEXT:
        return False
    names = table.get_text(0).gather(sample_indices(table.row_count, SAMPLE_ROWS))
    is_named = names.str.contains(IDENTIFIER).sum() >= MIN_MATCHING_SHARE * len(names)
    is_distinct = names.n_unique() >= MIN_MATCHING_SHARE * len(names)
    return is_named and is_distinct and not has_test_statistics(table) and not _has_mixed_quantities(table)


def has_count_columns(frame: pd.DataFrame) -> bool:
    """Whether the numeric columns are named after genes, transcripts or OTUs, and not after array probes."""
    sampled = sample_indices(frame.shape[1], SAMPLE_ROWS)
    names = [str(name) for name, dtype in frame.dtypes.iloc[sampled].items() if dtype.kind in "iuf"]
    if names and sum(bool(COUNTED_FEATURE.match(name)) for name in names) >= MIN_MATCHING_SHARE * len(names):
        return True
    if frame.shape[1] < MIN_GENOME_WIDE_COLUMNS:
        return False
    symbols = HOUSEKEEPING_GENES.intersection(str(name).upper() for name in frame.columns.tolist())
    return 2 * len(symbols) > len(HOUSEKEEPING_GENES)


def _has_mixed_quantities(table: RawTable) -> bool:
    """Samples hold one quantity, so counts beside fractions are properties of the genes."""
    annotations = set(find_feature_annotations(table))
    is_candidate = np.array([table.names[column] not in annotations for column in table.find_columns(NUMBER)], bool)
    values = table.numbers[sample_indices(table.row_count, SAMPLE_ROWS)][:, is_candidate]
    has_fractions = (np.floor(values) < values).any(axis=0)[(np.abs(values) > 0).any(axis=0)]
    return bool(min(has_fractions.sum(), (~has_fractions).sum()) > MAX_MINORITY_SHARE * len(has_fractions))


SIGNATURE = Signature("a table of genes or OTUs", matches)
