"""The XML of trial registers: WHO ICTRP and ClinicalTrials.gov. A trial is read like a row."""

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


def read_xml(text: Text, maker: RecordMaker) -> Iterator[Record]:
    for trial in elements(text, [TRIAL_TAGS[root_name(text.head[:100_000])]]):
        values: dict[str, list[str]] = {}
        for element in trial.iterdescendants("*"):
            parent = element.getparent()
            if not len(element):
                name = element.tag if parent is trial else f"{parent.tag} {element.tag}"
                values.setdefault(name.removesuffix(" textblock"), []).append(clean(element.text))
        row = {name: one_or_many(listed) for name, listed in values.items()}
        yield maker.from_named(row, trial.sourceline or 0)
