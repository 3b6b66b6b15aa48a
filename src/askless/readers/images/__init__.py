"""Folders of images, and the fields of a screen."""
