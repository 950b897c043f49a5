"""Solvers that turn prepared values into components."""
