"""From fields to a row for each cell, by a segmenter or by the user's own masks."""
