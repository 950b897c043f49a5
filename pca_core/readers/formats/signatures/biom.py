"""BIOM's text form: "#OTU ID", a column for each sample, and perhaps the taxonomy."""

from pca_core.readers.formats.signatures.signature import Signature, normalize_key
from pca_core.readers.raw_table import RawTable


def matches(table: RawTable) -> bool:
    key = normalize_key(table.names[0])
    return key in ("otuid", "asvid") or (key == "featureid" and table.names[0].startswith("#"))


SIGNATURE = Signature("an OTU table", matches, declares_counts=True)
