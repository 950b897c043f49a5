"""Checks of an analysis: stability, dependence among rows, outliers, groups and clusters."""
