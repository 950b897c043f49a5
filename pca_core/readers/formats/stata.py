"""Stata .dta files."""

import io
import re

import pandas as pd

from pca_core.errors import DataError
from pca_core.readers.containers import make_damage_error
from pca_core.readers.formats.value_labels import build_labelled_table
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable


def matches(data: bytes) -> bool:
    return bool(re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", data))


def read_stata(data: bytes, options: ReadOptions) -> RawTable:
    try:
        with pd.read_stata(io.BytesIO(data), convert_categoricals=False, iterator=True) as reader:
            frame, label_sets = reader.read(), reader.value_labels()
            # pandas has no public list of which variable uses which set of labels.
            set_names = dict(zip(frame.columns, getattr(reader, "_lbllist", frame.columns), strict=True))
    except Exception as error:  # the library passes on whatever a damaged file provokes
        if str(error).startswith("Version of given Stata file"):
            raise DataError("This version of Stata's format cannot be read. Save the file with saveold.") from error
        raise make_damage_error("Stata") from error
    labels = {name: label_sets[set_name] for name, set_name in set_names.items() if set_name in label_sets}
    return build_labelled_table(frame, {} if options.raw_values else labels, (), ())
