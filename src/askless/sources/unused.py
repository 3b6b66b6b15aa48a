"""Why a column is not learnt from."""

from enum import StrEnum


class Unused(StrEnum):
    """Projects store the values, so they never change."""

    IDS = "the ids"
    ANSWERS = "the answers"
    GUESSES = "the guesses"
    GROUPS = "the groups to normalise by"
    IGNORED = "ignored as asked"
    NOT_CHOSEN = "not among those to use"
    SHOWN = "shown as pictures"
    BOOKKEEPING = "bookkeeping"
    LIKE_AN_ID = "an id"
    LIKE_ANSWERS = "looks like answers"
    ALL_DIFFERENT = "all different"
    AMBIGUOUS_DATES = "dates whose day and month could be either way round"
    ABOUT_THE_IMAGE = "about the image"
    PATH = "a path"
    PLATE_MAP = "from the plate map"
    TREATMENT = "about the well, not the cell"
    BESIDE_THE_ARRAY = "beside the array"
    ANNOTATIONS = "annotations of the cells"
    ABOUT_THE_RUN = "about the run"
    ABOUT_THE_LABELS = "about the labelling"
    RECODED_ANSWERS = "the given answers under other names"
    RUNNING_NUMBER = "a running number"
    IGNORED_BY_ANALYST = "in classifier_ignore_columns"
