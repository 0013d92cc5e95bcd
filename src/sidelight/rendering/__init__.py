"""Highlighted entities for the terminal, HTML and spreadsheets."""
