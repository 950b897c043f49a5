"""The type, role and reason of every column, decided once, before the fit."""
