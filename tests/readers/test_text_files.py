"""Encodings, separators, and tables that come back as they were written."""

import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askless import AsklessError, Project
from askless.readers import ReadOptions, open_source

WESTERN = ["très bon", "naïve", "µm²", "größe", "ação", "Jyväskylä", "«été»", "±5 °C", "5 €"]
OTHERS = {
    "gbk": ["有丝分裂", "间期"],
    "shift_jis": ["分裂期", "テスト"],
    "cp1251": ["да", "нет"],
    "cp1250": ["mały", "duży", "średni"],
    "euc_kr": ["세포", "분열"],
}


def table_of(words):
    return "id,word\n" + "".join(f"{at},{word}\n" for at, word in enumerate(words * 3))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", WESTERN)
def test_western_text_needs_no_option(word, encoding, write):
    assert open_source(write(table_of([word]).encode(encoding))).values("word")[0] == word


@pytest.mark.parametrize("encoding", OTHERS)
def test_other_encodings_are_refused_until_they_are_named(encoding, write):
    text = table_of(words := OTHERS[encoding])
    assert open_source(write(text)).values("word") == words * 3
    with pytest.raises(AsklessError, match="encoding="):
        open_source(file := write(text.encode(encoding)))
    assert open_source(file, ReadOptions(encoding=encoding)).values("word") == words * 3


def test_utf_8_with_one_bad_byte_is_not_garbled_in_silence(write):
    with pytest.raises(AsklessError, match="encoding="):
        open_source(write(table_of(["très", "été"]).encode() + b"9,\xe9\n"))


def test_the_encoding_is_remembered(write, tmp_path):
    file = write(table_of(OTHERS["gbk"]).encode("gbk"))
    Project(file, tmp_path / "p", encoding="gbk").close()
    for cached in (tmp_path / "p" / "cache" / "tables").rglob("*.json"):
        cached.unlink()
    assert Project.open(tmp_path / "p").cells([1])["word"][0] == "间期"


LINES = ["awful, awful acting", "the film was great", '"slow", but good', "a; b", "well, well"]


@pytest.mark.parametrize("order", [1, -1])
def test_each_line_of_a_text_file_is_an_item(order, write):
    source = open_source(write("\n".join(LINES[::order]) + "\n\n", "t.txt"))
    assert source.values("text") == LINES[::order]
    assert source.account.rows_left_out == {"empty": 1}


def test_a_txt_file_that_is_a_table_is_read_as_one(write):
    assert open_source(write("a,b\n1,2\n3,4\n", "t.txt")).columns == ["a", "b"]
    assert open_source(write("a\tb\nx\ty\nz\tw\n", "t.txt")).columns == ["a", "b"]


def test_one_column_with_no_heading_keeps_its_first_text(write):
    texts = ["The first message is this one", "Total"]
    assert open_source(write("\n".join(texts))).values("text") == texts


def test_a_separator_can_be_set(write):
    file = write("a b\n1 2,5\n")
    assert open_source(file, ReadOptions(separator="space")).frame().rows() == [("1", "2,5")]
    assert open_source(file, ReadOptions(separator="none")).values("text") == ["a b", "1 2,5"]


def test_a_workbooks_cells_are_never_split(tmp_path):
    (table := pl.DataFrame({"a;b": ["1;2", "3;4", "5;6"]})).write_excel(tmp_path / "t.xlsx")
    assert open_source(tmp_path / "t.xlsx").frame().equals(table)


WORDS = st.text("ab éñ,;|\t\"'\n#=-", min_size=1, max_size=8).map(
    lambda text: f"{' ' * (len(text) == 3)}w{text}w"
)
NUMBERS = st.integers(-999, 999).map(str) | st.integers(0, 99).map("{}.25".format)


@st.composite
def tables(draw):
    kinds = draw(st.lists(st.sampled_from([WORDS, NUMBERS]), min_size=1, max_size=4))
    rows = draw(st.lists(st.tuples(*kinds), min_size=3, max_size=12))
    return [f"c{at}" for at in range(len(kinds))], rows


@settings(max_examples=300)
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
    st.lists(st.integers(1, 3), max_size=3),
)
def test_a_table_comes_back_as_it_was_written_and_every_row_is_counted(
    tmp_path_factory, table, separator, quoting, newline, encoding, is_zipped, empty_rows
):
    (names, rows), text = table, io.StringIO()
    separator = separator if len(names) > 1 else ","
    written = list(rows)
    for at in empty_rows:
        written.insert(at, [""] * len(names))
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerows([names, *written])
    file = tmp_path_factory.getbasetemp() / ("any.csv.gz" if is_zipped else "any.csv")
    file.write_bytes((gzip.compress if is_zipped else bytes)(text.getvalue().encode(encoding)))
    source = open_source(file)
    assert (source.columns, source.frame().rows()) == (names, rows)
    assert len(source) + source.account.rows_left_out.total() == len(written)


@given(tables(), st.sampled_from(["xlsx", "parquet", "jsonl", "arrow"]))
def test_a_table_comes_back_from_the_formats_with_cells(tmp_path_factory, table, ending):
    frame = pl.DataFrame(table[1], table[0], orient="row")
    name = {"xlsx": "excel", "jsonl": "ndjson", "arrow": "ipc"}.get(ending, ending)
    getattr(frame, f"write_{name}")(file := tmp_path_factory.mktemp("any") / f"t.{ending}")
    assert open_source(file).frame().equals(frame)


@pytest.mark.parametrize(
    "row", ["{at}.5,{kind}", "{kind}\tmessage number {at}", "s{at},3.{at},1,7"], ids=str
)
def test_a_table_with_words_and_no_header_keeps_its_first_row(row, write):
    file = write("\n".join(row.format(at=at, kind="ab"[at % 2]) for at in range(9)))
    assert len(open_source(file)) == 9
    assert len(open_source(file, ReadOptions(header=True))) == 8


def test_years_can_head_columns(write):
    rows = "".join(f"s{at},3,1,7\n" for at in range(9))
    assert len(open_source(write("sample,2019,2020,2021\n" + rows))) == 9


def test_a_stray_quote_between_tabs_swallows_no_rows(write):
    with pytest.raises(AsklessError, match=r"Line 2 .* quote"):
        open_source(write('id\ttext\n0\t"Great, he said\n1\tok then\n2\tit is 5"\n3\tfine\n'))


def test_windows_1252_is_named_as_a_guess(write):
    said = open_source(write(table_of(["très"]).encode("cp1252"))).account.sentences()
    assert said == ["Text is read as Windows-1252, as it is not UTF-8 (--encoding)."]
