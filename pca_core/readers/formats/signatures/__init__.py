"""Tables that a program writes with known column names, whether they are saved as text or as a workbook."""

from pca_core.readers.formats.signatures import biom, featurecounts, htseq, identifiers, maxquant, qualtrics, salmon
from pca_core.readers.formats.signatures.signature import Signature
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable

# The first that matches applies.
SIGNATURES: list[Signature] = [
    featurecounts.SIGNATURE,
    htseq.SIGNATURE,
    salmon.SINGLE_SAMPLE_SIGNATURE,
    salmon.MERGED_SIGNATURE,
    biom.SIGNATURE,
    maxquant.SIGNATURE,
    qualtrics.SIGNATURE,
    identifiers.SIGNATURE,
]


def apply_signature(table: RawTable, options: ReadOptions) -> None:
    if table.sample_format or not table.names or not table.row_count:
        return
    if signature := next((signature for signature in SIGNATURES if signature.matches(table)), None):
        signature.apply(table, options)
