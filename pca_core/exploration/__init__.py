"""Queries on a result: labels, maps, rows and columns."""
