"""Streams the objects of JSON Lines, of a JSON array, or of a collection that holds one.

`json` parses every value. It can't stream, so the brackets round the records are walked here.
"""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.streams import limits
from pubsift.formats.streams.decoding import Text

Object = dict[str, Any]

# Keys under which a collection holds its records. Only BioC's may be empty.
_BIOC_LISTS = ("documents", "PubTator3")
_LISTS = (*_BIOC_LISTS, "records", "items", "papers", "articles", "data", "studies")
_GAP = re.compile(r"(?:\s+|//[^\n]*\n)*")
_ONE_A_LINE = re.compile(r"\s*\{[^\n]*\} *\n")
_LOOKAHEAD = 1 << 16


def _number(digits: str) -> float | str:
    """Keep a number that is too large for a float as text: JSON has no infinity."""
    return number if math.isfinite(number := float(digits)) else digits


_DECODER = json.JSONDecoder(strict=False, parse_float=_number, parse_constant=lambda _: None)


def objects(text: Text, is_paper: Callable[[Object], bool]) -> Iterator[tuple[int, Object]]:
    """Give each record's object with the line that it starts on."""
    if not _ONE_A_LINE.match(text.head):
        yield from _Stream(text, text.blocks(), 1, is_paper).objects()
        return
    lines = text.lines()
    for number, line in enumerate(lines, start=1):
        if (values := _whole_line(line)) is not None:
            for record in _records_in(values, is_paper):
                yield number, record
        elif line.strip():  # not JSON Lines after all, or broken, which the stream will explain
            rest = (f"{line}\n" for line in itertools.chain([line], lines))
            yield from _Stream(text, rest, number, is_paper).objects()


def _whole_line(line: str) -> Object | None:
    try:
        values = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    may_be_deep = line.count("[") + line.count("{") > limits.NESTING
    is_too_deep = may_be_deep and _depth(values) > limits.NESTING
    return values if isinstance(values, dict) and not is_too_deep else None


def _records_in(values: Object, is_paper: Callable[[Object], bool]) -> list[Object]:
    """Give a collection's records, or else the object itself."""
    for key in filter(values.__contains__, _LISTS):
        listed, own = values[key], dict(values)
        if key != "data" and "title" in own and [*own].index("title") > [*own].index(key):
            del own["title"]  # that of the collection
        is_filled = isinstance(listed, list) and (listed or key in _BIOC_LISTS)
        if is_filled and all(isinstance(item, dict) for item in listed) and not is_paper(own):
            return list(listed)
    return [values]


class _Stream:
    def __init__(
        self, text: Text, blocks: Iterator[str], line: int, is_paper: Callable[[Object], bool]
    ) -> None:
        self.text, self.blocks, self.is_paper = text, blocks, is_paper
        self.buffer, self.place = "", 0
        self._line, self._counted = line, 0

    def objects(self) -> Iterator[tuple[int, Object]]:
        while mark := self.peek():
            if mark == ",":
                self.step()
            elif mark == "[":
                yield from self.elements()
            else:
                yield from self.record_or_collection()

    def line(self, place: int | None = None) -> int:
        self._line += self.buffer.count("\n", self._counted, self.place)
        self._counted = self.place
        return self._line + self.buffer.count("\n", self.place, place or self.place)

    def step(self) -> None:
        self.place += 1

    def peek(self) -> str:
        """Pass over white space and comments, and give the next character; "" at the end."""
        while True:
            if gap := _GAP.match(self.buffer, self.place):
                self.place = gap.end()
            if len(self.buffer) - self.place >= _LOOKAHEAD or not self._fill():
                return self.buffer[self.place : self.place + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self.place = _DECODER.raw_decode(self.buffer, self.place)
            except json.JSONDecodeError as error:
                unfinished = error.pos > len(self.buffer) - 16 or "Unterminated" in error.msg
                if unfinished and self._fill():
                    continue
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                raise self._broken(cause, min(error.pos, len(self.buffer.rstrip()))) from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise self._broken("a number is too long") from None
            if _depth(value) > limits.NESTING:
                raise self._too_deep()
            return value

    def elements(self, level: int = 0) -> Iterator[tuple[int, Object]]:
        self.step()
        while (mark := self.peek()) != "]":
            if mark == ",":
                self.step()
            else:
                yield from self.record_or_collection(level)
        self.step()

    def record_or_collection(self, level: int = 0) -> Iterator[tuple[int, Object]]:
        if (mark := self.peek()) != "{":
            raise self._broken("a record must be an object, in { }" if mark else "it ends early")
        line = self.line()
        if level or self._starts_paper():
            yield line, self.value()
        else:
            yield from self._key_by_key(line)

    def _starts_paper(self) -> bool:
        """Is the next object whole in the buffer, and no collection?"""
        try:
            values, _ = _DECODER.raw_decode(self.buffer, self.place)
        except (ValueError, RecursionError):
            return False
        return any(record is values for record in _records_in(values, self.is_paper))

    def _key_by_key(self, line: int) -> Iterator[tuple[int, Object]]:
        """Read an object so that a collection's records are never in memory at once."""
        values: Object = {}
        is_collection = False
        self.step()
        while (mark := self.peek()) != "}":
            if mark == ",":
                self.step()
                continue
            if mark != '"':
                raise self._broken("expecting a name in double quotes" if mark else "it ends early")
            key = self.value()
            if self.peek() != ":":
                raise self._broken("expecting ':'")
            self.step()
            if key in _LISTS and self._holds_records(key, values):
                is_collection = True
                yield from self.elements(level=1)
            else:
                values[key] = self.value()
            if (mark := self.peek()) not in (",", "}"):
                raise self._broken("expecting ',' or '}'" if mark else "it ends early")
        self.step()
        if not is_collection:
            yield line, values

    def _holds_records(self, key: str, before: Object) -> bool:
        if self.peek() != "[":
            return False
        opening = self.buffer[self.place + 1 : self.place + 500].lstrip()[:1]
        return not self.is_paper(before) and (opening == "{" or key in _BIOC_LISTS)

    def _fill(self) -> bool:
        """Read at least as much again as is waiting, so that a long value costs linear time."""
        parts = [self.buffer[self.place :]]
        wanted = len(parts[0])
        for block in self.blocks:
            parts.append(block)
            if (wanted := wanted - len(block)) < 0:
                break
        if len(parts) == 1:
            return False
        self.line()
        self.buffer, self.place, self._counted = "".join(parts), 0, 0
        return True

    def _broken(self, cause: str, place: int | None = None) -> InputError:
        problem = f"broken JSON: {cause}. Mend that line, or export the file again."
        return self.text.fault(self.line(place), problem)

    def _too_deep(self) -> InputError:
        problem = f"JSON is nested past the limit of {limits.NESTING} levels. Flatten that record."
        return self.text.fault(self.line(), problem)


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    return depth
