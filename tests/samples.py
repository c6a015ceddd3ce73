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
    "eric": """OWN - ERIC
TI  - Mäder's binding assay
AU  - Li, Q.
AU  - Ito, T.
OT  - kinase
OT  - assay
JT  - Cells
AID - http://dx.doi.org/10.1000/a_b
OID - EJ1
PG  - 10-19
DP  - May 2020
AB  - It binds. The 95% CI - was wide.

OWN - ERIC
TI  - Second
""",
    "ovid tags": """<1. >
VN  - Ovid Technologies
DB  - Ovid MEDLINE(R)
UI  - 123456
AU  - Li, Q. 1,2,*
AU  - Ito, T. [Reprint Author]
TI  - Mäder's binding assay  [Article]
SO  - Cells. 12(1):10-19, 2020 May.
AB  - It binds. The 95% CI - was wide.
KW  - kinase;  assay
DO  - https://dx.doi.org/10.1000/a_b

<2. >
VN  - Ovid Technologies
TI  - Second
""",
    "ovid labels": """Database: Embase <1974 to 2021 Week 2>
Search Strategy:
1     binding.ti,ab. (2)

<1>
PMID
  123456 [https://www.ncbi.nlm.nih.gov/pubmed/?term=123456]
Author
  Li, Q.;  Ito,
  T.
Title
  Mäder's binding
  assay
Source
  Cells. 12 (1) (pp 10-19), 2020. Date of Publication: May 2020.
Abstract
  It binds. The 95%
  CI - was wide.
Keyword
  kinase
  assay
DOI
  https://dx.doi.org/10.1000/a_b


<2>
Title
  Second
""",
    "ovid table": """ORN,VN,DB,UI,AU,TI,SO,AB,PT,ID,DO
1,Ovid,Ovid MEDLINE(R),123456,"Li, Q.

Ito, T.",Mäder's binding assay,"Cells. 1:10-19, 2020.",It binds. The 95% CI - was wide.,,"kinase
assay",10.1000/a_b
2,Ovid,,,,Second,,,,,
""",
    "embase rows": """"SEARCH QUERY","binding:ti"
-------------

"TITLE","Mäder's binding assay"
"AUTHOR NAMES","Li, Q.","Ito, T."
"SOURCE","Cells (2020) 12:1 (10-19). Date of Publication: 1 May 2020"
"ABSTRACT","It binds. The 95% CI - was wide."
"AUTHOR KEYWORDS","kinase","assay"
"MEDLINE PMID","123456","http://www.ncbi.nlm.nih.gov/pubmed/123456"
"DOI","10.1000/a_b"

"TITLE","Second"
""",
    "embase text": """RECORD 1
TITLE
  Mäder's binding assay
AUTHOR NAMES
  Li, Q.;  Ito, T.
SOURCE
  Cells (2020) 12 (10-19). Date of Publication: 2020
ABSTRACT
  It binds. The 95% CI - was wide.
AUTHOR KEYWORDS
  kinase
  assay
MEDLINE PMID
  123456 (http://www.ncbi.nlm.nih.gov/pubmed/123456)
DOI
  10.1000/a_b

RECORD 2
TITLE
  Second
""",
    "cochrane": """Record #1 of 2
ID: CN-01
AU: Li, Q.
AU: Ito, T.
TI: Mäder's binding assay
SO: Cells
YR: 2020
PG: 10-19
PM: PUBMED 123456
KY: kinase;assay[checkword]
DOI: 10.1000/a_b
AB: It binds. The 95%
CI - was wide.

Record #2 of 2
TI: Second
""",
    "refworks": """RT Journal Article
SR 1
A1 Li,Q.;Ito,T.
T1 Mäder's binding assay
JF Cells
YR 2020
vo 12
OP 10-19
K1 kinase;assay
AB It binds. The 95%
CI - was wide.
DO 10.1000/a_b
PMID 123456

RT Book, Whole
T1 Second
""",
    "scopus text": """Scopus
EXPORT DATE: 02 March 2024

Li, Q., Ito, T.
7000001; 7000002
Mäder's binding assay
(2020) Cells, 12 (4 Pt 2), art. no. 7, pp. 10 - 19, Cited 2 times.
DOI: 10.1000/a_b
https://www.scopus.com/inward/record.uri?eid=1

ABSTRACT: It binds. The 95% CI - was wide.
AUTHOR KEYWORDS: kinase; assay
REFERENCES: Ito, T., Earlier work;
(2001) Cells, 1, pp. 1-2
PUBMED ID: 123456

[No author name available]
Second
(2021) Cells, Cited 0 times.

ABSTRACT: [No abstract available]
""",
    "pubmed text": """
1. Cells. 2020 May;12(1):10-19. doi: 10.1000/a_b. Epub 2019
Feb 26.

Mäder's binding
assay

[Article in German]

Li Q(1)(2), Ito
T(#)(2).

Author information:
(1)A lab.

Comment in
    Cells. 2020 Jun;12(2):1.

It binds. The 95%
CI - was wide.

Copyright © 2020 Somebody.

DOI: 10.1000/a_b
PMID: 123456  [Indexed for MEDLINE]

Conflict of interest statement: None.

7. Nor any other.


2. Cells. 2021 Jan 5. [Epub ahead of print]

Second

[No authors listed]

PMID: 7
""",
    "zotero rdf": """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:z="http://www.zotero.org/namespaces/export#" xmlns:dc="urn:dc" xmlns:bib="urn:bib">
<bib:Article rdf:about="#1"><z:itemType>journalArticle</z:itemType>
<dc:isPartOf rdf:resource="urn:issn:1"/><dc:isReferencedBy rdf:resource="#3"/>
<bib:authors><rdf:Seq>
<rdf:li><z:Person><z:surname>Li</z:surname><z:givenName>Q.</z:givenName></z:Person></rdf:li>
<rdf:li><z:Person><z:surname>Ito</z:surname><z:givenName>T.</z:givenName></z:Person></rdf:li>
</rdf:Seq></bib:authors><dc:subject>kinase</dc:subject>
<dc:subject><z:AutomaticTag><rdf:value>assay</rdf:value></z:AutomaticTag></dc:subject>
<dc:title>Mäder's binding assay</dc:title><dc:date>2020-05</dc:date><bib:pages>10-19</bib:pages>
<dc:abstract>It binds. The 95% CI - was wide.</dc:abstract>
<dc:description>PMID: 123456</dc:description></bib:Article>
<bib:Journal rdf:about="urn:issn:1"><dc:title>Cells</dc:title>
<dc:identifier>DOI 10.1000/a_b</dc:identifier></bib:Journal>
<z:Attachment rdf:about="#2"><z:itemType>attachment</z:itemType><dc:title>PDF</dc:title>
</z:Attachment><bib:Memo rdf:about="#3"><rdf:value>&lt;p&gt;Read.&lt;/p&gt;</rdf:value></bib:Memo>
<rdf:Description><z:itemType>preprint</z:itemType><dc:title>Second</dc:title></rdf:Description>
<z:Collection><dc:title>Mine</dc:title></z:Collection></rdf:RDF>
""",
}
DIFFERENCES = {  # where a format has no place for a field, or spells it otherwise
    "eric": {"pmid": None},
    "pubmed text": {"authors": ["Li Q", "Ito T"], "keywords": []},
}
PUBTATOR = "123456|t|First\n123456|a|Text.\n123456\t0\t5\tFirst\tGene\n\n7|t|Second\n7|a|\n"
