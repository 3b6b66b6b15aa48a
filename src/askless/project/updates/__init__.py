"""Changing the items of a project that has answers: `add` and `update`."""
