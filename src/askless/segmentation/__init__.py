"""From a field's pixels to a mask of its cells. Nothing here knows of files or projects."""
