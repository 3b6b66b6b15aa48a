"""Finding cells with a small network, and teaching it other outlines."""
