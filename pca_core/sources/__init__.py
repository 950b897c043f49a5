"""Blocks of rows from a frame, from files or from Dask."""
