"""Bytes as text, whatever the encoding and the line ends."""

import codecs
import itertools
import logging
import re
from collections.abc import Iterator

from pubsift.errors import InputError, UsageError
from pubsift.formats.streams import limits
from pubsift.formats.streams.containers import Source

log = logging.getLogger(__name__)

_BLOCK = 1 << 18
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_LINE_END = re.compile(r"\r\r\n|\r\n?")
_FENCE = re.compile(r"^```\w*[ ]*$", re.MULTILINE)
_UNDECODED = re.compile("[\udc80-\udcff]")
# Windows-1252, with Latin-1's controls in its five gaps, so that every byte has a meaning.
_WESTERN = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}
_OTHER_SCRIPTS = "cp1251 cp1253 cp1255 cp1256 cp874 cp932 cp949 gb18030 cp950 euc_jp koi8_r".split()
# Bytes from 0x30 up can end a two-byte letter in East Asian encodings; these can't.
_SAFE_CUT = re.compile(rb"[\x00-\x2f][\x30-\xff]{0,2000}\Z")


class Text:
    """A file's text, to be read once, with every line end as "\\n". `head` is its beginning."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.name = source.name
        self.start = source.stream.peek(8)[:8]  # the first bytes, for naming a binary file
        self._since_record = 0
        blocks = _tidy(_decode(source, encoding))
        self.head = next(blocks, "")
        self._blocks = itertools.chain([self.head], blocks)

    def fault(self, line: int | None, problem: str) -> InputError:
        return InputError(f"{self.name}:{line}: {problem}" if line else f"{self.name}: {problem}")

    def record_ended(self) -> None:
        self._since_record = 0

    def blocks(self) -> Iterator[str]:
        for block in self._blocks:
            if self._since_record > limits.RECORD_CHARACTERS:
                raise self.fault(
                    None,
                    f"a record is past the size limit of {limits.RECORD_CHARACTERS:,} characters. "
                    "Look for a quote or a bracket that is not closed.",
                )
            self._since_record += len(block)
            yield block

    def lines(self) -> Iterator[str]:
        """Give the lines, without their ends."""
        pending: list[str] = []
        for block in self.blocks():
            *whole, rest = block.split("\n")
            if whole:
                whole[0] = "".join([*pending, whole[0]])
                pending.clear()
                yield from whole
            pending.append(rest)
        if last := "".join(pending):
            yield last


def _tidy(blocks: Iterator[str]) -> Iterator[str]:
    held, fenced = "", None
    for block in blocks:
        block = held + block.replace("\ufeff", "")  # joined files have a mark in the middle too
        block = block.replace("\xa0", " ")  # as text copied from a web page has
        cut = max(len(block.rstrip("\r")), len(block) - 2)  # "\n" may follow in the next block
        block, held = block[:cut], block[cut:]
        if "\r" in block:
            block = _LINE_END.sub("\n", block)
        if fenced is None:
            fenced = block.lstrip().startswith("```")  # pasted from a chat or a README
        yield _FENCE.sub("", block) if fenced else block


def _decode(source: Source, encoding: str | None) -> Iterator[str]:
    first = source.stream.read(_BLOCK)
    blocks = itertools.chain([first], iter(lambda: source.stream.read(_BLOCK), b""))
    if first.startswith(codecs.BOM_UTF8):
        encoding = None
    if encoding := _wide_encoding(first) or encoding:
        try:
            "".encode(encoding).decode(encoding)
            yield from codecs.iterdecode(blocks, encoding)
        except LookupError:
            raise UsageError(f"{encoding!r} is no encoding. Try utf-8 or cp1252.") from None
        except UnicodeError as error:
            raise InputError(
                f"{source.name}: this is not whole {encoding} text ({error}). "
                "Export it again, as UTF-8 if you can."
            ) from None
        return

    declared = _DECLARED.match(first)
    legacy = None
    for block in _whole_characters(blocks):
        try:
            yield block.decode()
        except UnicodeDecodeError:
            if legacy is None:
                legacy = _legacy_encoding(source.name, block, declared and declared[1].decode())
            yield _decode_legacy(block, legacy)


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:400:2], start[1:400:2]
    if odd.count(0) > 0.6 * len(odd) and even.count(0) < 0.1 * len(even):
        return "utf-16-le"
    if even.count(0) > 0.6 * len(even) and odd.count(0) < 0.1 * len(odd):
        return "utf-16-be"
    return None


def _whole_characters(blocks: Iterator[bytes]) -> Iterator[bytes]:
    held = b""
    for block in blocks:
        data, cut = held + block, len(held) + len(block)
        if len(block) == _BLOCK:
            if safe := _SAFE_CUT.search(data, cut - 2001):
                cut = safe.start() + 1
            else:  # no space or punctuation for a long way: take it for UTF-8
                cut = next((i for i in range(cut - 1, cut - 5, -1) if data[i] >> 6 != 2), cut)
        yield data[:cut]
        held = data[cut:]
    yield held


def _decode_legacy(block: bytes, encoding: str) -> str:
    if encoding == "cp1252":  # byte by byte, since such files often have UTF-8 parts too
        return block.decode(errors="surrogateescape").translate(_WESTERN)
    return block.decode(encoding, "replace")


def _legacy_encoding(name: str, block: bytes, declared: str | None) -> str:
    """Choose the encoding of text that is not UTF-8. A guess is reported, with a sample."""
    try:
        if declared and not (known := codecs.lookup(declared).name).startswith(("utf", "ascii")):
            block.decode(known, "replace")
            return "cp1252" if known == "iso8859-1" else known
    except (LookupError, UnicodeError):
        pass
    if b"\0\0" in block:  # not text at all, which detection will say
        return "cp1252"
    odd_words = re.findall(rb"[A-Za-z\x80-\xff]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,40}", block)
    encoding = _guess(odd_words[:2000])
    sample = next(w for w in odd_words if _UNDECODED.search(w.decode(errors="surrogateescape")))
    log.warning(
        "%s is not UTF-8, so it was read as %s, as in %r. If that looks wrong, give --encoding.",
        name,
        encoding,
        _decode_legacy(sample, encoding),
    )
    return encoding


def _guess(odd_words: list[bytes]) -> str:
    sample = b" ".join(odd_words)
    as_utf8 = sample.decode(errors="surrogateescape")
    broken = len(_UNDECODED.findall(as_utf8))
    if sum(not character.isascii() for character in as_utf8) > 2 * broken:
        return "cp1252"  # mostly UTF-8, with stray bytes
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_runs > 0.5 * sum(byte > 127 for byte in sample):  # whole words of another script
        from charset_normalizer import from_bytes

        if best := from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best():
            return best.encoding

    def oddities(encoding: str) -> int:
        text = re.sub(r"(?<=\w)[’–—](?=\w)", " ", sample.decode(encoding, "replace"))
        inner = re.findall(r"(?<=[A-Za-z])[^\x00-\x7f](?=[a-z])|(?<=[a-z])[À-ÞŠŽŒŸ]", text)
        return text.count("\ufffd") + sum(not character.islower() for character in inner)

    return min(["cp1252", "mac_roman", "cp1250"], key=oddities)
