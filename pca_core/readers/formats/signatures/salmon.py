"""salmon's quant.sf, which holds one sample, and the tables that nf-core/rnaseq merges from several."""

from pca_core.readers.formats.signatures.signature import Signature, has_test_statistics, normalize_key
from pca_core.readers.raw_table import RawTable

SINGLE_SAMPLE_KEYS = ["name", "length", "effectivelength", "tpm", "numreads"]
MERGED_KEYS = (["geneid", "genename"], ["tx", "geneid"], ["geneid", "transcriptids"], ["transcriptid", "geneid"])


def matches_single_sample(table: RawTable) -> bool:
    return list(map(normalize_key, table.names[: len(SINGLE_SAMPLE_KEYS) + 1])) == SINGLE_SAMPLE_KEYS


def matches_merged(table: RawTable) -> bool:
    return list(map(normalize_key, table.names[:2])) in MERGED_KEYS and not has_test_statistics(table)


SINGLE_SAMPLE_SIGNATURE = Signature(
    "salmon output",
    matches_single_sample,
    find_annotation_columns=lambda table: [],
    refusal="This is salmon’s output for one sample, and PCA compares several. Use a table that merges the samples, "
    "such as salmon.merged.gene_counts.tsv. To analyse these four columns, turn transposing off.",
    declares_counts=False,
)
MERGED_SIGNATURE = Signature("a merged table of gene counts", matches_merged, declares_counts=True)
