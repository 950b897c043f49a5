"""Principal component analysis of tables: read a file, analyse it, and apply the result to new rows."""

# Lazy, so that `pca-lens --help` does not wait for pandas.
from pca_core.errors import DataError
from pca_core.recipe import Recipe
lazy from pca_core.api import analyze, analyze_file, analyze_stream, apply_model, load_model, read_table, reopen

__all__ = [
    "DataError",
    "Recipe",
    "analyze",
    "analyze_file",
    "analyze_stream",
    "apply_model",
    "load_model",
    "read_table",
    "reopen",
]
