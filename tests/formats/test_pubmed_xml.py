import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pubsift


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
