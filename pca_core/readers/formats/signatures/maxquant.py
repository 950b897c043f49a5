"""MaxQuant's proteinGroups.txt: many kinds of column for each sample, and rows marked + that are not proteins of it."""

import re

import numpy as np

from pca_core.readers.formats.signatures.signature import MIN_SAMPLES, Signature, normalize_key
from pca_core.readers.raw_table import RawTable
from pca_core.stats.arrays import Mask

# The most processed quantity comes first.
QUANTITIES = ("lfq.intensity", "reporter.intensity.corrected", "ratio.h.l.normalized", "intensity", "ibaq")
MARKER_KEYS = {"reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite"}


def find_quantity_columns(table: RawTable) -> list[str]:
    for quantity in QUANTITIES:
        names = [name for name in table.names if re.match(rf"(?i){quantity}[ ._](?!peptides$).", name)]
        # TMT repeats each channel for each experiment, after its sum over the experiments.
        names = [name for name in names if not any(other.startswith(f"{name} ") for other in names)]
        if len(names) >= MIN_SAMPLES:
            return names
    return []


def matches(table: RawTable) -> bool:
    return normalize_key(table.names[0]) in ("proteinids", "majorityproteinids") and bool(find_quantity_columns(table))


def find_annotation_columns(table: RawTable) -> list[str]:
    samples = set(find_quantity_columns(table))
    return [name for name in table.names if name not in samples]


def find_decoys(table: RawTable) -> Mask:
    markers = [
        table.get_text(index) == "+" for index, name in enumerate(table.names) if normalize_key(name) in MARKER_KEYS
    ]
    markers.append(table.get_text(0).str.contains("^(REV|CON)__"))
    return np.logical_or.reduce([marker.fill_null(False).to_numpy() for marker in markers])


SIGNATURE = Signature(
    "MaxQuant output",
    matches,
    find_annotation_columns=find_annotation_columns,
    find_non_data_rows=find_decoys,
    non_data_noun="decoys, contaminants and proteins identified only by site",
    declares_counts=False,
)
