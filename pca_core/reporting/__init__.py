"""Sentences, tables, the report, the workbook and the generated scripts."""
