"""Gives the examples in the docstrings of `Project` and `Model` what docs/python.md promises."""

import doctest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def set_up_example(
    request: pytest.FixtureRequest,
    doctest_namespace: dict[str, Any],
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> Iterator[None]:
    """A method's example follows that of its class, and `Model`'s follows `Project`'s."""
    from askless.api import Model, Project, Segmenter
    from askless.examples.plates import Treated, _write_plate

    test: doctest.DocTest = request.node.dtest
    module = test.globs["__name__"]
    owners: list[type] = [Project] if module.startswith("askless.api.") else []
    if module == Model.__module__:
        owners.append(Model)
    if module == Segmenter.__module__:
        owners = [Segmenter]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASKLESS_NETWORK", "none")
    set_up = [
        example
        for owner in owners
        for example in doctest.DocTestParser().get_examples(owner.__doc__ or "")
    ]
    if any('"plate"' in example.source for example in [*set_up, *test.examples]):
        # One well of the example plate is enough, and is much quicker to segment.
        well = Treated("B02", None, None, "negative", 0.0)
        _write_plate(Path("plate"), [well], np.random.default_rng(0))
    for example in set_up:
        exec(example.source, doctest_namespace)
    yield
    if project := doctest_namespace.get("project"):
        project.close()
    doctest_namespace.clear()
