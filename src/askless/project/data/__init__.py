"""A project's items: where their data is, their ids and their features."""
