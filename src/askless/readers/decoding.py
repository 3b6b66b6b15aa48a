"""Which encoding a file's text is in."""

import re

from askless.errors import AsklessError
from askless.sources.account import Account

_ACCENTED = r"[^\x00-\x7f\xa0«»\u2018\u2019“”\u2013—…]"
# What other alphabets, or UTF-8, look like when they are read as Windows-1252.
GARBLED = re.compile(
    rf"{_ACCENTED}{{3,}}|[a-z][ŠŸŽŒ§¥]|[ÂÃÄÅÐÑâ][\x80-¿€\u201aƒ„†‡\u02c6‰\u2039Œ™œŸ]|[ƒ†‡\u02c6]\S"
    r"|[a-z][¢-©¬¯³¶\xb8¹¼-¿][a-z]|[¢-©¬¯¶-¹¼-¾]{2}|[¢-©¬¯¶-¹¼-¾][À-ÿ]|[À-ÿ][¢-©¬¯¶-¹¼-¾]"
)
SHARE_THAT_IS_GARBLED = 0.15
CHARACTERS_CHECKED = 1 << 22


def encoding_of(head: bytes, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252. `head` is the start of the file `name`, or all of it."""
    from ftfy import guess_bytes

    # ftfy looks at every byte in Python, which takes 50 times as long as this.
    text, encoding = ("", "utf-8") if head.isascii() else guess_bytes(head)
    if "\0" in text or (not text and b"\0" in head):
        raise AsklessError(f"{name} is not text; save it in UTF-8, or give its --encoding.")
    if encoding.startswith("utf"):
        return encoding.removesuffix("-variants")
    text = text[:CHARACTERS_CHECKED]
    unassigned = re.findall(r"\w*[\x80-\x9f]\w*", text[: 1 << 16])
    odd = GARBLED.findall(text)
    accented = len(text) - len(text.encode("ascii", "ignore"))
    if unassigned or sum(map(len, odd)) > SHARE_THAT_IS_GARBLED * accented:
        raise AsklessError(
            f"{name} is not UTF-8, and as Windows-1252 it has {(odd or unassigned)[0][:20]!r};"
            " save it in UTF-8, or give its --encoding, such as gbk, shift_jis or cp1251."
        )
    return encoding


def say_encoding(encoding: str, account: Account) -> None:
    if "1252" in encoding or encoding == "macroman":
        name = "Windows-1252" if "1252" in encoding else "Mac Roman"
        account.assume(f"text is read as {name}", "as it is not UTF-8", "--encoding")
