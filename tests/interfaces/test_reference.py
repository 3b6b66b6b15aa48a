"""docs/python.md is current and complete. Its examples run as doctests; see src/conftest.py."""

from scripts import reference


def test_the_page_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run scripts/reference.py."


def test_every_public_method_has_its_arguments_result_and_example():
    for member in reference.public_members():
        doc, name = member.doc, member.name
        assert doc.prose, name
        assert all(member.arguments.values()), name
        assert doc.fields.keys() - {"returns"} <= member.arguments.keys(), name
        assert ("returns" in doc.fields) == member.has_result, name
        assert member.title.rpartition(".")[2] in doc.example, name
        assert "doctest:" not in doc.example, name
