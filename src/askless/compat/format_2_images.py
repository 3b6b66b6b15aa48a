"""The rules by which projects and models of format 2 read folders of images."""

from askless.readers.rules import ImageRules

IMAGE_RULES = ImageRules(
    number=2, measures_further=False, reads_stacks_of_masks=False, merges_equal_channels=False
)
