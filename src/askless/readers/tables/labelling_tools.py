"""The columns that askless and other labelling tools add to the items that they write."""

import re

import polars as pl

from askless.sources import Source

# A copy of the id that no spreadsheet takes for a number or a date, as in id:007.
EXACT_ID = "exact id"
EXACT_ID_PREFIX = "id:"
OWN = re.compile(
    r"confidence|source|who|promised|conflict|guess|overruled|predicted|expert note|p\(.*\)"
    f"|{EXACT_ID}"
)
PRODIGY = re.compile(r"_.*|answer|accept|options|config\..*|score|priority|spans|meta\.score")
LABEL_STUDIO = re.compile(r"annotator|annotation_id|(crea|upda)ted_at|lead_time|agreement")


def exact_ids(ids: pl.Series) -> pl.Series:
    return (EXACT_ID_PREFIX + ids.cast(pl.String)).alias(EXACT_ID)


def is_own_export(source: Source) -> bool:
    if not {"id", "label", "source"} <= set(source.columns):
        return False
    return {"model", "expert", "unmatched"}.issuperset(source.take(slice(100)).values("source"))


def is_prodigys(source: Source) -> bool:
    return "_task_hash" in source.columns or {"accept", "answer", "options"} <= set(source.columns)


def is_label_studios(source: Source) -> bool:
    """Whether it is Label Studio's CSV or JSON-MIN, in which `id` only numbers the task."""
    return {"annotation_id", "annotator"} <= set(source.columns)


def is_doccanos(source: Source) -> bool:
    """Whether it is doccano's export, in which `id` only numbers the example."""
    names = set(source.columns)
    return {"id", "text", "label", "Comments"} <= names or names == {"id", "data", "label"}


def about_the_labelling(source: Source) -> list[str]:
    tools = (
        (is_own_export, OWN),
        (is_prodigys, PRODIGY),
        (is_label_studios, LABEL_STUDIO),
        (is_doccanos, re.compile("Comments")),
    )
    patterns = [pattern for is_its, pattern in tools if is_its(source)]
    return [n for n in source.columns if n == EXACT_ID or any(p.fullmatch(n) for p in patterns)]
