"""PDFs, by way of PDFium. It runs no script in a file, and loads nothing that a file names."""

import ctypes
import io
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2
import pypdfium2.raw as pdfium

from pubsift.errors import InputError
from pubsift.formats.cleaning.values import clean
from pubsift.formats.documents.full_text import FullText
from pubsift.formats.documents.pdf_front import describe
from pubsift.formats.documents.pdf_layout import Line, Style, add_sections, without_running_lines
from pubsift.formats.streams import limits

_LOCK = threading.Lock()  # PDFium serves one thread at a time
_LINE = re.compile(r"[^\r\n\x02]+\x02?")  # it marks a hyphen at a line's end with \x02
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LETTERS_A_PAGE = 20  # fewer are a stamp on a scan


def read(content: bytes, name: str) -> FullText:
    """A scan gets no sections."""
    lines: list[Line] = []
    with _opened(content, name) as document:
        whole, metadata = FullText("pdf", pages=len(document)), document.get_metadata_dict()
        if whole.pages > limits.PDF_PAGES:
            raise _too_long(name, f"{limits.PDF_PAGES:,} pages")
        left = limits.RECORD_CHARACTERS
        for number in range(whole.pages):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                if (left := left - text.count_chars()) < 0:
                    raise _too_long(name, f"{limits.RECORD_CHARACTERS:,} characters")
                lines += _lines(text, number + 1, page.get_height())
    body = without_running_lines(lines)
    describe(whole, lines, body, {key: clean(value) for key, value in metadata.items()})
    if sum(map(str.isalpha, "".join(line.text for line in body))) >= _LETTERS_A_PAGE * whole.pages:
        add_sections(whole, body)
    return whole


def picture(content: bytes, name: str, number: int, width: int) -> bytes:
    """Draw a page, counted from 1, as a PNG."""
    with _opened(content, name) as document, closing(document[number - 1]) as page:
        wide, high = (max(side, 1) for side in page.get_size())
        with closing(page.render(scale=min(width / wide, 3 * width / high))) as bitmap:
            image = bitmap.to_pil().copy()
    image.save(out := io.BytesIO(), "PNG", compress_level=3)
    return out.getvalue()


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[pypdfium2.PdfDocument]:
    with _LOCK:
        try:
            with closing(pypdfium2.PdfDocument(content)) as document:
                yield document
        except (pypdfium2.PdfiumError, UnicodeError) as error:
            cause = getattr(error, "err_code", None)
            if cause in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise InputError(
                    f"{name}: this PDF is locked with a password. Open it in a PDF reader, and "
                    "save or print a copy without one."
                ) from None
            raise InputError(
                f"{name}: this PDF is damaged or cut short. Download it again."
            ) from None


def _too_long(name: str, limit: str) -> InputError:
    return InputError(
        f"{name}: this PDF is past the limit of {limit}. Save the article's pages alone."
    )


def _lines(text: pypdfium2.PdfTextPage, page: int, height: float) -> list[Line]:
    """Give the lines in the order of the file, which in journals is that of reading."""
    handle, lines = text.raw, list[Line]()
    codes = (pdfium.FPDFText_GetUnicode(handle, place) for place in range(text.count_chars()))
    characters = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    for found in _LINE.finditer(characters):
        places = [place for place in range(*found.span()) if characters[place].isalnum()]
        if not places:
            continue
        styles = [_style(handle, places[len(places) * fifth // 5]) for fifth in range(5)]
        left, bottom, _, _ = text.get_charbox(places[0], loose=True)
        words = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        line = Line(
            text=clean(words.translate(_LIGATURES)),
            page=page,
            style=max(styles, key=styles.count),
            is_uniform=len(set(styles)) == 1,
            left=left,
            right=text.get_charbox(places[-1], loose=True)[2],
            y=bottom,
            in_margin=not 0.12 * height < bottom < 0.88 * height,
            is_hyphenated=words.endswith("\x02"),
        )
        if lines and lines[-1].goes_on_in(line):
            lines[-1] = lines[-1].joined(line)
        else:
            lines.append(line)
    return lines


def _style(handle: object, place: int) -> Style:
    matrix, font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(handle, place, matrix)
    pdfium.FPDFText_GetFontInfo(handle, place, font, len(font), None)
    size = pdfium.FPDFText_GetFontSize(handle, place) * math.hypot(matrix.c, matrix.d)
    return Style(font.value.rpartition(b"+")[2], round(size, 1))
