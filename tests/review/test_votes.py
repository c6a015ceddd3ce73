"""Two votes, maybe, the pilot, full texts and studies."""

import shutil
from dataclasses import replace

import pytest
from helpers import assert_refused, invented, reviewing, run, unlabelled

from pubsift import Project, PubsiftError, Record
from pubsift.review.studies import registrations

FULL = "full_text"


def exported(project, name="status"):
    return [record.extra.get(f"review_{name}", "") for record in project.records()]


def read_all(project, reviewer, decision="irrelevant", stage="abstract", only=None):
    numbers = []
    while paper := project.next(reviewer, stage, only=only):
        project.judge(paper, decision, reviewer=reviewer, stage=stage)
        numbers.append(paper.number)
    return numbers


def both(project, paper, first, second=None, **more):
    project.judge(paper, first, reviewer="Ann", **more)
    project.judge(paper, second or first, reviewer="Bob", **more)


@pytest.fixture
def team(project):
    project.add(unlabelled(invented(3, 3)))
    project.configure(votes=2)
    return project


@pytest.fixture
def passed(team):
    for paper in (1, 2, 3):
        both(team, paper, "relevant")
    return team


def test_a_paper_awaits_its_second_vote_and_is_then_offered_to_nobody(team):
    team.judge(1, "relevant", reviewer="Ann")
    both(team, 2, "irrelevant", reason="Rats")
    both(team, 3, "relevant", "irrelevant")
    both(team, 4, "relevant", "skip")
    assert exported(team)[:4] == ["awaiting vote", "irrelevant", "conflict", "awaiting vote"]
    assert [record.label for record in team.records()[:4]] == [None, 0, None, None]
    assert exported(team, "votes")[1:3] == [
        "Ann: irrelevant (Rats); Bob: irrelevant (Rats)",
        "Ann: relevant; Bob: irrelevant",
    ]
    assert team.status().stopping["Bob"].papers == 4
    assert sorted(read_all(team, "Cy", only="awaiting")) == [1, 4]
    assert sorted(read_all(team, "Bob")) == [5, 6]
    assert team.status().stopping["Cy"].papers == 2
    team.undo("Cy")
    assert team.next("Bob").number in (1, 4)


def test_without_votes_one_decides_and_everybody_is_offered_everything(project):
    project.add(unlabelled(invented(1, 1)))
    project.judge(1, "relevant", reviewer="Ann")
    assert exported(project)[0] == "relevant" and len(read_all(project, "Bob", "relevant")) == 2
    project.configure(votes=3)
    assert exported(project) == ["awaiting vote"] * 2
    project.configure(votes=1)
    assert exported(project) == ["relevant"] * 2 and project.next("Cy") is None


def test_a_second_reviewers_order_tells_nothing_of_the_first_ones_votes(team):
    team.judge(1, "relevant", reviewer="Bob")
    before = team.review.session("Bob").listing("unread", "").papers
    for paper in before[1:3]:
        team.judge(paper, "irrelevant", reviewer="Ann", note="secret")
    session = team.review.session("Bob")
    assert session.listing("unread", "").papers == before
    assert not session.search("secret") and not session.conflicts()


def test_an_imported_label_needs_no_vote_until_somebody_contradicts_it(team):
    team.add(relevant=[team.paper(1).record, team.paper(2).record])
    team.judge(1, "relevant", reviewer="Ann")
    team.judge(2, "irrelevant", reviewer="Ann")
    assert exported(team)[:2] == ["relevant", "awaiting vote"]
    assert read_all(team, "Bob", only="awaiting") == [2]


def test_maybe_goes_on_to_the_full_text_and_survives_an_export(team, tmp_path):
    for paper, other in enumerate(["maybe", "relevant", "irrelevant"], start=1):
        both(team, paper, "maybe", other)
    assert exported(team)[:3] == ["maybe", "relevant", "conflict"]
    assert [paper.number for paper in team.papers("relevant")] == [1, 2]
    assert read_all(team, "Ann", "relevant", FULL) == [1, 2]
    team.export(tmp_path / "out.ris")
    with Project(tmp_path / "other") as other:
        other.add(tmp_path / "out.ris")
        assert exported(other)[:3] == ["maybe", "relevant", "unread"]
        assert exported(other, "full_text_status") == [""] * 6


def test_all_read_the_pilot_first_and_get_its_kappa(project):
    project.add([*invented(2, 0, seed=1), *unlabelled(invented(20, 20))])
    project.configure(votes=1, pilot=3)
    small = project.review.store.protocols.pilot
    project.configure(pilot=4)
    for name, decisions in [("Ann", [1, 1, 0, 0]), ("Bob", [1, 0, 0, 0])]:
        read = []
        for decision in decisions:
            assert project.next_step(name).name == "pilot"
            project.judge(paper := project.next(name), decision, reviewer=name)
            read.append(paper.number)
        assert read[:3] == small and min(read) > 2 and paper.chosen == "random"
    assert project.next_step("Ann").name == "conflicts"
    project.judge(project.next("Cy"), 1, reviewer="Cy")
    assert not project.review.session("Cy").conflicts()
    both(project, project.next("Ann"), "relevant", "irrelevant")
    agreement = project.status().pilot.agreements[0]
    assert (agreement.papers, agreement.agreed, agreement.kappa) == (4, 3, 0.5)
    project.configure(pilot=0)
    assert project.status().pilot is None and project.next("Cy").number not in read


def test_full_texts_have_votes_conflicts_and_undo_of_their_own(passed):
    both(passed, 1, "relevant", stage=FULL, note="Table 2")
    both(passed, 2, "not retrieved", "relevant", stage=FULL)
    passed.judge(3, "irrelevant", reviewer="Ann", reason="Rats", stage=FULL)
    assert exported(passed, "full_text_status")[:4] == ["relevant", "conflict", "awaiting vote", ""]
    assert (exported(passed)[:3], exported(passed, "note")[0]) == (["relevant"] * 3, "")
    assert passed.next("Ann", FULL) is None and passed.next("Cy", FULL).number == 3
    passed.judge(2, "not retrieved", reviewer="Cy", stage=FULL, settles=True)
    assert [paper.number for paper in passed.papers("not retrieved", FULL)] == [2]
    assert [record.label for record in passed.records(stage=FULL)] == [1, None, None]
    assert [paper.number for paper in passed.undo("Bob")] == [2]
    assert [paper.number for paper in passed.undo("Bob", "abstract")] == [3]
    assert passed.status().prisma.sought == 2
    assert exported(passed, "full_text_votes")[2] == "Ann: irrelevant (Rats)"


def test_excluding_a_full_text_needs_a_reason_and_a_passed_abstract(passed):
    def exclude(paper, reason, name="Ann"):
        passed.judge(paper, "irrelevant", reviewer=name, reason=reason, stage=FULL)

    for paper, reason, cause in [(1, " ", "needs a reason"), (4, "Rats", "has not passed")]:
        with pytest.raises(PubsiftError, match=cause):
            exclude(paper, reason)
    with pytest.raises(PubsiftError, match="'maybe' is no decision on a full text"):
        passed.judge(1, "maybe", stage=FULL)
    both(passed, 1, "irrelevant", reason="RATS", stage=FULL)
    both(passed, 2, "irrelevant", reason="rats", stage=FULL)
    assert passed.status().prisma.reports_excluded == {"RATS": 2}

    passed.configure(protocol={"question": "Q", "reasons": ["Wrong design", "Rats"]})
    with pytest.raises(PubsiftError, match="Use one of: Wrong design, Rats"):
        exclude(3, "Rat")
    exclude(3, "rats")
    exclude(3, "wrong design", "Bob")
    assert passed.status().prisma.reports_excluded == {"Wrong design": 1, "Rats": 2}


def test_the_command_shows_judges_and_settles(passed, caplog):
    def judge(*arguments):
        return run("judge", passed.path, *arguments, "--stage", FULL, "--reviewer", "Cy")

    assert judge().stdout.startswith(f"1. {passed.paper(1).record.title}")
    assert judge("PMID 90000001", "irrelevant", "--reason", "Rats", "--settle").returncode == 0
    assert_refused(judge("cells OR study", "relevant"), "papers. Give one", status=2)
    assert exported(passed, "full_text_votes")[:2] == ["", "settled by Cy: irrelevant (Rats)"]
    assert passed.export(passed.path.with_name("out.csv"), decision="included") == 3
    assert "1 paper that the full text then ruled out" in caplog.text
    with pytest.raises(PubsiftError, match="of the stage full_text"):
        passed.records("not-retrieved")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("(nct 01234567; NCT01234567) ISRCTN: 12345678.", ["NCT01234567", "ISRCTN12345678"]),
        ("EUCTR2010-012345-11-DE, EudraCT 2010-012345-11", ["2010-012345-11"]),
        ("ChiCTR-TRC-12002345, CTRI/2019/01/017000", ["CHICTR-TRC12002345", "CTRI/2019/01/017000"]),
        ("NCT123, the receptor p75NTR, 2010-2012", []),
    ],
)
def test_a_registration_number_is_known_however_it_is_written(text, numbers):
    assert registrations(Record(abstract=text)) == numbers


def test_reports_of_one_trial_are_suggested_grouped_and_parted(project):
    papers = invented(4, 1)
    project.add([replace(one, extra={"si": "NCT01234567"}) for one in papers[1:]] + papers[:1])

    def groups():
        return [[paper.number for paper in study] for study in project.studies()]

    def suggested():
        return [(one.a, one.b) for one in project.suggested_studies()]

    assert suggested() == [(1, 2), (1, 3)]
    project.group(1, 2)
    project.group(3, 1)
    assert (groups(), suggested()) == ([[1, 2, 3], [5]], [])
    project.group(2, 1, same=False)
    assert (groups(), suggested()) == ([[1], [2, 3], [5]], [])
    assert run("studies", project.path, "--same", 5, 2).stdout.count("  + ") == 2
    assert len(set(exported(project, "study"))) == 2
    read_all(project, None, "relevant", FULL)
    assert (project.status().prisma.reports_included, len(groups())) == (4, 2)
    assert project.status().prisma.studies_included == 2


def test_copies_share_full_texts_studies_and_the_pilot(passed, tmp_path):
    with Project(shutil.copy(passed.path, tmp_path / "theirs.pubsift")) as theirs:
        passed.add(unlabelled(invented(2, 0, seed=1)))
        passed.judge(1, "irrelevant", reviewer="Ann", reason="Rats", stage=FULL)
        theirs.add(unlabelled(invented(3, 0, seed=2)))
        theirs.configure(pilot=6)
        theirs.judge(1, "irrelevant", reviewer="Bob", reason="rats", stage=FULL)
        theirs.group(2, 3)
        assert passed.add(theirs).judgements == theirs.add(passed).judgements == 1
        assert passed.add(theirs).known
        pilots = []
        for copy in (passed, theirs):
            assert list(copy.status().prisma.reports_excluded.values()) == [1]
            assert len(copy.studies()) == 1
            pilots.append([copy.paper(n).record.id for n in read_all(copy, "Cy", only="pilot")])
    assert pilots[0] == pilots[1] and len(pilots[0]) == 6


def test_the_routes_lead_two_reviewers_through_a_review(project):
    with reviewing(project.path) as served:

        def get(path, who="Ann", **query):
            query["reviewer"] = who
            return served.client.get(f"api/{path}", params=query).raise_for_status()

        def post(path, who="Ann", **body):
            return served.client.post(f"api/{path}?reviewer={who}", json=body).raise_for_status()

        def step(who="Ann"):
            step = get("overview", who).json()["step"]
            return step["name"], step["stage"], step["count"]

        assert step()[0] == "add" and get("state").json()["simple"]
        project.add([replace(p, keywords=["NCT01234567"]) for p in unlabelled(invented(3, 0))])
        post("settings", votes=2)
        assert step() == ("screen", "abstract", 3) and not get("state").json()["simple"]
        post("judgements", papers=[1, 2, 3], decision="maybe", note="Mine")
        assert step() == ("wait", "abstract", 3)
        assert get("next", "Bob", only="awaiting").json()["paper"]["judgement"] is None
        post("judgements", "Bob", papers=[1, 2, 3], decision="irrelevant", relevant=[1, 2])
        assert step() == ("conflicts", "abstract", 1)
        post("judgements", papers=[3], decision="irrelevant", settles=True)
        assert step() == ("full_text", FULL, 2)
        assert get("next", stage=FULL).json()["paper"]["earlier"]["note"] == "Mine"
        assert get("papers", "Bob", stage=FULL).json()["items"][0]["earlier"]["note"] == ""

        post("judgements", papers=[1, 2], decision="relevant", stage=FULL)
        post("judgements", "Bob", papers=[1, 2], decision="not retrieved", relevant=[1], stage=FULL)
        assert step() == ("conflicts", FULL, 1)
        assert get("state", "Bob", stage=FULL).json()["counts"]["not retrieved"] == 1
        assert get("conflicts", stage=FULL).json()["items"][0]["paper"]["number"] == 2
        assert post("undo", "Bob").json()["entry"]["stage"] == FULL
        post("judgements", "Bob", papers=[1, 2], decision="relevant", stage=FULL)
        assert step()[0] == "studies"
        assert get("studies").json()["suggestions"][0]["why"] == "Both name NCT01234567."
        assert len(post("studies", a=1, b=2, same=True).json()["studies"]) == 1
        assert step()[0] == "report"
        assert [stage["included"] for stage in get("overview").json()["stages"]] == [2, 2]
        assert get("prisma").json()["prisma"]["studies_included"] == 1
        assert get("report/prisma.svg").headers["content-type"] == "image/svg+xml"
        assert len(get("export", format="pmids", stage=FULL, decision="relevant").text.split()) == 2
        for path in ("report/other", "next?stage=fulltext", "next?only=x"):
            assert served.client.get(f"api/{path}").status_code == 400
