"""The steps from a table's raw numbers to complete, scaled ones."""
