import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pubsift
from pubsift.formats.cleaning.columns import ReadOptions
from pubsift.formats.reading import read_with
from pubsift.formats.streams.containers import open_sources
from pubsift.formats.structured.pubmed_xml import Deletion, changes


def article(pmid, title="A title", more=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title}"
        f"</ArticleTitle></Article></MedlineCitation>{more}</PubmedArticle>\n"
    )


def whole(*parts):
    return f"<PubmedArticleSet>\n{''.join(parts)}</PubmedArticleSet>"


MANY = [article(pmid) for pmid in range(1, 5001)]  # several of the blocks that are parsed at once


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<i>E. coli</i> <b>grows</b>", "E. coli grows"),
        ("Ca<sup>2+</sup> &amp; &#x3b1; &lt; 1", "Ca2+ & α < 1"),
        ("5x10<sup>9</sup>, 10<sup>-</sup><sup>3</sup>, CD4<sup>+</sup>", "5x10^9, 10^-3, CD4+"),
        ("<![CDATA[a </PubmedArticle> b]]>", "a </PubmedArticle> b"),
        ("One<!-- </PubmedArticle> --> two", "One two"),
    ],
)
def test_markup_within_a_title_becomes_its_text(read, markup, title):
    papers = read(whole(*[article(pmid, markup) for pmid in range(1, 4001)]))
    assert [paper.title for paper in papers] == [title] * 4000


def test_records_that_are_commented_out_are_not_read(read):
    papers = read(whole(*MANY[:100], "<!--", *MANY[100:4900], "-->", *MANY[4900:]))
    assert [int(paper.pmid) for paper in papers] == [*range(1, 101), *range(4901, 5001)]


def test_a_prefix_on_every_tag_changes_nothing(read):
    prefixed = re.sub(r"<(/?)", r"<\1p:", whole(*MANY)).replace("Set>", 'Set xmlns:p="x">', 1)
    assert read(prefixed) == read(whole(*MANY))


def test_a_cited_papers_doi_is_not_taken(read):
    cited = '<ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId></ArticleIdList>'
    more = f"<PubmedData><ReferenceList><Reference>{cited}</Reference></ReferenceList></PubmedData>"
    assert read(whole(article(1, more=more)))[0].doi is None


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (whole(*MANY[:4000], article(9, "<i>open"), *MANY[4000:]), 4002),
        (whole(*MANY)[:-40], 5001),
        (whole(*MANY).removesuffix("\n</PubmedArticleSet>"), 5001),
        (whole(*MANY[:4000], article(9, "&#xD800;")), 4002),
        (whole(*MANY[:4000], article(9, "One &#x00; two")), 4002),
    ],
    ids=["open tag", "cut in a record", "cut between records", "no character", "zero"],
)
def test_a_fault_far_into_a_file_is_given_its_line(read, content, line):
    with pytest.raises(pubsift.PubsiftError, match=f"in.dat:{line}: "):
        read(content)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.from_regex(r"x[a-c<>&;'\"\]!αé😀-]{0,20}", fullmatch=True), min_size=1))
def test_any_title_comes_back(read, titles):
    papers = read(whole(*(article(i, escape(title)) for i, title in enumerate(titles, start=1))))
    assert [paper.title for paper in papers] == titles


FULL = """<PubmedArticle><MedlineCitation><PMID Version='2'>1</PMID><Article>
<Journal><Title>Cells &amp; tissues</Title></Journal><ArticleTitle>A</ArticleTitle>
<Pagination><StartPage>10</StartPage><EndPage>19</EndPage></Pagination>
<ELocationID EIdType="doi" ValidYN="N">10.1000/wrong</ELocationID>
<ELocationID EIdType="doi" ValidYN="Y">10.1000/right</ELocationID>
<AuthorList Type="editors"><Author><LastName>Ed</LastName><Initials>E</Initials></Author>
</AuthorList>
<PublicationTypeList><PublicationType UI="D1">Review</PublicationType></PublicationTypeList>
</Article><MeshHeadingList><MeshHeading><DescriptorName MajorTopicYN="N">Lymphoma, B-Cell
</DescriptorName></MeshHeading><MeshHeading><DescriptorName>Mice</DescriptorName>
<QualifierName MajorTopicYN="Y">growth &amp; development</QualifierName></MeshHeading>
</MeshHeadingList><KeywordList><Keyword><i>E. coli</i></Keyword></KeywordList>
<OtherAbstract Language="fre"><AbstractText>Le texte.</AbstractText></OtherAbstract>
<OtherAbstract Language="eng"><AbstractText Label="p>0/1">The text.</AbstractText></OtherAbstract>
</MedlineCitation></PubmedArticle>"""


def test_pages_a_valid_doi_and_the_only_abstract_are_found_and_editors_are_no_authors(read):
    (paper,) = read(whole(FULL))
    assert (paper.pages, paper.doi, paper.authors) == ("10-19", "10.1000/right", [])
    assert paper.abstract == "p>0/1: The text."
    assert (paper.extra["editors"], paper.extra["other_abstracts"]) == (["Ed, E"], ["Le texte."])


def test_a_scan_gets_headings_and_versions_without_the_whole_record(tmp_path):
    deleted = '<DeleteCitation><PMID Version="2">8</PMID></DeleteCitation>'
    (tmp_path / "in.xml").write_text(whole(FULL, deleted))
    quick, deletion = (
        change
        for source in open_sources(tmp_path / "in.xml")
        for change in read_with(source, ReadOptions(), changes)
    )
    assert (quick.version, deletion) == ("2", Deletion("8", "2"))
    for paper in (quick, quick.record()):
        assert paper.mesh == ["Lymphoma, B-Cell", "Mice/*growth & development"]
        assert paper.keywords == ["E. coli"]
        assert (paper.publication_types, paper.journal) == (["Review"], "Cells & tissues")


def test_replies_joined_in_one_file_are_all_read(read):
    prolog = '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC "x"\n "pubmed.dtd">\n'
    assert read("".join(prolog + whole(one) for one in MANY)) == read(whole(*MANY))
    assert len(read("".join(MANY[:3]))) == 3


def test_entities_are_refused(read):
    doctype = '<!DOCTYPE PubmedArticleSet [<!ENTITY x "y">]>'
    with pytest.raises(pubsift.PubsiftError, match="declares entities"):
        read(doctype + whole(article(1, "&x;")))
