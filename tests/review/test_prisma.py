"""The PRISMA diagram, and what goes with it."""

import json
import re
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import csv_rows, invented, run, unlabelled
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from lxml import etree
from matplotlib.image import imread

from pubsift import Project, PubsiftError
from pubsift.errors import UsageError
from pubsift.review.importing import withdraw

FULL = "full_text"


def words_of(svg):
    return " ".join(text.text for text in etree.parse(svg).iter("{*}text"))


@pytest.fixture
def finished(project):
    papers = unlabelled(invented(12, 8))
    papers[0].retracted, papers[3].title, papers[3].authors = True, "=1+1 <b>", ["Roe, A", "Doe, B"]
    project.configure(protocol={"question": "Which?", "reasons": ["Cost $5 or $6", "<i>Rats"]})
    project.add(papers[:8], source="Embase", date="2026-01-31", strategy="1 a/\n2 b.tw.")
    project.add(papers[5:10], source="PubMed")
    project.add(papers[10:12], source="pubmed")
    project.add(papers[12:14], source="ICTRP", method="register")
    project.add([papers[0], *papers[14:18]], source="Reference lists", method="citation")
    project.add([papers[11], *papers[18:]], method="previous")
    numbers = {paper.record.pmid: paper.number for paper in project.papers()}
    fates = {0: 1, 1: 1, 2: 1, 3: "<i>rats", 4: "not retrieved", 14: 1, 15: "cost $5 or $6"}
    for place, paper in enumerate(papers[:18]):
        if place != 11:
            project.judge(numbers[paper.pmid], int(place in fates))
    for place, fate in fates.items():
        decision, reason = (fate, None) if fate in (1, "not retrieved") else (0, fate)
        project.judge(numbers[papers[place].pmid], decision, reason=reason, stage=FULL)
    project.group(1, 2)
    project.group(3, numbers[papers[19].pmid])
    return project


def test_the_diagram_has_every_box_of_an_updated_review_with_other_methods(finished, tmp_path):
    result = run("status", finished.path, "--json", "--folder", out := tmp_path / "report")
    prisma = json.loads(result.stdout)["prisma"]
    names = "identified excluded awaiting_vote sought not_retrieved assessed reports_included"
    assert [prisma[name] for name in names.split()] == [22, 10, 0, 7, 1, 6, 4]
    words = words_of(out / "prisma.svg")
    for box in [
        "Databases (n = 15) Embase (n = 8) PubMed (n = 7) Registers (n = 2) ICTRP (n = 2)",
        "Duplicate records removed (n = 4)",
        "Records screened (n = 13) Records excluded (n = 8) Reports sought for retrieval (n = 5)",
        "not retrieved (n = 1) Reports assessed for eligibility (n = 4)",
        "Reports excluded (n = 1) <i>Rats (n = 1)",
        "Citation searching (n = 5) Reference lists (n = 5) Reports sought for retrieval (n = 2)",
        "Reports excluded (n = 1) Cost $5 or $6 (n = 1)",
        "New studies included in review (n = 2) Reports of new included studies (n = 4)",
        "Studies included in previous version of review (n = 3)",
        "Total studies included in review (n = 5) Reports of total included studies (n = 7)",
        "duplicates (n = 1); excluded on title and abstract (n = 2)",
    ]:
        assert box in words.replace("\xa0", " ")
    assert imread(out / "prisma.png").shape[1] == 3 * int(
        etree.parse(out / "prisma.svg").getroot().get("width")
    )
    assert [(row["reason"], row["title"][:3]) for row in csv_rows(out / "excluded.csv")][1] == (
        "<i>Rats",
        "'=1",
    )
    assert csv_rows(out / "searches.csv")[0]["strategy"] == "1 a/\n2 b.tw."
    methods = (out / "methods.txt").read_text(encoding="utf-8")
    assert "Embase (last searched 2026-01-31, 8 records)" in methods
    assert "We included 2 studies, in 4 reports." in methods
    assert "Retracted, but among the included (90000000)" in run("status", finished.path).stdout


def test_the_page_shows_users_text_as_text_and_offers_each_part(finished, tmp_path, open_page):
    finished.status(tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    assert "Roe, A et al. =1+1 <b>." in page.inner_text("#excluded")
    assert "<i>Rats" in page.inner_text("#protocol") and page.locator("a[download]").count() == 5


def test_a_report_replaces_its_own_tables_and_no_others(project, tmp_path):
    for _ in range(2):
        project.status(folder=tmp_path)
    (tmp_path / "excluded.csv").write_text("pmid,label\n1,0\n")
    with pytest.raises(PubsiftError, match="file of papers"):
        project.status(folder=tmp_path)
    assert (tmp_path / "excluded.csv").read_text() == "pmid,label\n1,0\n"


def test_papers_left_after_a_stop_are_named_so_even_once_citations_are_chased(project, tmp_path):
    project.add(unlabelled(invented(4, 76)))
    project.configure(recall=0.5)
    project.review.session().judge([1, 2, 3, 4], "relevant", "model")
    assert (project.status().prisma.unread, project.next_step().name) == (76, "screen")
    project.review.session().judge(range(5, 51), "irrelevant", "model")
    project.add(unlabelled(invented(2, 0, seed=1)), method="citation")
    prisma = project.status(tmp_path / "a.svg").prisma
    assert (prisma.unread_after_stop, prisma.unread, project.next_step().name) == (30, 2, "new")
    assert re.search(
        r"before screening.*automation.*stopping test \(n = 30\)", words_of(tmp_path / "a.svg")
    )
    while paper := project.next(only="new"):
        assert not project.status().lasting_stops
        project.judge(paper, "irrelevant")
    assert "met in search round 1" in str(project.status().lasting_stops)
    assert (project.status().prisma.unread, project.next_step().name) == (0, "full_text")


PAPERS = unlabelled(invented(9, 0))
places = st.integers(0, 40)
names = st.sampled_from(["Ann", "Bob", "Cy"])
methods = st.sampled_from(["database", "database", "register", "citation", "website", "previous"])
ABSTRACTS = ["relevant"] * 4 + ["maybe", "irrelevant", "skip", "unread"]
TEXTS = ["relevant", "relevant", "irrelevant", "irrelevant", "not retrieved", "skip"]


class Review(RuleBasedStateMachine):
    """Whatever is done, the boxes add up, and they agree with the exported papers."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(Path(self.folder.name, "r.pubsift"))
        self.store, self.copy = self.project.review.store, Path(self.folder.name, "c.pubsift")

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def record(self, place):
        return 1 + place % self.store.papers.records

    @initialize(votes=st.sampled_from([None, 1, 2]))
    def start(self, votes):
        self.project.add([*invented(3, 0), *PAPERS[3:5]])
        self.project.configure(votes=votes)
        shutil.copy(self.project.path, self.copy)

    @rule(chosen=st.sets(st.integers(0, 8), min_size=1, max_size=3), method=methods)
    def add(self, chosen, method):
        self.project.add([replace(PAPERS[n], id=f"{method}-{n}") for n in chosen], method=method)

    @rule(place=places, who=st.sets(names, min_size=1), decision=st.sampled_from(ABSTRACTS))
    def screen(self, place, who, decision):
        for name in sorted(who):
            self.project.judge(self.record(place), decision, reviewer=name)

    @rule(
        place=places,
        who=st.sets(names, min_size=1),
        decision=st.sampled_from(TEXTS),
        reason=st.sampled_from(["Rats", "rats", "Design"]),
        settles=st.sampled_from([False, False, True]),
    )
    def assess(self, place, who, decision, reason, settles):
        sought = self.project.papers(stage=FULL)
        for name in sorted(who) if sought else []:
            paper = sought[place % len(sought)]
            self.project.judge(
                paper, decision, reviewer=name, reason=reason, stage=FULL, settles=settles
            )

    @rule(name=names)
    def undo(self, name):
        self.project.undo(name)

    @rule(votes=st.integers(1, 3))
    def need(self, votes):
        self.project.configure(votes=votes)

    @rule(a=places, b=places, same=st.booleans(), as_study=st.booleans())
    def link(self, a, b, same, as_study):
        with suppress(UsageError):  # one paper twice, or two that were judged apart
            if as_study:
                self.project.group(self.record(a), self.record(b), same=same)
            else:
                self.project.review.session().settle_duplicate(self.record(a), self.record(b), same)

    @rule(place=places, withdrawn=st.booleans())
    def withdraw(self, place, withdrawn):
        withdraw(self.store, 1 + place % len(self.store.imports.all()), withdrawn)

    @rule(place=places, method=methods)
    def describe(self, place, method):
        if log := self.project.sources():
            self.project.describe(log[place % len(log)].id, method=method)

    @rule(paper=st.integers(1, 3), decision=st.sampled_from(TEXTS))
    def merge_a_copy(self, paper, decision):
        with Project(self.copy) as theirs:
            theirs.judge(paper, decision, reviewer="Bob", reason="RATS", stage=FULL)
        with Project(shutil.copy(self.copy, f"{self.copy}-mirror")) as mirror:
            mirror.add(self.project)
            self.project.add(self.copy)
            # Each copy spells a reason as it first met it.
            ours, theirs = (
                json.loads(json.dumps(copy.status().to_dict()["prisma"]).lower())
                for copy in (self.project, mirror)
            )
            assert ours == theirs

    @invariant()
    def the_boxes_add_up(self):
        status = self.project.status()
        whole, columns = status.prisma, (status.prisma.databases, status.prisma.other_methods)
        for flow in (whole, *columns):
            numbers = {name: n for name, n in vars(flow).items() if isinstance(n, int)}
            assert min(numbers.values()) >= 0
            assert flow.identified == sum(n for way in flow.sources.values() for n in way.values())
            unread = flow.unread + flow.unread_after_stop
            assert flow.identified == flow.duplicates + unread + flow.screened
            assert (
                flow.screened == flow.excluded + flow.awaiting_vote + flow.conflicts + flow.sought
            )
            assert flow.sought == flow.not_retrieved + flow.not_yet_assessed + flow.assessed
            assert flow.assessed == sum(flow.reports_excluded.values()) + flow.reports_included
        for name in numbers:
            assert getattr(whole, name) == sum(getattr(column, name) for column in columns)
        assert whole.total_reports == whole.previous_reports + whole.reports_included
        assert whole.total_studies == whole.previous_studies + whole.studies_included
        assert whole.studies_included <= whole.reports_included
        assert len({reason.lower() for reason in whole.reports_excluded}) == len(
            whole.reports_excluded
        )

        texts = Counter(
            r.extra["review_full_text_status"] for r in self.project.records(stage=FULL)
        )
        assert (texts.total(), texts["relevant"]) == (whole.sought, whole.reports_included)
        if not whole.is_update:
            states = Counter(record.extra["review_status"] for record in self.project.records())
            assert whole.identified == status.total.records
            assert whole.identified - whole.duplicates == states.total()
            assert whole.excluded == states["irrelevant"]
            assert whole.awaiting_vote == states["awaiting vote"]


TestReview = Review.TestCase
TestReview.settings = settings(max_examples=25, stateful_step_count=30, phases=[Phase.generate])
