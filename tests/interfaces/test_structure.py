"""What keeps the code easy to change, beyond the import contracts."""

import inspect
import typing
from graphlib import TopologicalSorter

import grimp
import pytest

from askless import Model, Project


def test_no_modules_import_each_other_even_lazily_or_for_types():
    graph = grimp.build_graph("askless", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300  # It raises on a circle.


@pytest.mark.parametrize("owner", [Project, Model])
def test_every_public_member_is_documented_and_its_result_has_a_type(owner):
    for name, member in inspect.getmembers(owner):
        function = member.fget if isinstance(member, property) else member
        if not name.startswith("_"):
            assert "Internal" not in function.__doc__, name
            assert "dict[str, typing.Any]" not in str(typing.get_type_hints(function)["return"])
