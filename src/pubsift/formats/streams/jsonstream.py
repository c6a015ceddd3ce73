"""Streams the objects of JSON Lines, of a JSON array, or of a collection that holds one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pubsift.errors import InputError
from pubsift.formats.streams import limits
from pubsift.formats.streams.decoding import Text

# Keys under which a collection holds its records.
_LISTS = frozenset({"documents", "PubTator3", "records", "items", "papers", "articles", "data"})
_GAP = re.compile(r"(?:\s+|//[^\n]*\n)*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_LOOKAHEAD = 1 << 16


def objects(text: Text) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give each record's object with the line that it starts on."""
    stream = _Stream(text)
    while mark := stream.peek():
        if mark == ",":
            stream.step()
        elif mark == "[":
            yield from stream.elements()
        else:
            yield from stream.record_or_collection()


class _Stream:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.blocks = text.blocks()
        self.buffer, self.place = "", 0
        self._line, self._counted = 1, 0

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

    def elements(self, level: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
        self.step()
        while (mark := self.peek()) != "]":
            if mark == ",":
                self.step()
            else:
                yield from self.record_or_collection(level)
        self.step()

    def record_or_collection(self, level: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
        """Read an object key by key, so that a collection's records never are in memory at once."""
        if (mark := self.peek()) != "{":
            raise self._broken("a record must be an object, in { }" if mark else "it ends early")
        line, is_collection = self.line(), False
        values: dict[str, Any] = {}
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
            if not level and key in _LISTS and self._holds_records(key, values):
                is_collection = True
                yield from self.elements(level + 1)
            else:
                values[key] = self.value()
            if (mark := self.peek()) not in (",", "}"):
                raise self._broken("expecting ',' or '}'" if mark else "it ends early")
        self.step()
        if not is_collection:
            yield line, values

    def _holds_records(self, key: str, before: dict[str, Any]) -> bool:
        if self.peek() != "[":
            return False
        opening = self.buffer[self.place + 1 : self.place + 500].lstrip()[:1]
        is_paper = not before.keys().isdisjoint(("title", "abstract", "pmid"))
        return not is_paper and (opening == "{" or key in ("documents", "PubTator3"))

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
