"""The error for a column name that a table does not have."""

import difflib
from collections.abc import Sequence

from pca_core.errors import DataError
from pca_core.utils.text import join_quoted, quote


def make_unknown_column_error(selector: str, names: Sequence[str]) -> DataError:
    by_lower = {name.lower(): name for name in names[:2000]}
    similar = difflib.get_close_matches(selector.lower(), by_lower, n=1)
    hint = f"Did you mean {quote(by_lower[similar[0]])}?" if similar else f"The columns are {join_quoted(names, 10)}."
    return DataError(f"No column matches {quote(selector)}. {hint}")
