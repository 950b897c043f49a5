"""Rows of a file that are not observations."""
