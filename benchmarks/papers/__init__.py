"""Both papers' experiments, run again."""
