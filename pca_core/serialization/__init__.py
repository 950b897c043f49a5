"""Saved models as JSON. docs/models.md describes the formats, and every released one must keep opening."""
