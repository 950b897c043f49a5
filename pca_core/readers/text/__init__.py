"""Split delimited and space-aligned text into fields."""
