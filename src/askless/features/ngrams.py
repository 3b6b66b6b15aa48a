"""Free text as word and character n-grams, which needs no download."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypedDict

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.errors import listing
from askless.features.base import Choices, FeatureName
from askless.features.projection import names_of_directions, singular_directions
from askless.features.text import TextEncoder, sentence_model, texts_of
from askless.sources import Source

WEIGHT_BESIDE_SENTENCES = 0.6


class Analyser(TypedDict, total=False):
    """Settings of scikit-learn's CountVectorizer."""

    analyzer: str
    ngram_range: tuple[int, int]
    token_pattern: str
    max_features: int


ANALYSERS: list[Analyser] = [
    {"ngram_range": (1, 2), "token_pattern": r"\w+|[^\w\s]", "max_features": 15_000},
    {"analyzer": "char_wb", "ngram_range": (2, 5), "max_features": 25_000},
]


@dataclass
class NGrams(TextEncoder):
    vocabularies: list[list[str]]
    rarity: Floats
    """Each term's inverse document frequency."""
    directions: Floats
    weight: float = 1.0
    """The length of a row, beside a sentence embedding's 1."""

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        from sklearn.feature_extraction.text import CountVectorizer

        texts = _shapes(texts_of(sample, columns))
        least = 2 if len(texts) > 200 else 1
        # Two fillers keep the vocabulary from ever being empty.
        counters = [CountVectorizer(min_df=least, **settings) for settings in ANALYSERS]
        counts = [counter.fit_transform([*texts, "a", "a"])[:-2] for counter in counters]
        holding = np.concatenate([np.bincount(c.indices, minlength=c.shape[1]) for c in counts])
        vocabularies = [counter.get_feature_names_out().tolist() for counter in counters]
        rarity = (1 + np.log((1 + len(texts)) / (1 + holding))).astype("f4")
        weight = WEIGHT_BESIDE_SENTENCES if sentence_model(choices) else 1.0
        directions = singular_directions(_weigh(counts, rarity))
        return [cls(columns, vocabularies, rarity, directions, weight)]

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        return names_of_directions(listing(self.columns), width)

    def encode(self, source: Source) -> Floats:
        from sklearn.preprocessing import normalize

        texts = _shapes(texts_of(source, self.columns))
        weighed = _weigh([counter.transform(texts) for counter in self._counters], self.rarity)
        return normalize(weighed @ self._wide_directions) * np.float32(self.weight)

    @cached_property
    def _wide_directions(self) -> Floats:
        return np.ascontiguousarray(self.directions, "f4")

    @cached_property
    def _counters(self) -> list[Any]:
        from sklearn.feature_extraction.text import CountVectorizer

        pairs = zip(self.vocabularies, ANALYSERS, strict=True)
        return [CountVectorizer(vocabulary=terms, **settings) for terms, settings in pairs]


def _shapes(texts: list[str]) -> list[str]:
    """Numbers rarely recur, but their shapes do: a price, a year, a telephone number."""
    return pl.Series(texts, dtype=pl.String).str.replace_all(r"\d", "0").to_list()


def _weigh(counts: list[Any], rarity: Floats) -> Any:
    from scipy.sparse import hstack
    from sklearn.preprocessing import normalize

    blocks, start = [], 0
    for count in counts:
        block = count.astype("f4")
        block.data = (1 + np.log(block.data)) * rarity[start + block.indices]
        blocks.append(normalize(block))
        start += block.shape[1]
    return hstack(blocks, "csr")
