"""SPSS .sav files. Their declared missing values are blanks."""

import io

from pca_core.errors import DataError, make_missing_package_error
from pca_core.limits import check_shape
from pca_core.readers.containers import make_damage_error
from pca_core.readers.formats.value_labels import build_labelled_table
from pca_core.readers.options import ReadOptions
from pca_core.readers.raw_table import RawTable


def matches(data: bytes) -> bool:
    return data.startswith((b"$FL2@", b"$FL3@"))


def read_spss(data: bytes, options: ReadOptions) -> RawTable:
    try:
        import pyreadstat
    except ImportError as error:
        raise make_missing_package_error("Reading SPSS files", "pyreadstat") from error
    try:
        metadata = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, encoding=options.encoding)[1]
        check_shape(metadata.number_rows or 0, metadata.number_columns or 0)
        frame = pyreadstat.read_sav(io.BytesIO(data), encoding=options.encoding)[0]
    except DataError:
        raise
    except Exception as error:  # the library passes on whatever a damaged file provokes
        if isinstance(error, UnicodeError) or any(word in str(error) for word in ("encoding", "character set")):
            raise DataError(
                "The text of this SPSS file is not in the encoding that it declares. Set the encoding."
            ) from error
        raise make_damage_error("SPSS") from error
    if options.raw_values:
        return build_labelled_table(frame, {}, (), ())
    levels = metadata.variable_measure
    nominal = [name for name, level in levels.items() if level == "nominal"]
    quantitative = [name for name, level in levels.items() if level in ("ordinal", "scale")]
    return build_labelled_table(frame, metadata.variable_value_labels, nominal, quantitative)
