"""Full texts as papers: reading, writing, joining to a sheet, fetching, and projects."""

import json
import zipfile
from dataclasses import replace

import articles
import pytest
from articles import HUMMING, TEA, WOOL
from bodies import folder_of, jats_of, open_in_europe_pmc, with_bodies
from helpers import SHARED, csv_rows, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st
from server import Paper

import pubsift
from pubsift import PubsiftError, Record
from pubsift.api.topics import TopicLabels
from pubsift.sections import SECTION_KINDS
from pubsift.triage.training.topic_set import NOT_JUDGED

REAL = SHARED / "corpora" / "fulltext"
JATS = """<article><front>
<journal-meta><journal-title>Invented Letters</journal-title></journal-meta>
<article-meta><article-id pub-id-type="pmc">77</article-id>
<title-group><article-title>On <italic>tea</italic></article-title></title-group>
<contrib contrib-type="author"><name><surname>Oblatt</surname><given-names>Rena</given-names></name>
</contrib><contrib contrib-type="editor"><name><surname>Quessim</surname></name></contrib>
<pub-date><year>2020</year></pub-date>
<abstract abstract-type="highlights"><p>Tea!</p></abstract>
<abstract><sec><title>Methods</title><p>We brewed.</p></sec></abstract></article-meta></front>
<body><p>Tea is old.</p>
<sec sec-type="methods"><title>2. What we did</title><sec><title>2.1 Brewing</title><p>Hot.</p>
<p>Long.</p></sec></sec>
<sec><title>Results and discussion</title><p>Brown.</p>
<table-wrap><label>Table 1</label><caption><p>Cups.</p></caption>
<table><tr><td>a</td><td>1</td></tr></table></table-wrap></sec></body>
<back><ref-list><ref>Wool. 1999.</ref></ref-list></back></article>"""


def kinds(paper):
    return [section.kind for section in paper.body]


def test_jats_is_a_paper_with_its_sections_and_without_its_references(read):
    (paper,) = read(JATS)
    assert (paper.id, paper.title, paper.abstract) == ("PMC77", "On tea", "Methods: We brewed.")
    assert (paper.authors, paper.journal, paper.year) == (
        ["Oblatt, Rena"],
        "Invented Letters",
        2020,
    )
    assert paper.body == [
        ("other", "", "Tea is old."),
        ("methods", "What we did > Brewing", "Hot.\nLong."),
        ("results", "Results and discussion", "Brown."),
        ("caption", "Table 1", "Table 1 Cups."),
        ("table", "Table 1", "a | 1"),
    ]


@pytest.mark.parametrize("make", [articles.as_pdf, articles.as_jats, articles.as_bioc])
def test_each_kind_of_full_text_gives_the_same_sections(read, make):
    (paper,) = read(make(TEA.title))
    assert paper.title == TEA.title
    assert paper.body == [(h.lower(), h, "\n".join(p)) for h, p in articles.SECTIONS.items()]


def test_a_pdfs_abstract_is_no_part_of_its_body(read):
    (paper,) = read(articles.as_pdf(TEA.title, ("Abstract", 12), "Tea helped a little.", ""))
    assert paper.abstract == "Tea helped a little."
    assert kinds(paper) == ["introduction", "methods", "results"]


def test_pubmed_centrals_bioc_names_its_sections(read):
    passages = [
        ("front", "TITLE", "On tea"),
        ("abstract", "ABSTRACT", "We brewed."),
        ("title_1", "METHODS", "Brewing"),
        ("paragraph", "METHODS", "Hot."),
        ("fig_caption", "FIG", "A cup."),
        ("paragraph", "METHODS", "Long."),
        ("paragraph", "CONCL", "Good."),
        ("ref", "REF", "Wool."),
    ]
    listed = [{"infons": {"type": a, "section_type": b}, "text": text} for a, b, text in passages]
    (paper,) = read(json.dumps({"documents": [{"id": "a", "passages": listed}]}))
    assert (paper.title, paper.abstract) == ("On tea", "We brewed.")
    assert paper.body == [
        ("methods", "Brewing", "Hot."),
        ("caption", "", "A cup."),
        ("methods", "Brewing", "Long."),
        ("discussion", "", "Good."),
    ]


def test_an_article_whose_body_is_withheld_is_read_with_a_warning(read, caplog):
    (paper,) = read(articles.as_jats(TEA.title, has_body=False))
    assert (paper.abstract, paper.body) == ("In short.", [])
    assert "has no body" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [(articles.scanned(), "OCR"), (articles.locked(), "password"), (b"%PDF-1.4 cut", "damaged")],
    ids=["scanned", "locked", "damaged"],
)
def test_a_pdf_without_text_is_refused_alone_and_named_in_a_folder(
    tmp_path, caplog, content, cause
):
    (tmp_path / "bad.pdf").write_bytes(content)
    (tmp_path / "good.pdf").write_bytes(articles.as_pdf(TEA.title))
    with pytest.raises(PubsiftError, match=f"bad.pdf.*{cause}"):
        pubsift.read(tmp_path / "bad.pdf")
    assert [paper.id for paper in pubsift.read(tmp_path)] == ["good"]
    assert cause in caplog.text


@pytest.mark.parametrize(
    "body",
    [
        {"2. Methods": "Hot.\nLong."},
        [("Methods", "Hot.\n\nLong.")],
        [{"heading": "Methods", "text": ["Hot.", "Long."]}, {"heading": "References", "text": "A"}],
    ],
)
def test_a_body_can_be_given_in_memory(body):
    papers = pubsift.read([Record(title="Tea", body=body), {"title": "Tea", "body": body}])
    assert [paper.body for paper in papers] == [[("methods", "Methods", "Hot.\nLong.")]] * 2


def test_what_is_no_body_is_refused_in_a_record_and_kept_as_a_field():
    with pytest.raises(PubsiftError, match="is no body"):
        Record(title="Tea", body=7)
    (paper,) = pubsift.read({"title": "Tea", "body": 7, "full_text": "on the shelf"})
    assert (paper.body, paper.extra) == ([], {"body": 7, "full_text": "on the shelf"})


_TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(SECTION_KINDS), _TEXT, _TEXT), max_size=5))
def test_a_body_survives_json_lines_and_bioc(tmp_path_factory, sections):
    (paper,) = pubsift.read({"title": "Tea", "body": sections})
    for name in ("jsonl", "json", "xml"):
        pubsift.write([paper], path := tmp_path_factory.getbasetemp() / f"body.{name}")
        assert pubsift.read(path) == [paper]


@pytest.mark.parametrize("name", ["csv", "xlsx", "ris", "bib", "txt"])
def test_a_format_that_holds_no_body_says_so_once(tmp_path, caplog, name):
    pubsift.write(with_bodies(2, 1), tmp_path / f"out.{name}")
    assert caplog.text.count("lacks the full text of 3 papers") == 1


def test_a_tables_own_column_of_text_is_a_body_and_stays_in_the_table(read, tmp_path, caplog):
    papers = read("title,body\nTea,It was hot.\n")
    assert papers[0].body == [("other", "", "It was hot.")]
    pubsift.write(papers, tmp_path / "out.csv")
    assert csv_rows(tmp_path / "out.csv")[0]["body"] == "It was hot."
    assert not caplog.text


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "tea.xml").write_bytes(articles.as_jats(TEA.title, TEA.doi, TEA.pmid))
    (folder / "wool.json").write_bytes(articles.as_bioc(WOOL.title, **{"article-id_doi": WOOL.doi}))
    (folder / "humming.pdf").write_bytes(articles.as_pdf(HUMMING.title))
    return folder


@pytest.mark.parametrize(
    "sheet",
    [
        "file,label\nC:\\old\\tea.xml,1\ntexts\\wool.json,0\nHumming,1\n",
        "id;label\ntea;1\nwool;0\nhumming;1\n",
        f'title,label\n"{TEA.title}",1\n{WOOL.title.upper()},0\n{HUMMING.title}.,1\n',
        f"pmid,doi,filename,label\n{TEA.pmid},,,1\n,{WOOL.doi.upper()},,0\n,,humming.pdf,1\n",
    ],
)
def test_a_sheet_of_labels_joins_the_full_texts_beside_it(texts, tmp_path, caplog, sheet):
    (tmp_path / "labels.csv").write_text(sheet)
    papers = pubsift.read(texts, tmp_path / "labels.csv")
    assert [(p.title[:4].title(), p.label, len(p.body)) for p in papers] == [
        ("Barl", 1, 3),
        ("Wool", 0, 3),
        ("Humm", 1, 3),
    ]
    assert len({paper.id for paper in papers}) == 3
    assert caplog.messages == ["Joined 3 full texts to the papers given."]


def test_a_sheet_may_lie_among_the_texts_in_an_archive(texts, tmp_path):
    (texts / "labels.csv").write_text("file,label\ntea.xml,1\nwool.json,0\n")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for file in texts.iterdir():
            archive.write(file, file.name)
    assert [paper.label for paper in pubsift.read(tmp_path / "all.zip")] == [1, 0, None]


def test_a_joined_paper_keeps_its_rows_abstract_and_takes_xml_before_pdf(texts, caplog):
    (texts / "a.pdf").write_bytes(articles.as_pdf(TEA.title, "Printed here."))
    paper = pubsift.read(replace(TEA, abstract="Ours."), texts)[0]
    assert (paper.abstract, paper.extra["file"]) == ("Ours.", "tea.xml")
    assert "second full text: a.pdf" in caplog.text


def test_a_doubtful_match_is_not_made(texts, tmp_path, caplog):
    rows = [
        {"title": TEA.title, "doi": "10.5555/other", "label": 1},
        {"id": "a", "title": HUMMING.title, "label": 1},
        {"id": "b", "title": HUMMING.title, "label": 0},
        {"file": "lost.pdf", "label": 0},
    ]
    papers = pubsift.read(rows, texts)
    assert [(paper.label, bool(paper.body)) for paper in papers] == [
        *[(1, False), (1, False), (0, False)],
        *[(None, True)] * 3,
    ]
    assert "doubtful: tea.xml" in caplog.text
    assert "humming.pdf (Several papers have its title)" in caplog.text
    assert "1 row that found no full text: lost.pdf" in caplog.text


def test_a_bare_pmid_finds_its_pdf_by_the_title_that_is_fetched(tmp_path, server):
    server.papers = [Paper(99000013, doi="10.5555/inv.13")]
    (tmp_path / "a.pdf").write_bytes(articles.as_pdf("Paper 99000013", "doi:10.5555/inv.13"))
    (tmp_path / "labels.csv").write_text("pmid,label\n99000013,1\n")
    (paper,) = pubsift.read(tmp_path)
    assert (paper.label, paper.abstract) == (1, "An invented abstract.")
    assert "methods" in kinds(paper)


def test_lists_of_relevant_and_irrelevant_papers_join_a_folder(tmp_path, model, caplog):
    papers = with_bodies(3, 4, seed=5, noise=0)
    folder = folder_of(papers, tmp_path / "texts")
    for name, own in (("yes", papers[:3]), ("no", papers[3:])):
        (tmp_path / name).write_text("\n".join(paper.pmid for paper in own))
    result = pubsift.evaluate(model, folder, relevant=tmp_path / "yes", irrelevant=tmp_path / "no")
    assert result.to_dict()["average_precision"] == 1
    assert "Joined 7 full texts" in caplog.text
    assert "without a label" not in caplog.text


def test_a_full_text_with_no_row_is_not_judged_for_any_topic(texts, tmp_path):
    (tmp_path / "labels.csv").write_text("file,types\ntea.xml,drinks\nwool.json,\n")
    labels = TopicLabels.read([tmp_path / "labels.csv", texts], topics="types")
    assert labels.values.tolist() == [[1], [0], [NOT_JUDGED]]


def test_open_access_bodies_are_fetched_once_and_counted(server, caplog):
    papers = with_bodies(2, 2)
    open_in_europe_pmc(server, papers[0], "PMC1")
    open_in_europe_pmc(server, papers[1], "PMC2")
    server.files["/PMC2/fullTextXML"] = jats_of(papers[0])  # another paper's
    server.files["/a.pdf"] = articles.as_pdf(TEA.title)
    place = {"is_oa": True, "pdf_url": f"{server.address}/a.pdf"}
    ids = {"id": "W1", "doi": "", "ids": {"pmid": f"/{papers[2].pmid}"}}
    server.works = [ids | {"best_oa_location": place}]
    bare = [replace(paper, body=[]) for paper in papers]

    assert not any(paper.body for paper in pubsift.read(bare))
    assert not server.requests
    fetched = pubsift.read(bare, full_text=True)
    assert [len(paper.body) for paper in fetched] == [4, 0, 3, 0]
    assert fetched[0].body[:3] == papers[0].body[:3]
    assert "full text of 2 of 4 papers" in caplog.text
    server.requests.clear()
    assert pubsift.read(bare, full_text=True) == fetched
    assert not server.requests


def test_services_that_are_down_are_an_error_and_are_asked_again(server):
    (paper,) = with_bodies(1, 0)
    open_in_europe_pmc(server, paper, "PMC1")
    server.faults = dict.fromkeys(range(100), (503, "down"))
    with pytest.raises(PubsiftError, match="can't fetch the full texts"):
        pubsift.read(replace(paper, body=[]), full_text=True)
    server.faults = {}
    assert pubsift.read(replace(paper, body=[]), full_text=True)[0].body


def test_a_projects_attached_texts_come_with_its_papers(project, texts, tmp_path):
    project.add([TEA, WOOL])
    project.full_texts.add(texts / "tea.xml")
    assert [len(paper.body) for paper in pubsift.read(tmp_path / "r.pubsift")] == [3, 0]


@needs_shared
def test_real_articles_have_their_sections_whichever_format_they_came_in():
    papers = {paper.extra.get("file", "bioc"): paper for paper in pubsift.read(REAL)}
    assert len(papers) == 15
    for name, paper in papers.items():
        assert {"introduction", "methods", "results"} <= set(kinds(paper)), name
        assert 500 < len(paper.abstract) < 4000, name
        assert paper.abstract[50:150] not in " ".join(section.text for section in paper.body), name
        if name.endswith(".pdf"):
            twin = papers[name.replace(".pdf", ".xml")]
            ours, theirs = (
                {word for s in one.body if s.kind == "methods" for word in s.text.split()}
                for one in (paper, twin)
            )
            assert len(ours & theirs) > 0.75 * len(ours | theirs), name
            assert paper.abstract[:30] == twin.abstract[:30], name
