"""featureCounts: six columns that describe each gene, then one of counts for each alignment file."""

from pca_core.readers.formats.signatures.signature import Signature, normalize_key
from pca_core.readers.raw_table import RawTable

ANNOTATION_KEYS = ["geneid", "chr", "start", "end", "strand", "length"]


def matches(table: RawTable) -> bool:
    return list(map(normalize_key, table.names[: len(ANNOTATION_KEYS)])) == ANNOTATION_KEYS


SIGNATURE = Signature("featureCounts output", matches, declares_counts=True)
