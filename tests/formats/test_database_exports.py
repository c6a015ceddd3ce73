"""What is particular to one database's export, and results that can't be right."""

import json

import pytest
from samples import SAMPLES

from pubsift import PubsiftError, Record


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("J. Am. Cells. 12(1):101-9, 2019 Mar.", "J. Am. Cells|2019|12|1|101-9"),
        ("Cells. 12 Suppl 1:S4, 2019.", "Cells|2019|12 Suppl 1||S4"),
        ("Cells. 201(2-3):327-334, November 15, 2004.", "Cells|2004|201|2-3|327-334"),
        ("Cells. Vol.12(1), Mar 2019, pp. 101-109.", "Cells|2019|12|1|101-109"),
        ("Cells. 12 (1) (no pagination), 2019. Article Number: 5.", "Cells|2019|12|1|"),
        ("Cells. Conference: A 2018. Rome. 3 (Suppl 1) (pp A2), 2019.", "Cells|2019|3|Suppl 1|A2"),
        ("Cells January/February 2010;14(1):56", "Cells|2010|14|1|56"),
        ("Cells. 2020 Apr 1;106:e314-e327. doi: 10.1000/2.", "Cells|2020|106||e314-e327"),
        ("Cells (Basel) (2019) 12:1 Article Number: 5.", "Cells (Basel)|2019|12|1|"),
        ("Cells. 2020 Apr 29.", "Cells|2020|||"),
        ("Cells.", "Cells|None|||"),
    ],
)
def test_a_citation_in_one_line_is_taken_apart(read, source, parts):
    (paper,) = read(f"<1>\nTitle\n  A\nSource\n  {source}\n")
    assert f"{paper.journal}|{paper.year}|{paper.volume}|{paper.issue}|{paper.pages}" == parts


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        (
            'Cites,Authors,Title,Year,Source\n3,"Q Li, TA Ito",A,2020,Cells\n',
            {"journal": "Cells", "authors": ["Q Li", "TA Ito"]},
        ),
        ("Title,Source\nA,Embase\n", {"journal": "", "extra": {"Source": "Embase"}}),
        ("Publication ID,Title,PubYear,Pagination\npub.1,A,2020,10-19\n", {"pages": "10-19"}),
        (
            "id,display_name,doi,authorships.author.display_name\nW1,A,,Q Li|T Ito\n",
            {"title": "A", "authors": ["Q Li", "T Ito"]},
        ),
        (
            "Item Title,Item DOI,Authors\nA,10.1000/a,Qi McLeodÉva Ito Jr.Tom Li\n",
            {"doi": "10.1000/a", "authors": ["Qi McLeod", "Éva Ito Jr.", "Tom Li"]},
        ),
        (
            "NCT Number,Study Title,Brief Summary,First Posted\nNCT1,A,B,2020-05-01\n",
            {"id": "NCT1", "title": "A", "abstract": "B", "year": 2020},
        ),
        (
            "<clinical_study><id_info><nct_id>NCT1</nct_id></id_info><brief_title>A</brief_title>"
            "<brief_summary><textblock>B</textblock></brief_summary></clinical_study>",
            {"id": "NCT1", "title": "A", "abstract": "B"},
        ),
        (
            json.dumps([{"protocolSection": {"one": {"nctId": "NCT1", "briefTitle": "A"}}}]),
            {"id": "NCT1", "title": "A"},
        ),
        (
            "<Trials_downloaded_from_ICTRP><Trial><TrialID>ISRCTN1\n</TrialID><Public_title/>"
            "<Scientific_title>A</Scientific_title><Condition>Pain&lt;br&gt;Cramp</Condition>"
            "<Primary_outcome>Sleep</Primary_outcome></Trial></Trials_downloaded_from_ICTRP>",
            {"title": "A", "abstract": "Condition: Pain Cramp Primary outcome: Sleep"},
        ),
        (
            "<1>\nUnique Identifier\n  123456\nStatus\n  MEDLINE\nAuthors\n  Li Q.  Ito T.\n"
            "Title\n  A\nMeSH Subject Headings\n  Dogs\n  *Mice/ge [Genetics]\n",
            {
                "pmid": "123456",
                "authors": ["Li Q.", "Ito T."],
                "mesh": ["Dogs", "*Mice/Genetics"],
            },
        ),
        (
            "<1>\nTitle\n  A\nAuthors Full Name\n  Li, Qi; Ito, Tom.\n"
            "Publication Type\n  Journal Article. Retracted Publication.\n",
            {"authors": ["Li, Qi", "Ito, Tom"], "retracted": True},
        ),
        (
            "longDBName,title,publicationDate,contributors,source\nERIC,A,20200101,Li ; Ito,B",
            {"authors": ["Li", "Ito"], "journal": "B", "year": 2020},
        ),
        (
            "Work ID,Title,Author,Source\nW1,A,Qi Li|Tom Ito,Cells\n",
            {"id": "W1", "authors": ["Qi Li", "Tom Ito"], "journal": "Cells"},
        ),
        ("<1>\nAccession Number\n  123456\nTitle\n  A\n", {"id": "123456", "pmid": None}),
        ("PMID- 1\nTI  - A\nOAB - B\n", {"abstract": "B", "extra": {}}),
        (
            "1. Tea.\n\nLi Q(1).\n\nIn: Pearls [Web]. Rome: A Press; 2023 Jan.\n\nB\n\nPMID: 1",
            {"title": "Tea.", "year": 2023, "abstract": "B"},
        ),
        (
            "Cells. 2020;1:2.\n\nA\n\nPatients with COPD, and others, were seen.\n\nPMID: 1\n",
            {"authors": [], "abstract": "Patients with COPD, and others, were seen."},
        ),
        ("1: Li Q. A. Cells. 2020;1:2. PMID:\n123456; PMCID: PMC1.\n", {"pmid": "123456"}),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else repr(value)[:25],
)
def test_each_export_gives_its_fields(read, content, fields):
    (paper,) = read(content, fetch=False)
    assert {name: getattr(paper, name) for name in fields} == fields


@pytest.mark.parametrize(
    "content",
    [
        r"@article{k, title = {5x10$^{9}$ Ca$^{2+}$}}",
        r"@article{k, title = {$5x10^9$ Ca\textsuperscript{2+}}}",
        r"@article{k, title = {5x10\textsuperscript{9} Ca2+}}",
        '[{"title": "5x10<sup>9</sup> Ca<sup>2+</sup>", "container-title": "Cells"}]',
        '<xml><record><title><style>5x10</style><style face="superscript">9</style><style> Ca'
        '</style><style face="superscript">2+</style></title></record></xml>',
    ],
)
def test_an_exponent_does_not_run_on_from_its_number(read, content):
    assert read(content)[0].title == "5x10^9 Ca2+"


@pytest.mark.parametrize(
    "content",
    [
        "TI  - A\nAB  - B\n\nTI  - C\nAB  - D\n",
        "TY  - JOUR\nTI  - A\nPY  - 2001\nTI  - C\nPY  - 2002\nER  -\n",
        "PMID- 1\nTI  - A\nAB  - B\n\nTI  - C\n",
        "<1>\nAuthor\n  Li Q\nTitle\n  A\nAuthor\n  Ito T\nTitle\n  C\n",
        "RT Book\nT1 A\nYR 2001\n\nT1 C\nYR 2002\n",
        SAMPLES["pubmed text"].replace("PMID: 123456", ""),
        "TITLE,A,C\nABSTRACT,B,D\n",
    ],
    ids=lambda content: repr(content[:25]) if isinstance(content, str) else "bytes",
)
def test_one_record_that_holds_several_is_refused(read, content):
    with pytest.raises(PubsiftError, match=r"in\.dat:\d+: .*several"):
        read(content)


def test_a_title_in_two_languages_is_one_record(read):
    (paper,) = read("TY  - JOUR\nAU  - Li\nTI  - Tea\nAB  - B\nTI  - Té\nAB  - D\nER  -\n")
    assert paper.title == "Tea"


@pytest.mark.parametrize(
    ("content", "is_reported"),
    [
        ("name,abstract\nA,B\n", True),
        ("doi,heading\n10.1000/a,On the uses of barley tea\n", True),
        ("pmid,label,set\n123456,1,train\n", False),
        ("10.1000/a\n", False),
        ("title,abstract\n,B\nC,D\n", False),
    ],
)
def test_a_file_without_any_title_is_read_with_a_warning(read, caplog, content, is_reported):
    assert read(content, fetch=False)
    assert ("no record has a title" in caplog.text) == is_reported


ODD_DOI = "10.1002/(SICI)1096-9(199606)26:6<425::AID-M>3.0.CO;2-A"


@pytest.mark.parametrize(
    "content",
    [
        f"10.1000/a\n{ODD_DOI}\n",
        f"10.1000/a, {ODD_DOI}",
        f"10.1000/a;{ODD_DOI};",
        f"My papers\n\nDOI: 10.1000/a # good\nhttps://doi.org/{ODD_DOI}\n",
        f"doi\n10.1000/a\n{ODD_DOI}\n",
        f'["10.1000/a", "{ODD_DOI}"]',
    ],
)
def test_a_list_of_dois_as_people_type_it(read, content):
    assert read(content, fetch=False) == [Record(doi="10.1000/a"), Record(doi=ODD_DOI)]


def test_a_list_may_mix_dois_with_pmids_and_give_labels(read):
    papers = read("10.1000/a,1\n12345678,0\ndoi:10.1000/b\texclude\n", fetch=False)
    assert [(p.id, p.label) for p in papers] == [
        ("10.1000/a", 1),
        ("12345678", 0),
        ("10.1000/b", 0),
    ]


def test_columns_added_to_a_table_of_tags_keep_their_meaning(read):
    (paper,) = read("ORN,TI,IS,Abstract,Included\n1,A,1234-5678,B,yes\n")
    assert (paper.title, paper.abstract, paper.label) == ("A", "B", 1)
    assert paper.extra["issn"] == "1234-5678"


def test_a_cover_with_a_title_and_an_author_is_no_paper(read):
    assert len(read("Title,My search\nAuthor,Me\n\npmid,abstract\n111111,A\n222222,B\n")) == 2


def test_whos_list_is_read_though_its_root_is_open_but_not_if_a_trial_is_cut(read, caplog):
    trial = "<Trial><TrialID>1</TrialID><Public_title>A&#x1F;B\x0bC</Public_title></Trial>\n"
    content = f"<Trials_downloaded_from_ICTRP>\n{trial * 2}"
    assert [paper.title for paper in read(content)] == ["A B C"] * 2
    assert "check the number of trials" in caplog.text
    with pytest.raises(PubsiftError, match="broken XML"):
        read(content[:-12])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("database,hits\nPubMed,12\nEmbase,30\n", "a table with no column named title"),
        ("TY  - JOUR\nAU  - Li Q\nER  -\n" * 2, "no record in it has a title"),
    ],
)
def test_a_file_in_which_nothing_names_a_paper_is_refused(read, content, message):
    with pytest.raises(PubsiftError, match=message):
        read(content)
