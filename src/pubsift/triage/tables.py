"""Rows of text as aligned columns."""

from collections.abc import Collection, Mapping, Sequence

Table = Sequence[tuple[str, ...]]  # the first row holds the headings


def aligned(rows: Table, left: Collection[int] = (0,)) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        cells = enumerate(zip(row, widths, strict=True))
        return "  ".join(c.ljust(w) if i in left else c.rjust(w) for i, (c, w) in cells).rstrip()

    return list(map(line, rows))


def titled(tables: Mapping[str, Table]) -> list[str]:
    """Give each table under a blank line and its title."""
    return [line for title, rows in tables.items() for line in ("", f"{title}:", *aligned(rows))]
