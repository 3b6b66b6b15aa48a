"""Folders of pictures, and the fields of a screen."""
