"""Utilities that do not depend on PCA."""
