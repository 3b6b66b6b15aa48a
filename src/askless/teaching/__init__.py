"""Teaching the segmenter: patches go to the expert, and what they draw is stored and learnt."""

from askless.teaching.teacher import Patch, Teacher

__all__ = ["Patch", "Teacher"]
