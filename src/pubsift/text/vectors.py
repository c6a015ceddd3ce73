"""Reads and writes files of word vectors."""

import gzip
import io
import itertools
import zlib
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from pubsift.errors import InputError
from pubsift.text.tokens import MUTATION, NUMBER, RESIDUE, normal_form, tokenize
from pubsift.text.vocabulary import Vocabulary

Vectors = tuple[list[str], NDArray[np.float32]]

DEFAULT_VECTORS = Path(__file__).parents[1] / "data" / "vectors-2.safetensors"
# Of molecular biology alone. Stored models that leave out their vectors lean on these for good.
FIRST_VECTORS = DEFAULT_VECTORS.with_name("vectors.safetensors")
# Files are sorted by frequency. These are kept beside the training papers' words, for new papers.
COMMON_WORDS = 50_000
_MAX_DIMENSIONS = 4096
_MAX_LINE = 1 << 20


def write_vectors(vectors: Vectors, out: IO[bytes], name: str) -> None:
    entries, matrix = vectors
    if name.endswith(".safetensors"):
        out.write(save(Vocabulary.from_vectors(entries, matrix).arrays()))
        return
    out.write(b"%d %d\n" % matrix.shape)
    for word, row in zip(entries, matrix, strict=True):
        if name.endswith(".bin"):
            numbers = row.astype("<f4").tobytes()
        else:
            numbers = " ".join(f"{value:.6g}" for value in row).encode()
        out.write(word.encode() + b" " + numbers + b"\n")


def read_vectors(path: Path, needed: Container[str] = ()) -> Vocabulary:
    """Stream a file of vectors, and keep the common words and the `needed` ones.

    Of several spellings with one normal form, the first, and so the most frequent, is kept.
    """
    try:
        with path.open("rb") as raw:
            start = raw.peek(16)[:16]
            if start[4:10] == b'\0\0\0\0{"':
                return Vocabulary.from_arrays(load_file(path))
            file = (
                io.BufferedReader(gzip.GzipFile(fileobj=raw)) if start[:2] == b"\x1f\x8b" else raw
            )
            kept: dict[str, NDArray[np.float32]] = {}
            for spelling, numbers, is_binary in _entries(file):
                word = _word(spelling)
                if word and word not in kept and (len(kept) < COMMON_WORDS or word in needed):
                    row = np.frombuffer(numbers, "<f4") if is_binary else numbers.split()
                    kept[word] = np.array(row, np.float32)
        if len(kept) < 2:
            raise ValueError("it holds no words")
        if len({len(row) for row in kept.values()}) > 1:
            raise ValueError("its vectors differ in length")
        if not np.isfinite(matrix := np.stack(list(kept.values()))).all():
            raise ValueError("some of its numbers are not finite")
    except (OSError, EOFError, ValueError, KeyError, SafetensorError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path}: can't read word vectors: {cause}. Give a whole word2vec file, text or "
            "binary, or one made by 'pubsift vectors'."
        ) from None
    return Vocabulary.from_vectors(list(kept), matrix)


def _word(spelling: bytes) -> str:
    """Give the normal form of an entry, or nothing if the tokenizer could never produce it."""
    token = spelling.decode(errors="replace")
    if token in (MUTATION, RESIDUE, NUMBER):
        return token
    if token.isalnum() or tokenize(token) == [token]:
        return normal_form(token)
    return ""


def _entries(file: IO[bytes]) -> Iterator[tuple[bytes, bytes, bool]]:
    first = file.readline(_MAX_LINE).removeprefix(b"\xef\xbb\xbf")
    header = first.split()
    has_header = len(header) == 2 and all(part.isdigit() for part in header)
    if not has_header and not _is_text_entry(first):  # GloVe's files have no header
        raise ValueError("line 1 is neither a header nor a word with numbers")
    promised, dimensions = map(int, header) if has_header else (0, len(header) - 1)
    if not 1 <= dimensions <= _MAX_DIMENSIONS:
        raise ValueError(f"it claims {dimensions} dimensions")

    head = file.read(_MAX_LINE) if has_header else first
    entry = head.lstrip().split(b"\n", 1)[0]
    is_binary = has_header and not (_is_text_entry(entry) and len(entry.split()) == dimensions + 1)
    blocks = itertools.chain([head], iter(lambda: file.read(_MAX_LINE), b""))
    found = 0
    for spelling, numbers in _split(blocks, 4 * dimensions if is_binary else None):
        found += 1
        yield spelling, numbers, is_binary
    if found < promised:
        raise ValueError(f"it ends after {found:,} of its {promised:,} words")


def _split(blocks: Iterable[bytes], size: int | None) -> Iterator[tuple[bytes, bytes]]:
    """Cut a stream into words and their numbers: `size` bytes, or else the rest of the line."""
    rest = b""
    for block in itertools.chain(blocks, [b"" if size else b"\n"]):
        data, start = rest + block, 0
        while (space := data.find(b" ", start)) >= 0:
            end = space + 1 + size if size else data.find(b"\n", space)
            if not 0 <= end <= len(data):
                break
            yield data[start:space].strip(), data[space + 1 : end]
            start = end
        rest = data[start:]
        if len(rest) > _MAX_LINE:
            raise ValueError("one of its entries is over a megabyte long")


def _is_text_entry(line: bytes) -> bool:
    try:
        return len([float(number) for number in line.split()[1:]]) > 0
    except ValueError:
        return False
