"""Labels from elsewhere, which a project starts from. See docs/guesses.md.

`record` is what the log holds about them, and `table` is each item's own guess. `columns` reads
them from a column of the data, and `giving` decides which stand after a step.
"""
