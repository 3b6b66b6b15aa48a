"""The fitted way from any data like the project's to its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, Self, TypedDict

import numpy as np
import polars as pl

from askless.arrays import Array, Arrays, Floats, Mask, under
from askless.errors import AsklessError, listing
from askless.families import Family
from askless.features.base import Encoder, FeatureName, Saveable, load_steps, save_steps
from askless.features.images import ImageEncoder
from askless.features.network.joined import Joined, SavedNetwork
from askless.features.normalising import Normaliser
from askless.features.numbers import Numbers
from askless.features.registry import ENCODERS, plugins_named
from askless.features.sentences import Sentences
from askless.features.text import TextEncoder
from askless.features.to_controls import ToControls
from askless.sources import Source, TableSource

ROWS_CHECKED = 2000


class SavedTransform(TypedDict):
    """The part of a transform that is stored as JSON."""

    steps: list[Any]
    """The class name and plain fields of each encoder, and then of any normaliser."""
    all_columns: list[str]
    network: NotRequired[SavedNetwork]


@dataclass
class Transform:
    encoders: list[Encoder]
    """Numbers come first, so that their columns are the first features."""
    fill: Floats
    """What stands in for each feature where it is missing: its median."""
    all_columns: list[str]
    """The columns of the data that it was fitted on, for matching data that names none."""
    normaliser: Normaliser | None = None
    network: Joined | None = None
    """Its features come after all the others."""

    @property
    def is_slow(self) -> bool:
        return any(encoder.is_slow for encoder in self.encoders)

    @property
    def reads_one_text(self) -> bool:
        """Whether an item is one text, and nothing more."""
        columns = {name for encoder in self.encoders for name in encoder.columns}
        return len(columns) == 1 and all(isinstance(e, TextEncoder) for e in self.encoders)

    @property
    def one_unit(self) -> bool | None:
        """Whether the features share a unit; None for plain numbers, which may or may not."""
        if [type(encoder) for encoder in self.encoders] == [Numbers]:
            return None
        return all(encoder.has_one_unit for encoder in self.encoders)

    def families(self, source: Source) -> list[Family]:
        """The families of features in order, or none if there is no need to weigh them. The plain
        columns are one family. `source` is any data that it can encode."""
        if not self.is_slow:
            return []
        found: list[Family] = []
        plain = 0
        for encoder in self.encoders:
            width = encoder(source.take([0])).shape[1]
            if own := encoder.families(width):
                found += own
            else:
                plain += width
        if plain:
            found.insert(0, Family(plain))
        found += self.network.families if self.network else []
        return found if len(found) > 1 and not self.one_unit else []

    def feature_names(self, source: Source) -> list[FeatureName]:
        """A name for each feature. `source` is any data that it can encode."""
        one = source.take([0])
        names = [n for e in self.encoders for n in e.feature_names(e(one).shape[1], source)]
        seen = sum(family.width for family in self.network.families) if self.network else 0
        return names + [FeatureName("what the network sees", slack=0.1)] * seen

    def sentences(self) -> tuple[slice, Callable[[list[str]], list[Floats]]] | None:
        """If a sentence model reads the items: where its texts' features lie, and their maker."""
        own = [each for each in self.encoders if isinstance(each, TextEncoder)]
        end = len(self.fill)
        if not own or not isinstance(own[-1], Sentences) or self.normaliser:
            return None

        def embed(texts: list[str]) -> list[Floats]:
            source = TableSource(pl.DataFrame({"text": texts}))
            return [replace(each, columns=["text"])(source) for each in own]

        if len(own) == len(self.encoders):
            return slice(0, end), embed
        # Beside other columns, texts come last, and are compressed.
        widths = [each.axes.shape[1] for each in own if each.axes is not None]
        return (slice(end - sum(widths), end), embed) if widths else None

    def notes(self) -> list[str]:
        """What the user should know of the data that it was last adapted to."""
        return self.normaliser.notes() if self.normaliser else []

    def undecoded(self, gaps: Array) -> int:
        """How many images could not be decoded, given how many `gaps` each feature had."""
        return int(gaps[-1]) if isinstance(self.encoders[-1], ImageEncoder) else 0

    def blank(self, features: Floats) -> Mask:
        """The items with no text, where text is all that there is to go by."""
        only_text = all(isinstance(encoder, TextEncoder) for encoder in self.encoders)
        if not only_text:
            return np.zeros(len(features), bool)
        return np.count_nonzero(features, axis=1) == 0

    def __call__(self, source: Source) -> Arrays:
        """For rows in memory: their features as `rows`, and how many `gaps` each feature had."""
        features, gaps = self._encode(source)
        if self.normaliser:
            features = self.normaliser(source, features)
        if self.network:
            features = self.network(source, features)
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bits.
        return {"rows": np.add(features, 0, out=features), "gaps": gaps}

    def filled(self, source: Source) -> Floats:
        """The features before any normalising."""
        return self._encode(source)[0]

    def adapted_to(self, source: Source) -> Self:
        """This transform for `source`, whose columns are matched by name, or else by position."""
        adapted = self._by_position(source)
        wanted = [n for e in adapted.encoders if not isinstance(e, ImageEncoder) for n in e.columns]
        wanted += self.normaliser.needed_columns if self.normaliser else []
        present = set(source.columns) if wanted else set()
        if missing := [name for name in dict.fromkeys(wanted) if name not in present]:
            raise AsklessError(f"{source.name} lacks the columns {listing(missing)}; add them.")
        first = adapted.encoders[0]
        if isinstance(first, Numbers) and source.named:
            first.check(source.take(slice(ROWS_CHECKED)))
        if self.normaliser:
            normaliser = self.normaliser.adapted_to(source, adapted.filled)
            adapted = replace(adapted, normaliser=normaliser)
        return replace(adapted, network=self.network.adapted_to(source) if self.network else None)

    def to_parts(self) -> tuple[SavedTransform, Arrays]:
        steps, arrays = save_steps([*self.encoders, self.normaliser])
        saved: SavedTransform = {"steps": steps, "all_columns": self.all_columns}
        if self.network:
            saved["network"], own = self.network.to_parts()
            arrays |= {f"network.{name}": array for name, array in own.items()}
        return saved, arrays | {"fill": self.fill}

    @classmethod
    def from_parts(
        cls, saved: SavedTransform, arrays: Arrays, older_encoders: Sequence[type[Encoder]] = ()
    ) -> Self:
        kinds: list[type[Saveable]] = [*ENCODERS, *older_encoders, Normaliser, ToControls]
        own = {kind.__name__ for kind in kinds}
        kinds += plugins_named(name for name, _ in saved["steps"] if name not in own)
        steps = load_steps(saved["steps"], arrays, kinds)
        normaliser = steps.pop() if isinstance(steps[-1], Normaliser) else None
        network = None
        if saved.get("network"):
            network = Joined.from_parts(saved["network"], under("network.", arrays))
        return cls(steps, arrays["fill"], saved["all_columns"], normaliser, network)

    def _encode(self, source: Source) -> tuple[Floats, Array]:
        blocks = [encoder(source) for encoder in self.encoders]
        features = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
        missing = np.isnan(features)
        if not missing.any():
            return np.ascontiguousarray(features), np.zeros(len(self.fill), int)
        return np.ascontiguousarray(np.where(missing, self.fill, features)), missing.sum(axis=0)

    def _by_position(self, source: Source) -> Self:
        first, *others = self.encoders
        if others or not isinstance(first, Numbers):
            if (
                source.named
                and source.columns == ["text"]
                and len({tuple(e.columns) for e in self.encoders}) == 1
            ):
                return replace(self, encoders=[replace(e, columns=["text"]) for e in self.encoders])
            return self
        offered = [name for name in source.columns if name not in source.reserved]
        was_named = self.all_columns[0] != "x0"
        if source.named and (was_named or set(first.columns) <= set(offered)):
            return self
        if len(offered) == len(self.all_columns) != len(first.columns):
            used = set(first.columns)
            offered = [
                new for new, old in zip(offered, self.all_columns, strict=True) if old in used
            ]
        if len(offered) != len(first.columns):
            raise AsklessError(
                f"{source.name} has {len(offered)} columns; give it the project's"
                f" {len(first.columns)}, with a row for each item."
            )
        return replace(self, encoders=[replace(first, columns=offered)])
