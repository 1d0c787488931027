"""Checking, explaining, exporting, freezing and erasing what a study produced."""
