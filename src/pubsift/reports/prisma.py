"""PRISMA 2020's flow diagram: one layout of its boxes, drawn as SVG or as PNG.

Sizes are in pixels. Only boxes of the template are drawn; what is undecided is a line within one.
"""

import io
import textwrap
import unicodedata
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from pubsift.reports.pages import render
from pubsift.review.prisma import Flow, Prisma
from pubsift.wording import count

_WIDTH, _GAP, _MARGIN, _PADDING, _SIDE, _HEADING = 290, 36, 12, 12, 30, 32
_FONT, _LINE, _INDENT, _CHARACTERS = 13, 18, 12, 41
_MOST_ITEMS = 40
_WHITE, _GREY, _GOLD, _BLUE = "#ffffff", "#e4e4e4", "#ffd35c", "#b7d3f2"
_METHODS = {
    "database": "Databases",
    "register": "Registers",
    "website": "Websites",
    "organisation": "Organisations",
    "citation": "Citation searching",
}

Point = tuple[int, int]
Line = tuple[float, str]  # how far it is indented, and its text
Cells = dict[tuple[int, int], list[Line]]  # by row and column


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    height: int
    fill: str
    is_band: bool = False  # a heading, which has round corners and no frame

    @property
    def centre(self) -> Point:
        return self.x + self.width // 2, self.y + self.height // 2


@dataclass(frozen=True)
class Text:
    x: int
    y: int  # of its middle
    text: str
    is_heading: bool = False  # centred and bold
    is_upright: bool = False


@dataclass
class Diagram:
    width: int = 0
    height: int = 0
    boxes: list[Box] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    arrows: list[list[Point]] = field(default_factory=list)

    def band(self, x: int, y: int, width: int, height: int, fill: str, text: str) -> None:
        self.boxes.append(box := Box(x, y, width, height, fill, is_band=True))
        self.texts.append(Text(*box.centre, text, is_heading=True, is_upright=height > width))


def as_svg(prisma: Prisma) -> str:
    return "".join(render("prisma.svg", diagram=lay_out(prisma), font=_FONT, head=_head))


def as_png(prisma: Prisma) -> bytes:
    """It has three dots to the pixel, which prints at over 300 dpi across a page."""
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch

    diagram = lay_out(prisma)
    figure = Figure(figsize=(diagram.width / 72, diagram.height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, diagram.width), ylim=(diagram.height, 0))
    axes.set_axis_off()
    for box in diagram.boxes:
        style = "round,pad=0,rounding_size=8" if box.is_band else "square,pad=0"
        shape = FancyBboxPatch((box.x, box.y), box.width, box.height, style)
        shape.set(facecolor=box.fill, edgecolor="none" if box.is_band else "black")
        axes.add_patch(shape)
    for arrow in diagram.arrows:
        axes.plot(*zip(*arrow, strict=True), color="black", linewidth=1)
        axes.fill(*zip(*_head(arrow), strict=True), color="black", linewidth=0)
    for text in diagram.texts:
        axes.text(
            text.x,
            text.y,
            text.text,
            fontsize=0.9 * _FONT,  # DejaVu Sans is that much wider than Arial
            fontweight="bold" if text.is_heading else "normal",
            ha="center" if text.is_heading else "left",
            va="center",
            rotation=90 if text.is_upright else 0,
            parse_math=False,
        )
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(image := io.BytesIO(), format="png", dpi=3 * 72)
    return image.getvalue()


def lay_out(prisma: Prisma) -> Diagram:
    main = 1 if prisma.is_update else 0  # the column of the databases
    other = main + 2 if prisma.other_methods.identified else None
    cells = _cells(prisma, main, other)
    rows, columns = (1 + max(places) for places in zip(*cells, strict=True))
    sizes = [max(len(cells[cell]) for cell in cells if cell[0] == row) for row in range(rows)]
    heights = [max(size, 3) * _LINE + 2 * _PADDING for size in sizes]
    tops = list(accumulate((h + _GAP for h in heights), initial=2 * _MARGIN + _HEADING))
    lefts = [2 * _MARGIN + _SIDE + column * (_WIDTH + _GAP) for column in range(columns + 1)]
    diagram = Diagram(lefts[-1] - _GAP + _MARGIN, tops[-1] - _GAP + _MARGIN)

    boxes = {}
    for (row, column), lines in cells.items():
        fill = _WHITE if column in (main, main + 1) and row < 5 else _GREY
        box = boxes[row, column] = Box(lefts[column], tops[row], _WIDTH, heights[row], fill)
        first = box.centre[1] - _LINE * (len(lines) - 1) // 2
        diagram.boxes.append(box)
        diagram.texts += [
            Text(box.x + _PADDING + round(_INDENT * depth), first + _LINE * place, text)
            for place, (depth, text) in enumerate(lines)
        ]
    diagram.arrows = _arrows(boxes, main, other)

    new = "new studies" if prisma.is_update else "studies"
    headings = [(main, 2, _GOLD, f"Identification of {new} via databases and registers")]
    if prisma.is_update:
        headings.append((0, 1, _GREY, "Previous studies"))
    if other:
        headings.append((other, 2, _GREY, f"Identification of {new} via other methods"))
    for column, span, fill, title in headings:
        diagram.band(lefts[column], _MARGIN, span * (_WIDTH + _GAP) - _GAP, _HEADING, fill, title)
    for start, end, title in [(0, 1, "Identification"), (1, 4, "Screening"), (4, rows, "Included")]:
        diagram.band(_MARGIN, tops[start], _SIDE, tops[end] - tops[start] - _GAP, _BLUE, title)

    for line in textwrap.wrap(_footnote(prisma.other_methods), _CHARACTERS * columns):
        diagram.texts.append(Text(lefts[0], diagram.height + _LINE // 2, line))
        diagram.height += _LINE + 2
    return diagram


def _cells(prisma: Prisma, main: int, other: int | None) -> Cells:
    flow = prisma.databases
    removed = _line("Records removed before screening:", depth=0)
    removed += _line("Duplicate records removed", flow.duplicates, 1)
    if flow.unread_after_stop:
        name = "Records ranked last by an automation tool, and left unread after the stopping test"
        removed += _line(name, flow.unread_after_stop, 1)
    else:
        removed += _line("Records marked as ineligible by automation tools", 0, 1)
    removed += _line("Records removed for other reasons", 0, 1)
    removed += _so_far({"Records not yet read": flow.unread})
    undecided = {
        "of which awaiting a vote": flow.awaiting_vote,
        "of which in conflict": flow.conflicts,
    }
    new, studies = ("New studies", "new included") if prisma.is_update else ("Studies", "included")
    cells = {
        (0, main): _identified(flow, "database", "register"),
        (0, main + 1): removed,
        (1, main): _line("Records screened", flow.screened) + _so_far(undecided),
        (1, main + 1): _line("Records excluded", flow.excluded),
        **_reports(flow, main),
        (4, main): _line(f"{new} included in review", prisma.studies_included)
        + _line(f"Reports of {studies} studies", prisma.reports_included),
    }
    if other:
        cells[0, other] = _identified(prisma.other_methods, "website", "organisation", "citation")
        cells |= _reports(prisma.other_methods, other)
    if prisma.is_update:
        before = "included in previous version of review"
        cells[0, 0] = _line(f"Studies {before}", prisma.previous_studies)
        cells[0, 0] += _line(f"Reports of studies {before}", prisma.previous_reports)
        cells[5, main] = _line("Total studies included in review", prisma.total_studies)
        cells[5, main] += _line("Reports of total included studies", prisma.total_reports)
    return cells


def _identified(flow: Flow, *methods: str) -> list[Line]:
    lines = _line("Records identified from:")
    for method in methods:
        names = flow.sources.get(method, {})
        lines += _line(_METHODS[method], sum(names.values()), 1)
        if [name.casefold() for name in names] != [_METHODS[method].casefold()]:
            lines += _items(names, 2)
    return lines


def _reports(flow: Flow, column: int) -> Cells:
    return {
        (2, column): _line("Reports sought for retrieval", flow.sought)
        + _so_far({"of which not yet assessed": flow.not_yet_assessed}),
        (2, column + 1): _line("Reports not retrieved", flow.not_retrieved),
        (3, column): _line("Reports assessed for eligibility", flow.assessed),
        (3, column + 1): _line("Reports excluded", sum(flow.reports_excluded.values()))
        + _items(flow.reports_excluded, 1),
    }


def _footnote(flow: Flow) -> str:
    """The column for other methods has no box for these, so its numbers would not add up."""
    unread, undecided = flow.unread + flow.unread_after_stop, flow.awaiting_vote + flow.conflicts
    parts = {
        "duplicates": flow.duplicates,
        "excluded on title and abstract": flow.excluded,
        "not read": unread,
        "not yet decided": undecided,
    }
    listed = "; ".join(f"{name} (n\xa0=\xa0{n:,})" for name, n in parts.items() if n)
    gone = count(flow.identified - flow.sought, "record")
    return (
        f"Other methods also gave {gone} for which no report was sought: {listed}."
        if listed
        else ""
    )


def _so_far(numbers: Mapping[str, int]) -> list[Line]:
    return _items({name: number for name, number in numbers.items() if number}, 1)


def _items(numbers: Mapping[str, int], depth: int) -> list[Line]:
    items = list(numbers.items())
    if len(items) > _MOST_ITEMS:
        items, rest = items[: _MOST_ITEMS - 1], items[_MOST_ITEMS - 1 :]
        items.append((f"{len(rest)} others", sum(number for _, number in rest)))
    return [line for name, number in items for line in _line(name, number, depth)]


def _line(name: str, number: int | None = None, depth: int = 0) -> list[Line]:
    text = "".join(filter(str.isprintable, name[:200]))
    if number is not None:
        text += f" (n\xa0=\xa0{number:,})"
    capitals = sum(map(str.isupper, text)) / 2
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    room = (_CHARACTERS - 2 * depth) * len(text) / (len(text) + capitals + wide)
    first, *rest = textwrap.wrap(text, round(room), subsequent_indent=" ")
    lines = [(float(depth), first), *((depth + 0.5, line.lstrip()) for line in rest)]
    return [(indent, line.replace("\xa0", " ")) for indent, line in lines]


def _arrows(
    boxes: Mapping[tuple[int, int], Box], main: int, other: int | None
) -> list[list[Point]]:
    def down(start: Box, end: Box) -> list[Point]:
        return [(start.centre[0], start.y + start.height), (end.centre[0], end.y)]

    def across(start: Box, end: Box) -> list[Point]:
        return [(start.x + start.width, start.centre[1]), (end.x, end.centre[1])]

    def round_the_corner(start: Box, end: Box) -> list[Point]:
        x, y = start.centre[0], end.centre[1]
        return [(x, start.y + start.height), (x, y), (end.x + end.width if x > end.x else end.x, y)]

    arrows = []
    for column in (main, other) if other else (main,):
        rows = sorted(row for row, place in boxes if place == column)
        arrows += [down(boxes[a, column], boxes[b, column]) for a, b in pairwise(rows)]
        beside = (row for row in rows if (row, column + 1) in boxes)
        arrows += [across(boxes[row, column], boxes[row, column + 1]) for row in beside]
    if other:
        arrows.append(round_the_corner(boxes[3, other], boxes[4, main]))
    if main:
        arrows.append(round_the_corner(boxes[0, 0], boxes[5, main]))
    return arrows


def _head(arrow: list[Point]) -> list[Point]:
    (x0, y0), (x, y) = arrow[-2:]
    dx, dy = (x > x0) - (x < x0), (y > y0) - (y < y0)
    return [(x, y), *((x - 9 * dx + side * dy, y - 9 * dy + side * dx) for side in (4, -4))]
