"""Tables as format 1 read them, right or wrong. A project's answers are tied to those rows."""

from askless.readers import ReadOptions
from askless.readers.rules import TableRules


def _find_encoding(head: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(head).best()
    return found.encoding if found and found.encoding != "ascii" else "utf-8"


class Format1Options(ReadOptions):
    rules = TableRules(
        find_encoding=_find_encoding,
        lines_may_be_texts=False,
        words_may_be_an_item=False,
        is_always_padded=True,
        one_column_may_have_a_total=True,
        splits_sheets_like_text=True,
        reads_partitions=False,
        reads_hugging_face=False,
    )

    @property
    def variant(self) -> str | None:
        """Format 1 had only this option, and its cached tables are named by it."""
        return self.table
