"""Bytes as text, whatever the encoding and the line ends."""

import codecs
import itertools
import logging
import re
from collections.abc import Iterator

import chardet

from pubsift.errors import InputError, UsageError
from pubsift.formats.streams import limits
from pubsift.formats.streams.containers import Source
from pubsift.wording import for_caller

log = logging.getLogger(__name__)

_BLOCK = 1 << 18
_SAMPLE = 10 * _BLOCK  # the bytes from which the encoding is detected
# The encodings in common use. With every one allowed, short files are misread.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 mac_roman cp1250 cp1251 cp1253 "
    "cp1254 cp1255 cp1256 cp874 cp932 cp949 gb18030 big5 euc_jp koi8_r"
).split()
_MISFIT = "\udcff"  # stands for bytes that the encoding lacks; no decoder gives it otherwise
codecs.register_error("pubsift.misfit", lambda error: (_MISFIT, getattr(error, "end")))  # noqa: B009

_LINE_END = re.compile(r"\r\r\n|\r\n?")
_FENCE = re.compile(r"^```\w*[ ]*$", re.MULTILINE)
_ACCENTED = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")


class Text:
    """A file's text, to be read once, with every line end as "\\n". `head` is its beginning."""

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.name = source.name
        self._since_record = 0
        sample = source.stream.read(_SAMPLE)
        found = chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)
        self.media_type, self.is_binary = found["mime_type"] or "", not found["encoding"]
        detected = codecs.lookup(found["encoding"] or "utf-8").name.replace("ascii", "utf-8")
        # One --encoding serves all of a command's files, so it yields to a byte order mark.
        has_mark = detected in ("utf-8-sig", "utf-16", "utf-32")
        self._encoding = detected if has_mark else _checked(encoding or detected)
        self._is_guess = not encoding and not detected.startswith("utf")

        first = (sample[start : start + _BLOCK] for start in range(0, len(sample), _BLOCK))
        data = itertools.chain(first, iter(lambda: source.stream.read(_BLOCK), b""))
        blocks = _tidy(codecs.iterdecode(data, self._encoding, "pubsift.misfit"))
        self.head = next(blocks, "")
        self._blocks = itertools.chain([self.head], blocks)

    @staticmethod
    def readable(part: str) -> str:
        """Give a part of `head` with Unicode's sign for each byte that did not fit."""
        return part.replace(_MISFIT, "\ufffd")

    def fault(self, line: int | None, problem: str) -> InputError:
        return InputError(f"{self.name}:{line}: {problem}" if line else f"{self.name}: {problem}")

    def record_ended(self) -> None:
        self._since_record = 0

    def blocks(self) -> Iterator[str]:
        """Give the text. Only now are there warnings: a file that is no text gets none."""
        show_guess, show_misfit = self._is_guess, True
        for block in self._blocks:
            if self._since_record > limits.RECORD_CHARACTERS:
                raise self.fault(
                    None,
                    f"a record is past the size limit of {limits.RECORD_CHARACTERS:,} characters. "
                    "Look for a quote or a bracket that is not closed.",
                )
            self._since_record += len(block)
            if show_guess and not block.isascii():
                show_guess = False
                self._warn(f"is not UTF-8, so it was read as {self._encoding}", block, "")
            if _MISFIT in block:
                if show_misfit:
                    self._warn(f"has bytes that are not {self._encoding}", block, _MISFIT)
                block, show_misfit = self.readable(block), False
            yield block

    def _warn(self, what: str, block: str, holding: str) -> None:
        words = (found[0] for found in _ACCENTED.finditer(block) if holding in found[0])
        sample = self.readable(next(words, ""))
        remedy = for_caller("If that looks wrong, give --encoding.")
        log.warning("%s %s, as in %r. %s", self.name, what, sample, remedy)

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
        if "\ufeff" in block:  # joined files have a mark in the middle too
            block = block.replace("\ufeff", "")
        block = held + block.replace("\xa0", " ")  # as text copied from a web page has
        cut = max(len(block.rstrip("\r")), len(block) - 2)  # "\n" may follow in the next block
        block, held = block[:cut], block[cut:]
        if "\r" in block:
            block = _LINE_END.sub("\n", block)
        if fenced is None:
            fenced = block.lstrip().startswith("```")  # pasted from a chat or a README
        yield _FENCE.sub("", block) if fenced else block


def _checked(encoding: str) -> str:
    try:
        b"a".decode(encoding, "pubsift.misfit")
    except (LookupError, UnicodeError):
        raise UsageError(f"{encoding!r} is no encoding. Try utf-8 or cp1252.") from None
    return encoding
