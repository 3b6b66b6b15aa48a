"""What the encoders of free text share."""

import re
from dataclasses import dataclass
from functools import reduce
from importlib.util import find_spec
from operator import and_

import polars as pl

from askless.errors import counted
from askless.features.base import Choices, Encoder
from askless.features.categories import filled
from askless.sources import Source

USUAL_MODEL = "Xenova/all-MiniLM-L6-v2"
LONGEST_TEXT = 4000
PROSE_NAME = re.compile(r"text|message|body|sentence|comment|review|title|content", re.IGNORECASE)
MOST_CATEGORIES = 200


@dataclass
class TextEncoder(Encoder):
    kind = "text"
    precedence = 1
    is_slow = is_embedding = has_one_unit = True

    @classmethod
    def suits(cls, sample: Source, column: str) -> bool:
        texts = filled(sample.column(column))
        words = _mean(texts.str.count_matches(r"\S+"))
        recurring = texts.n_unique() <= min(MOST_CATEGORIES, max(len(texts) / 2, 2))
        # Chinese and Japanese put no spaces between words.
        signs = _mean(texts.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Thai}]"))
        is_long = words >= 4 or signs > 6
        return bool(is_long or PROSE_NAME.fullmatch(column) or (words >= 1.5 and not recurring))


def sentence_model(choices: Choices) -> str | None:
    name = choices.text_model or (USUAL_MODEL if is_installed() else "none")
    return None if name == "none" else name


def is_installed() -> bool:
    return all(find_spec(module) for module in ("onnxruntime", "tokenizers", "huggingface_hub"))


def texts_of(source: Source, columns: list[str]) -> list[str]:
    """Each item's text columns as one string."""
    joined = pl.concat_str(pl.all().cast(pl.String), separator="\n", ignore_nulls=True)
    tidy = joined.str.normalize("NFKC").str.strip_chars().str.head(LONGEST_TEXT)
    return source.frame(columns).select(tidy).to_series().to_list()


def blank_texts_note(source: Source, columns: list[str]) -> list[str]:
    is_blank = (source.column(name).cast(pl.String).str.strip_chars() == "" for name in columns)
    count = int(reduce(and_, (each.fill_null(True) for each in is_blank)).sum())
    if not count:
        return []
    return [f"The text is blank in {counted(count, 'item')}, which askless keeps."]


def _mean(counts: pl.Series) -> float:
    return float(counts.to_numpy().mean()) if len(counts) else 0.0
