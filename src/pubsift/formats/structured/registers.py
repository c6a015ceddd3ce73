"""The XML of trial registers: WHO ICTRP and ClinicalTrials.gov. A trial is read like a row."""

import re
from collections.abc import Iterator

from pubsift.formats.cleaning.fields import RecordMaker
from pubsift.formats.cleaning.values import clean
from pubsift.formats.streams.decoding import Text
from pubsift.formats.streams.xmlstream import elements, root_name
from pubsift.formats.tagged.tags import one_or_many
from pubsift.record import Record

TRIAL_TAGS = {  # by the root's name
    "Trials_downloaded_from_ICTRP": "Trial",
    "clinical_study": "clinical_study",
    "search_results": "study",
}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x(?:0?[0-8BCEF]|1[\dA-F]);", re.IGNORECASE)


def read_xml(text: Text, maker: RecordMaker) -> Iterator[Record]:
    root = root_name(text.head[:100_000])
    for trial in elements(text, [TRIAL_TAGS[root]], _mended(text, root, maker)):
        values: dict[str, list[str]] = {}
        for element in trial.iterdescendants("*"):
            parent = element.getparent()
            if not len(element):
                name = element.tag if parent is trial else f"{parent.tag} {element.tag}"
                values.setdefault(name.removesuffix(" textblock"), []).append(clean(element.text))
        row = {name: one_or_many(listed) for name, listed in values.items()}
        yield maker.from_named(row, trial.sourceline or 0)


def _mended(text: Text, root: str, maker: RecordMaker) -> Iterator[str]:
    """Registers pass on the control characters in what was typed, and WHO leaves its root open."""
    end, lines = "", 1
    for block in text.blocks():
        end, lines = (end + block)[-200:], lines + block.count("\n")
        yield _CONTROL.sub(" ", block)
    if end.rstrip().endswith("</Trial>"):
        maker.warn("end", lines, "the list is not closed, so check the number of trials.")
        yield f"</{root}>"
