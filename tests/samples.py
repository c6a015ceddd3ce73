"""The same two invented papers in each format that holds a citation."""

SAMPLES = {
    "ris": """Exported from a database

TY  - JOUR
T1  - Mäder's binding
  assay
A1  - Li, Q.
A1  - Ito, T.
JF  - Cells
Y1  - 2020/05//
SP  - 10
EP  - 19
N2  - It binds. The 95%
CI - was wide.
KW  - kinase
assay
DO  - https://doi.org/10.1000/a_b
AN  - 123456
DP  - NLM
ER  -

TY  - JOUR
TI  - Second
ER  -
""",
    "medline": """PMID- 123456
DP  - 2020 May
TI  - Mäder's binding
      assay
PG  - 10-19
LID - 10.1000/a_b [doi]
AB  - It binds. The 95%
      CI - was wide.
FAU - Li, Q.
AU  - Li Q
FAU - Ito, T.
JT  - Cells
OT  - kinase
OT  - assay

PMID- 7
TI  - Second
""",
    "enw": """%0 Journal Article
%A Li, Q.
%A Ito, T.
%D 2020
%T Mäder's binding assay
%J Cells
%P 10-19
%K kinase
assay
%X It binds.

The 95% CI - was wide.
%R 10.1000/a_b
%M 123456
%~ PubMed

%0 Journal Article
%T Second
""",
    "wos": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Li, Q.
   Ito, T.
TI Mäder's binding
   assay
SO Cells
DE kinase; assay
AB It binds. The 95% CI - was wide.
PY 2020
BP 10
EP 19
DI 10.1000/a_b
PM 123456
ER

PT J
TI Second
ER

EF
""",
    "bibtex": r"""% Written by me@example.org
@string{c = "Cel"}
@comment{not {an} entry}
@Article{a key,
  Title = "M{\"a}der's {binding} \textit{assay}",
  author = {Li, Q. and
     Ito, T.},
  journal = c # "ls", year = 2020, month = may, pages = {10--19},
  abstract = {It binds. The 95% CI - was wide.},
  keywords = {kinase, assay}, doi = {10.1000/a\_b}, pmid = {123456},
} @misc(, title = {Second})
""",
    "endnote xml": """<?xml version="1.0"?><xml><records><record>
<contributors><authors><author><style>Li, Q.</style></author><author>Ito, T.</author></authors>
<secondary-authors><author>Editor, E.</author></secondary-authors></contributors>
<titles><title><style>Mäder's </style><style face="italic">binding</style> assay</title>
<secondary-title>Cells</secondary-title></titles><pages>10-19</pages>
<keywords><keyword>kinase</keyword><keyword>assay</keyword></keywords>
<dates><year>2020</year></dates><accession-num>123456</accession-num>
<abstract>It binds. The 95% CI - was wide.</abstract><label>To read</label>
<electronic-resource-num>10.1000/a_b</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider></record>
<record><titles><title>Second</title></titles></record></records></xml>
""",
    "pubmed xml": """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>123456</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2020 May-Jun</MedlineDate></PubDate></JournalIssue>
<Title>Cells</Title></Journal><ArticleTitle>Mäder's <i>binding</i> assay</ArticleTitle>
<Pagination><MedlinePgn>10-19</MedlinePgn></Pagination>
<Abstract><AbstractText>It binds.</AbstractText>
<AbstractText>The 95% CI - was wide.</AbstractText></Abstract>
<AuthorList><Author><LastName>Li</LastName><ForeName>Q.</ForeName></Author>
<Author><LastName>Ito</LastName><ForeName>T.</ForeName></Author></AuthorList></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>9</PMID></CommentsCorrections>
</CommentsCorrectionsList>
<KeywordList><Keyword>kinase</Keyword><Keyword>assay</Keyword></KeywordList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/a_b</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Second</BookTitle></Book>
</BookDocument></PubmedBookArticle>
<DeleteCitation><PMID>8</PMID></DeleteCitation></PubmedArticleSet>
""",
    "csl": """[{"id": "a", "title": "Mäder's <i>binding</i> assay", "container-title": "Cells",
"author": [{"family": "Li", "given": "Q."}, {"family": "Ito", "given": "T."}],
"issued": {"date-parts": [[2020, 5]]}, "page": "10-19", "DOI": "10.1000/a_b",
"abstract": "It binds. The 95% CI - was wide.", "keyword": "kinase, assay", "note": "PMID: 123456"},
{"title": "Second", "type": "book"}]
""",
    "csv": """Title,Author Names,Source title,Publication Year,First Page,Last Page,Abstract,Author Keywords,DOI,Medline PMID
Mäder's binding assay,"Li, Q.; Ito, T.",Cells,2020.0,10,19,It binds. The 95% CI - was wide.,kinase; assay,doi:10.1000/a_b,123456
Second,,,,,,,,,
""",  # noqa: E501
}
PUBTATOR = "123456|t|First\n123456|a|Text.\n123456\t0\t5\tFirst\tGene\n\n7|t|Second\n7|a|\n"
