"""The encoders, in the order of their features. A new one is a file, and a line here."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from askless.errors import PluginWarning, warn
from askless.features.base import Choices, Encoder
from askless.features.categories import Categories
from askless.features.dates import Dates
from askless.features.morphology import Morphology
from askless.features.ngrams import NGrams
from askless.features.numbers import Numbers
from askless.features.projection import Sparse
from askless.features.sentences import Sentences
from askless.plugins import BrokenPlugin, MissingPlugin, Plugins
from askless.sources import Source
from askless.sources.unused import Unused

BEFORE_PLUGINS: tuple[type[Encoder], ...] = (Numbers, Categories, Dates, Sparse)
AFTER_PLUGINS: tuple[type[Encoder], ...] = (Morphology, NGrams, Sentences)
ENCODERS = BEFORE_PLUGINS + AFTER_PLUGINS
ROWS_TO_TRY_ON = 50


def _is_an_encoder(kind: Any) -> bool:
    is_one = isinstance(kind, type) and issubclass(kind, Encoder) and hasattr(kind, "kind")
    return is_one and kind.__name__ not in (each.__name__ for each in ENCODERS)


ENCODER_PLUGINS = Plugins[type[Encoder]](
    "askless.encoders", "encoder", _is_an_encoder, "Encoder with a kind and a name of its own"
)


def kind_of(sample: Source, column: str) -> str | Unused:
    """The kind of the first encoder that the column suits, or else why it can't be used."""
    plugins = {kind: name for name, kind in _plugins().items()}
    for encoder in sorted([*plugins, *ENCODERS], key=lambda encoder: -encoder.precedence):
        if encoder in plugins:
            verdict: bool | Unused = _suits_plugin(plugins[encoder], sample, column)
        else:
            verdict = encoder.suits(sample, column)
        if verdict:
            return verdict if isinstance(verdict, Unused) else encoder.kind
    return Unused.ALL_DIFFERENT


def fit_encoders(sample: Source, kinds: dict[str, list[str]], choices: Choices) -> list[Encoder]:
    """For the columns of each kind."""

    def fit(encoders: Iterable[type[Encoder]]) -> list[Encoder]:
        suited = (each for each in encoders if each.kind in kinds)
        return [own for each in suited for own in each.fit(sample, kinds[each.kind], choices)]

    fitted = fit(BEFORE_PLUGINS)
    for name, plugin in _plugins().items():
        try:
            if plugin.kind in kinds:
                fitted += _fit_plugin(name, sample, kinds[plugin.kind], choices)
        except BrokenPlugin as error:
            if all(plugin.kind != each.kind for each in ENCODERS):
                raise  # Its columns would be left out, though the summary says that they are used.
            warn([str(error)], PluginWarning)
    return fitted + fit(AFTER_PLUGINS)


def plugins_named(class_names: Iterable[str]) -> list[type[Encoder]]:
    """The installed encoders whose classes have these names, which a saved transform gives."""
    found = []
    for class_name in class_names:
        matches = [kind for kind in _plugins().values() if kind.__name__ == class_name]
        if not matches:
            raise MissingPlugin(
                f"The features come from the encoder {class_name}, which is a plug-in; install its"
                " package."
            )
        found.append(matches[0])
    return found


@cache
def _plugins() -> dict[str, type[Encoder]]:
    return ENCODER_PLUGINS.working()


def _suits_plugin(name: str, sample: Source, column: str) -> bool:
    """A plug-in gets a column only if it can encode that. Otherwise the column goes to another."""
    try:
        with ENCODER_PLUGINS.blaming(name):
            if not ENCODER_PLUGINS.load(name).suits(sample, column):
                return False
        return bool(_fit_plugin(name, sample.take(slice(ROWS_TO_TRY_ON)), [column], Choices()))
    except BrokenPlugin as error:
        warn([str(error)], PluginWarning)
        return False


def _fit_plugin(name: str, sample: Source, columns: list[str], choices: Choices) -> list[Encoder]:
    """Fit it, and see that it gives a row for each item and can be saved."""
    with ENCODER_PLUGINS.blaming(name):
        fitted = list(ENCODER_PLUGINS.load(name).fit(sample, columns, choices))
        some = sample.take(slice(ROWS_TO_TRY_ON))
        for encoder in fitted:
            json.dumps(encoder.save()[0])
            shape = encoder(some).shape
            if len(shape) != 2 or shape[0] != len(some):
                raise ValueError(f"it gave the shape {shape} for {len(some)} items")
    return fitted
