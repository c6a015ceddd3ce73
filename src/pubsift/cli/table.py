"""A ranking as a table for a terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pubsift.record import RankedRecord


def show_ranking(records: Iterable[RankedRecord]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Rank", justify="right", no_wrap=True)
    table.add_column("Score", justify="right", no_wrap=True)
    table.add_column("Mark", no_wrap=True)
    table.add_column("Id", max_width=14, overflow="fold")
    table.add_column("Title, and the sentence that counted most", overflow="fold")
    for record in records:
        paper = Text()
        paper.append(_shortened(record.title) or "(no title)", "bold")
        if record.unsure:
            paper.append(f"\nunsure: {record.unsure}", "yellow")
        if record.why != record.title:
            paper.append(f"\n> {_shortened(record.why)}", "dim")
        mark = Text("keep", "green") if record.keep else Text("skip")
        table.add_row(str(record.rank), f"{record.score:.3f}", mark, Text(record.id), paper)
    Console().print(table)


def _shortened(text: str) -> str:
    return text if len(text) <= 240 else text[:237] + "..."
