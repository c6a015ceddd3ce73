"""Reading whole articles by section."""

import json
from contextlib import suppress
from itertools import pairwise

import pytest
from articles import SECTIONS, TEA, as_bioc, as_jats, as_pdf, locked, pdf, scanned
from helpers import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st

from pubsift import PubsiftError
from pubsift.duplicates.citation import title_words
from pubsift.formats.documents.reading import read_full_text

REAL = SHARED / "corpora" / "fulltext"
FORMS = {
    "pdf": as_pdf(TEA.title, f"DOI: {TEA.doi}"),
    "jats": as_jats(TEA.title, TEA.doi),
    "bioc": as_bioc(TEA.title, **{"article-id_doi": TEA.doi}),
}
PROSE = "and the swimmers went on drinking their tea on every evening of the month"


def passages(text, kind="text"):
    return [passage.text for _, passage in text.passages() if passage.kind == kind]


@pytest.mark.parametrize("kind", FORMS)
def test_each_format_gives_the_same_sections(kind):
    text = read_full_text(FORMS[kind], "any name")
    assert (text.kind, text.title, text.doi) == (kind, TEA.title, TEA.doi)
    assert {s.heading: [p.text for p in s.passages] for s in text.sections[-3:]} == SECTIONS


def test_jats_gives_captions_tables_and_references_apart_from_the_prose():
    body = (
        "<body><sec><label>2</label><title>Methods</title><sec><title>Cells</title>"
        "<p>We took 5x10<sup>9</sup> of <italic>E. coli</italic>&ndash;all.<fig><label>Figure 1"
        "</label><caption><title>Flow.</title><p>Of cells.</p></caption></fig></p><table-wrap>"
        "<caption><p>Ages</p></caption><table><tr><th>Arm</th><th>Age</th></tr><tr><td>Tea</td>"
        "<td>70</td></tr></table></table-wrap></sec></sec></body><back><ref-list><ref><name>"
        "<surname>Li</surname><given-names>Q</given-names></name><year>2020</year></ref></ref-list>"
        "</back><sub-article><body><p>A referee's report.</p></body></sub-article>"
    )
    content = f'<!DOCTYPE article SYSTEM "none.dtd"><article>{body}</article>'.encode()
    text = read_full_text(content, "a.xml")
    headings = [(section.heading, section.level) for section in text.sections]
    assert headings == [("2 Methods", 1), ("Cells", 2), ("References", 1)]
    assert passages(text) == ["We took 5x10^9 of E. coli–all."]
    assert passages(text, "caption") == ["Figure 1 Flow. Of cells.", "Ages"]
    assert passages(text, "table") == ["Arm | Age\nTea | 70"]
    assert passages(text, "reference") == ["Li Q 2020"]


def test_a_pdfs_paragraph_goes_on_past_a_caption_and_a_running_header():
    def page(number, *lines):
        return [(f"Invented Trials 2019, page {number}", 8), *[""] * 8, *lines]

    caption = ("Figure 1. The flow of swimmers.", 8)
    first = page(1, ("Methods", 12), f"We began {PROSE}", "and they kept a diary of their obser-")
    second = page(2, caption, "", "vations, which we read.", "", ("References", 12), "1. Li Q.")
    text = read_full_text(pdf(first, second), "a.pdf")
    (paragraph,) = passages(text)
    assert paragraph.endswith("month and they kept a diary of their observations, which we read.")
    assert passages(text, "caption") == [caption[0]]
    assert [(p.text, p.page) for p in text.sections[-1].passages] == [("1. Li Q.", 2)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (locked(), "locked with a password"),
        (FORMS["pdf"][:300], "damaged or cut short"),
        (b"\x00\x01 not at all" * 50, "no PDF"),
        (pdf(*[["A page"]] * 2001), "2,000 pages"),
        (b"", "empty"),
        (b"<!DOCTYPE html><html><body>Access denied</body></html>", "web page"),
        (as_jats("A", has_body=False), "no article's body"),
        (b"<pmc-articleset><error>Not available</error></pmc-articleset>", "no article's body"),
        (b"<pmc-articleset>" + as_jats("A") * 2 + b"</pmc-articleset>", "several articles"),
        (b'<!DOCTYPE article [<!ENTITY a "b">]>' + as_jats("&a;"), "entities"),
        (FORMS["jats"][:-30], "broken XML"),
        (json.dumps({"passages": [{"text": "A"}, {"text": "B"}]}).encode(), "no article's body"),
        (b'{"passages": [1]}', "not objects"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_full_text_is_refused_with_its_name_and_cause(content, message):
    with pytest.raises(PubsiftError, match=f"^a.pdf.*{message}"):
        read_full_text(content, "a.pdf")


def test_a_scan_has_pages_and_no_text_though_each_bears_a_stamp():
    stamped = pdf(*[["Downloaded from the Invented Library on 1 May 2020 by a guest"]] * 3)
    for content, pages in ((scanned(), 1), (stamped, 3)):
        text = read_full_text(content, "a.pdf")
        assert (text.pages, text.sections) == (pages, [])


@given(st.sampled_from(list(FORMS.values())), st.data())
def test_a_damaged_file_is_read_or_refused_and_nothing_else(content, data):
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, start + 40))
    with suppress(PubsiftError):
        text = read_full_text(
            content[:start] + data.draw(st.binary(max_size=8)) + content[end:], "a"
        )
        assert all(passage.text for _, passage in text.passages())


@needs_shared
@pytest.mark.parametrize("path", sorted(REAL.glob("*.pdf")), ids=lambda path: path.stem)
def test_a_real_pdf_has_the_title_headings_and_words_of_its_jats(path):
    def key(heading):
        return "".join(filter(str.isalpha, heading.lower())).replace("edgement", "edgment")

    def pairs(text):
        lists = map(title_words, passages(text) + passages(text, "caption"))
        return {pair for words in lists for pair in pairwise(words)}

    ours = read_full_text(path.read_bytes(), "a")
    truth = read_full_text(path.with_suffix(".xml").read_bytes(), "a")
    assert (ours.title, ours.doi) == (truth.title, truth.doi)
    found, real = ({key(s.heading) for s in text.sections} - {""} for text in (ours, truth))
    assert len(found & real) >= 0.65 * len(real)
    assert len(found - real) <= 1
    assert len(pairs(ours) & pairs(truth)) > 0.9 * len(pairs(truth))
    assert len(passages(ours, "caption")) >= 4


@needs_shared
@pytest.mark.parametrize(
    ("path", "heading"),
    [
        (REAL / "PMC8885717_bioc.json", ("Data for Algorithm Development", 2)),
        (SHARED / "formats" / "bioc" / "pmc_full_text.xml", ("2.1.1. Cells", 3)),
    ],
)
def test_both_kinds_of_real_bioc_have_their_sections(path, heading):
    text = read_full_text(path.read_bytes(), "a")
    assert heading in [(section.heading, section.level) for section in text.sections]
    assert text.pmcid.startswith("PMC")
    assert len(passages(text, "reference")) > 15
