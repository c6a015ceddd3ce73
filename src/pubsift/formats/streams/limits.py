"""Limits on input, far above real files. Past them a file is refused before it fills memory."""

RECORD_CHARACTERS = 20_000_000
NESTING = 100  # of JSON values
ARCHIVE_DEPTH = 4  # archives within archives
# A compressed file may unpack to this many times its size, or to this many bytes if that is more.
UNPACK_RATIO = 200
UNPACK_BYTES = 256 << 20
DOCUMENT_BYTES = 100 << 20  # of one full text
PDF_PAGES = 2000
