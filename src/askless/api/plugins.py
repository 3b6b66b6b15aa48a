"""The installed plug-ins, in words."""

from typing import Any

from askless.features.registry import ENCODER_PLUGINS
from askless.plugins import BrokenPlugin, Plugins
from askless.readers.tables.plugins import READER_PLUGINS
from askless.segmentation.others import SEGMENTER_PLUGINS
from askless.strategies import names
from askless.strategies.registry import STRATEGY_PLUGINS

KINDS: list[Plugins[Any]] = [READER_PLUGINS, ENCODER_PLUGINS, STRATEGY_PLUGINS, SEGMENTER_PLUGINS]


def listed() -> list[str]:
    """A line for each plug-in, which is imported to see that it works, and one for strategies."""
    lines = [_described(plugins, name) for plugins in KINDS for name in plugins.names]
    return [*(lines or ["No plug-in is installed."]), f"Strategies: {', '.join(names())}."]


def _described(plugins: Plugins[Any], name: str) -> str:
    try:
        plugins.load(name)
    except BrokenPlugin as error:
        return str(error)
    return f"The {plugins.noun} {name} comes from {plugins.package_of(name)}."
