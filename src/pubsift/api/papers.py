"""Papers in, from files or from memory, and papers out."""

import itertools
import logging
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast, overload

from pubsift import wording
from pubsift.errors import InputError, UsageError
from pubsift.formats.cleaning.columns import LabelUse, ReadOptions
from pubsift.formats.cleaning.fields import RecordMaker, is_spelling
from pubsift.formats.documents.papers import survey
from pubsift.formats.project_file import is_project
from pubsift.formats.reading import read_path
from pubsift.formats.streams.containers import Source
from pubsift.formats.streams.decoding import Text
from pubsift.formats.writing import write_path
from pubsift.progress import SILENT, Progress
from pubsift.record import Record
from pubsift.wording import count, some

if TYPE_CHECKING:
    from pubsift.api.joining import Joining

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]
_One = PathLike | Record | Mapping[str, Any] | int
_IN_MEMORY = "the given papers"


class Columns(TypedDict, total=False):
    """The column options, which settle what a reader can't detect."""

    title_column: str | None
    abstract_column: str | None
    label_column: str | None
    encoding: str | None


@dataclass(frozen=True)
class Input:
    """Files, records or mappings, with what the user said about how to read them."""

    items: list[_One]
    options: ReadOptions = field(default_factory=ReadOptions)
    index: Any = field(default=None, compare=False)  # of a pandas DataFrame or Series

    @classmethod
    def of(cls, papers: "Papers | None") -> "Input":
        if isinstance(papers, Input):
            return papers
        if isinstance(papers, str | os.PathLike | Record | Mapping | Integral):
            return cls([papers])
        frame: Any = papers
        if _is_frame(frame):
            return cls(frame.to_dict("records"), index=frame.index)
        index = frame.index if hasattr(frame, "iloc") else None
        parts = (
            cls.of(one).items if _is_frame(one) else [one]
            for one in ([] if frame is None else frame)
        )
        return cls(list(itertools.chain.from_iterable(parts)), index=index)

    def reading(self, **options: str | bool | None) -> "Input":
        """Change how the papers are read, by the options that are not None."""
        given: dict[str, Any] = {name: value for name, value in options.items() if value}
        return replace(self, options=replace(self.options, **given))

    def with_columns(self, columns: Columns) -> "Input":
        if unknown := sorted(columns.keys() - Columns.__optional_keys__):
            raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
        return self.reading(**cast(dict[str, str], columns))

    @property
    def paths(self) -> list[Path]:
        return [as_path(item) for item in self.items if isinstance(item, str | os.PathLike)]

    @property
    def name(self) -> str:
        return some([str(path) for path in self.paths]) or _IN_MEMORY

    def apart(self) -> list["Input"]:
        """Give the papers in memory, and then each path; but full texts stay with their rows."""
        if survey(self.paths)[0]:
            return [self]
        in_memory: list[_One] = [i for i in self.items if not isinstance(i, str | os.PathLike)]
        return [Input(in_memory, self.options), *(Input([p], self.options) for p in self.paths)]

    def texts_to_join(self) -> set[str]:
        """Give the names of the full texts' files, if there are other papers beside them."""
        texts, has_others = survey(self.paths)
        return texts if has_others or len(self.paths) < len(self.items) else set()

    def records(
        self,
        labels: LabelUse,
        progress: Progress = SILENT,
        fetch: bool = True,
        files: list[str] | None = None,
        beside: "Joining | None" = None,
    ) -> Iterator[Record]:
        """Stream the records, with the text of bare identifiers. `files` gets each one's file.

        Full texts among the files, or `beside` them, join the rows that are the same papers.
        """
        texts = survey(self.paths)[0] if beside else self.texts_to_join()
        if beside or texts:
            named = self._joined(labels, progress, fetch, texts, beside)
            records = self._with_text(named, progress, False, files)
        else:
            records = self._with_text(self._records(labels), progress, fetch, files)
        if self.options.full_text:
            from pubsift.api.open_access import with_bodies

            records = with_bodies(records, self.name, progress)
        yield from records

    def _joined(
        self,
        labels: LabelUse,
        progress: Progress,
        fetch: bool,
        texts: set[str],
        beside: "Joining | None",
    ) -> list[tuple[str, Record]]:
        from pubsift.api.joining import Joining, with_a_text

        named = list(self.reading(beside_full_texts=True)._records(labels))
        texts = texts & {name for name, one in named if one.body or "file" in one.extra}
        own = Joining([pair for pair in named if pair[0] in texts])
        files = [name for name, _ in named if name not in texts]
        rows = [record for name, record in named if name not in texts]
        for joining in filter(None, [own, beside]):
            rows = joining.join(rows)
        # A PDF may tell only its title, which a bare PMID gets by being fetched.
        rows = list(self._with_text(zip(files, rows, strict=True), progress, fetch))
        for joining in filter(None, [own, beside]):
            rows = joining.join(rows)
        joined = [*with_a_text(list(zip(files, rows, strict=True))), *own.left()]
        column = self.options.topics_column
        return not_judged(joined, texts, column) if column else joined

    def _with_text(
        self,
        named: Iterable[tuple[str, Record]],
        progress: Progress,
        fetch: bool,
        files: list[str] | None = None,
    ) -> Iterator[Record]:
        files_with_text, is_list = set(), False

        def noted(name: str, record: Record) -> Record:
            nonlocal is_list
            if files is not None:
                files.append(name)
            if record.has_text:
                files_with_text.add(name)
            is_list = name not in files_with_text
            return record

        records = itertools.starmap(noted, named)
        for record in records:
            # A stray row with only a DOI, in a full export, is no reason to go online.
            if fetch and (record.is_bare_pmid or (record.is_bare_doi and is_list)):
                from pubsift.api.fetching import with_text  # its imports take time

                rest = itertools.chain([record], records)
                yield from with_text(rest, self.name, progress, amid_text=not is_list)
            else:
                yield record

    def _records(self, labels: LabelUse) -> Iterator[tuple[str, Record]]:
        options = replace(self.options, labels=labels)
        maker = RecordMaker(_IN_MEMORY, options)
        for place, item in enumerate(self.items, start=1):
            if isinstance(item, Record):
                yield "", item
            elif isinstance(item, Mapping):
                yield "", maker.from_named({str(key): value for key, value in item.items()}, place)
            elif _is_pmid(item):
                yield "", maker.from_named({"pmid": str(item)}, place)
            elif isinstance(item, str) and item.isdecimal() and not Path(item).exists():
                raise InputError(
                    f"{item}: there is no such file. If it is a PMID, give it "
                    + ("in a file or a pipe." if wording.on_command_line else "as a number.")
                )
            elif isinstance(item, str | os.PathLike) and is_project(as_path(item)):
                yield from ((os.fspath(item), record) for record in _in_project(as_path(item)))
            elif isinstance(item, str | os.PathLike):
                yield from read_path(as_path(item), options)
            else:
                raise UsageError(f"{item!r:.60} is no paper. Give paths, PMIDs, Records or dicts.")
        maker.finish()


Papers = _One | Iterable[_One] | Input


class Judgements:
    """Papers that carry their labels, and papers whose label is the list that they are in."""

    def __init__(
        self,
        labelled: Papers | None,
        relevant: Papers | None,
        irrelevant: Papers | None,
        may_be_empty: bool = False,
    ) -> None:
        self._inputs = {None: Input.of(labelled), 1: Input.of(relevant), 0: Input.of(irrelevant)}
        whole = Input([item for part in self._inputs.values() for item in part.items])
        if not whole.items and not may_be_empty:
            raise UsageError("Give judged papers: labelled files, or --relevant and --irrelevant.")
        self.paths, self.name = whole.paths, whole.name

    def records(self, progress: Progress) -> list[Record]:
        files: list[str] = []
        records = list(self._inputs[None].records("needed", progress, files=files))
        texts = [(f, r) for f, r in zip(files, records, strict=True) if r.body and r.label is None]
        joining = None
        if texts and (self._inputs[0].items or self._inputs[1].items):
            from pubsift.api.joining import Joining

            joining = Joining(texts)
        for label, kind in ((1, "relevant"), (0, "irrelevant")):
            listed = list(self._inputs[label].records("unused", progress, beside=joining))
            if overruled := sum(record.label == 1 - label for record in listed):
                log.warning(
                    "%s: took %s as %s, as you said, against the label in the file.",
                    self._inputs[label].name,
                    count(overruled, "paper"),
                    kind,
                )
            records += [replace(record, label=label) for record in listed]
        if joining:
            taken = {id(text) for _, text in texts} - {id(text) for _, text in joining.left()}
            return [record for record in records if id(record) not in taken]
        return records


def not_judged(
    named: list[tuple[str, Record]], texts: set[str], column: str
) -> list[tuple[str, Record]]:
    """A full text with no row is not one with no topics, unless its own file lists topics."""
    lone = texts - {file for file, one in named if any(is_spelling(n, column) for n in one.extra)}
    return [
        (file, replace(one, extra={column: {}} | one.extra) if file in lone else one)
        for file, one in named
    ]


def _is_frame(item: object) -> bool:
    return hasattr(item, "to_dict") and hasattr(item, "columns")


def _is_pmid(item: object) -> bool:
    """In a column of pandas that has gaps, whole numbers are floats, and a gap is NaN or NA."""
    if isinstance(item, Real) and not isinstance(item, bool):
        return float(item).is_integer() or math.isnan(item)
    return type(item).__name__ == "NAType"


def _in_project(path: Path) -> Iterator[Record]:
    from pubsift.review.consensus import STATES
    from pubsift.review.documents.bodies import with_bodies
    from pubsift.review.entries import ABSTRACT
    from pubsift.review.exporting import numbered
    from pubsift.review.store import Store

    with closing(Store(path)) as store:
        yield from with_bodies(store, numbered(store, STATES, ABSTRACT))


def noting_bodies(records: Iterable[Record], reader: str) -> Iterator[Record]:
    """Pass on papers to what reads only titles and abstracts, and say so if any has more."""
    unread = 0
    for record in records:
        unread += bool(record.body)
        yield record
    if unread:
        papers = count(unread, "paper")
        log.warning("%s reads titles and abstracts, not the full text of %s.", reader, papers)


def as_path(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on "~notes.csv")


def text_of(path: PathLike) -> str:
    """Read a small file of settings or rules, in any encoding."""
    with as_path(path).open("rb") as file:
        return "".join(Text(Source(str(path), file)).blocks())


@overload
def read(*papers: Papers, stream: Literal[False] = ..., **options: Any) -> list[Record]: ...
@overload
def read(*papers: Papers, stream: Literal[True], **options: Any) -> Iterator[Record]: ...
def read(
    *papers: Papers, stream: bool = False, fetch: bool = True, **options: Any
) -> Iterable[Record]:
    """Read papers from files in any supported format, as a list or, with `stream`, one by one.

    The text of bare PMIDs and DOIs is fetched, unless `fetch` is false. The options `title_column`,
    `abstract_column`, `label_column` and `encoding` settle what detection can't. With
    `full_text`, the bodies of open-access papers are fetched.
    """
    items = [item for part in papers for item in Input.of(part).items]
    records = Input(items, ReadOptions(**options)).records("checked", fetch=fetch)
    return records if stream else list(records)


def write(records: Iterable[Record], path: PathLike, *, format: str | None = None) -> None:
    """Write records, or a ranking, in the format that the extension or `format` names."""
    write_path(records, as_path(path), format, getattr(records, "topics", None))
