"""Full texts in a project: each finds its paper or waits, and travels with its copy."""

import io
import shutil
import zipfile
from dataclasses import replace

import pytest
from articles import HUMMING, TEA, WOOL, as_bioc, as_jats, as_pdf, locked, pdf, scanned
from helpers import SHARED, assert_refused, csv_rows, needs_shared, run
from hypothesis import given, settings
from hypothesis import strategies as st

from pubsift import Project, PubsiftError, Record
from pubsift.formats.documents.reading import read_full_text
from pubsift.review.importing import withdraw

REAL = SHARED / "corpora" / "fulltext"
PROSE = "A line of the ordinary text, of which an article has more than of any other kind."


@pytest.fixture
def project(project):
    project.add([TEA, WOOL, HUMMING])
    return project


@pytest.fixture
def drop(project, tmp_path):
    def dropped(content, name="download.pdf", to=project, **options):
        (tmp_path / name).write_bytes(content)
        (file,) = to.full_texts.add(tmp_path / name, **options).files
        return file

    return dropped


def placed(project):
    documents = project.full_texts.documents()
    return {one.name: one.paper and project.paper(one.paper).record.id for one in documents}


@pytest.mark.parametrize(
    ("content", "paper", "by"),
    [
        (as_pdf(TEA.title, "https://doi.org/10.5555/INV.11"), 1, "DOI"),
        (as_pdf("Gerstentee gegen Wadenkraempfe", "Ida Varnholt", f"DOI {TEA.doi}"), 1, "DOI"),
        (as_pdf(WOOL.title, f"As was shown (doi:{TEA.doi}), tea helps."), 2, "title"),
        (as_pdf("Mittens of wool for stiff fingers", "R. Oblatt", "PMID: 99000012"), 2, "PMID"),
        (as_pdf(TEA.title, "https://doi.org/10.5555/inv.", "11"), 1, "DOI"),
        (
            pdf([("Affective and Invented Disorders", 14), PROSE, (WOOL.title, 13), PROSE]),
            2,
            "title",
        ),
        (as_pdf(HUMMING.title.upper()), 3, "title"),
        (as_pdf(HUMMING.title, size=10), 3, "title"),
        (as_pdf(TEA.title.replace("ised", "ized")), 1, "title"),
        (as_jats("Another wording", pmid=WOOL.pmid), 2, "PMID"),
        (as_jats(HUMMING.title, doi="10.5555/new", surname="Tessarine"), 3, "title"),
        (as_bioc("Another wording", **{"article-id_doi": TEA.doi}), 1, "DOI"),
    ],
    ids=range(12),
)
def test_a_file_finds_its_paper_whatever_its_name_says(drop, content, paper, by):
    file = drop(content, name="10.5555_inv.12.pdf")
    assert (file.state, file.document.paper, file.document.matched_by) == ("attached", paper, by)


@pytest.mark.parametrize(
    ("content", "candidates"),
    [
        (as_pdf(f"Correction to: {TEA.title}", f"https://doi.org/{TEA.doi}", "Varnholt"), {1}),
        (as_pdf("Comment on:", HUMMING.title, size=10), {3}),
        (as_pdf("Tea is no cure for anything", "Original article:", f"DOI {TEA.doi}"), {1}),
        (as_pdf("Tea is no cure for anything", f"We read {TEA.doi} with interest."), {1}),
        (as_pdf("Tea is no cure for anything", "By Ulmquist", f"DOI {TEA.doi}"), {1}),
        (as_pdf("Tea is no cure at all", "Sir, Varnholt et al. err.", f"DOI {TEA.doi}"), {1}),
        (as_pdf("Tea is no cure at all", f"1. Varnholt I. {TEA.title}.", f"DOI {TEA.doi}"), {1}),
        (as_pdf(TEA.title.replace("older", "young")), {1}),
        (as_pdf(f"{HUMMING.title} protocol"), {3}),
        (as_pdf(TEA.title, "DOI 10.5555/preprint"), {1}),
        (as_pdf(HUMMING.title, f"DOI {TEA.doi}"), {1, 3}),
        (as_jats("Some title", doi=TEA.doi, pmid=WOOL.pmid), {1, 2}),
        (as_jats(HUMMING.title, surname="Ulmquist"), {3}),
        (as_pdf("The migration of eels in shallow lakes"), set()),
    ],
    ids=range(14),
)
def test_a_doubtful_file_waits_with_its_candidates(project, drop, content, candidates):
    file = drop(content)
    assert (file.state, file.document.paper) == ("doubtful" if candidates else "unmatched", None)
    (waiting,) = project.full_texts.waiting()
    assert set(waiting.candidates) == candidates
    assert waiting.why in file.message


def test_of_two_papers_with_one_title_only_an_identifier_tells_which(project, drop):
    project.add([replace(TEA, id="", pmid=None, doi="10.5555/meeting.4")])
    assert drop(as_pdf(TEA.title, "Ida Varnholt")).state == "doubtful"
    assert drop(as_pdf(TEA.title, "doi:10.5555/meeting.4")).document.paper == 4


def test_a_scan_is_kept_and_said_to_be_one_and_only_its_name_can_place_it(drop):
    file = drop(scanned(), "12.pdf")
    assert (file.state, file.document.has_text) == ("unmatched", False)
    assert "scanned" in file.message
    assert drop(scanned() + b"\n", "10.5555%2Finv.12.pdf").document.paper == 2


def test_a_choice_by_hand_can_be_changed_undone_and_is_not_overruled(project, drop):
    texts, content = project.full_texts, as_pdf(TEA.title)
    document = drop(content).document
    assert drop(content, "again.pdf").state == "known"
    assert texts.place(document, project.paper(2)).matched_by == "hand"
    assert drop(content).document.paper == 2
    texts.place(document, None)
    assert drop(content).state == "doubtful"
    assert drop(content, paper=3).document.paper == 3
    assert (len(texts.documents()), texts.content(document)) == (1, content)
    texts.remove(document)
    assert texts.documents() == []
    with pytest.raises(PubsiftError, match="no document"):
        texts.read(document)
    assert texts.read(drop(content).document).title == TEA.title


def test_a_file_follows_its_record_when_papers_are_merged_and_parted(project, drop):
    document, session = drop(as_pdf(HUMMING.title)).document, project.review.session()
    session.settle_duplicate(2, 3, same=True)
    assert project.full_texts.documents(2)[0].number == document.number
    session.settle_duplicate(2, 3, same=False)
    assert [len(project.full_texts.documents(paper)) for paper in (2, 3)] == [0, 1]


def test_an_export_names_the_file_and_adding_it_elsewhere_does_not(project, drop, tmp_path):
    drop(scanned(), "scan.pdf", paper=1)
    drop(as_jats(TEA.title), "=tea.xml")
    project.export(tmp_path / "out.csv")
    assert [row["review_full_text"] for row in csv_rows(tmp_path / "out.csv")] == [
        "'=tea.xml",
        "",
        "",
    ]
    with Project(tmp_path / "other.pubsift") as other:
        other.add(tmp_path / "out.csv")
        assert "review_full_text" not in other.records()[0].extra


def test_the_passages_of_each_criterion_point_into_the_text(project, drop):
    criteria = ["Randomised trials", "Swimmers aged 65 or over"]
    (project.path.parent / "p.toml").write_text(
        f'question = "Does tea help?"\ninclude = {criteria}\nexclude = ["Zebrafish embryos"]'
    )
    project.configure(protocol=project.path.parent / "p.toml")
    document = drop(as_jats(TEA.title)).document
    found = project.full_texts.passages(document)
    texts = [passage.text for _, passage in project.full_texts.read(document).passages()]
    assert found["Randomised trials"][0].sentence.startswith("Allocation was randomized")
    assert found[criteria[1]][0].sentence.startswith("We recruited sixty")
    assert found["Zebrafish embryos"] == []
    assert all(one.sentence in texts[one.number] for each in found.values() for one in each)


def test_a_file_past_the_limit_is_refused(drop, monkeypatch):
    monkeypatch.setattr("pubsift.formats.streams.limits.DOCUMENT_BYTES", 1 << 20)
    file = drop(as_pdf(TEA.title) + bytes(1 << 20))
    assert file.state == "refused"
    assert "limit for a full text is 1 MB" in file.message


def test_the_command_takes_a_folder_names_each_fault_and_loses_no_good_file(project, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("inner/wool.nxml", as_jats(WOOL.title))
    late = Record(title="The migration of eels in shallow northern lakes")
    files = {
        "a.pdf": as_pdf(TEA.title),
        "b.zip": archive.getvalue(),
        "locked.pdf": locked(),
        "notes.txt": b"To do",
        "unsure.pdf": as_pdf(f"Erratum: {HUMMING.title}"),
        "eels.pdf": as_pdf(late.title),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    project.judge(3, "relevant")

    result = run("fulltext", project.path, folder)
    assert_refused(result, "locked.pdf: this PDF is locked", "Attached 2 files", "notes.txt")
    assert "unsure.pdf: not attached" in result.stderr
    assert f"paper 3: {HUMMING.title}" in result.stderr
    project.add([late])
    listed = run("fulltext", project.path)
    assert listed.stdout.startswith(f"3\t{HUMMING.title}\thttps://")
    answer = [folder / "unsure.pdf", "--paper", TEA.doi, "--remove", "a.pdf"]
    assert run("fulltext", project.path, *answer).returncode == 0
    assert placed(project) == {"wool.nxml": WOOL.id, "unsure.pdf": TEA.id, "eels.pdf": late.id}
    assert {path.name for path in tmp_path.iterdir()} == {"texts", project.path.name}


def test_files_and_their_places_travel_between_copies_either_way(project, drop, tmp_path):
    texts = project.full_texts
    for name in ("moved", "removed", "disputed"):
        drop(as_pdf(f"Nothing that is known, and {name}"), name)
    with Project(shutil.copy(project.path, tmp_path / "theirs.pubsift")) as theirs:
        theirs.add([late := Record(title="The migration of eels in shallow northern lakes")])
        drop(as_pdf(late.title), "eels", to=theirs)
        theirs.full_texts.place(1, 2)
        theirs.full_texts.remove(2)
        theirs.full_texts.place(3, 1)
        project.add([Record(title="A paper that takes the number of the eels")])
        drop(as_pdf(TEA.title), "tea")
        texts.place(3, 3)

        before = shutil.copy(project.path, tmp_path / "before.pubsift")
        project.add(theirs.path)
        theirs.add(before)
        wanted = {"moved": WOOL.id, "disputed": None, "tea": TEA.id, "eels": late.id}
        assert placed(project) == placed(theirs) == wanted
        assert project.add(theirs.path).known
    eels = next(one for one in texts.documents() if one.name == "eels")
    assert (texts.content(eels), texts.read(eels).title) == (as_pdf(late.title), late.title)


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 1), st.sampled_from([0, 1, 2, None, "sync"])))
)
def test_after_any_steps_merged_copies_agree_and_hold_each_file_whole(tmp_path_factory, steps):
    """A step gives a file to a paper, lets it wait (None), removes it (0), or merges the copies."""
    folder = tmp_path_factory.mktemp("copies")
    contents = {f"{n}.xml": as_jats(f"Nothing known, part {n}") for n in range(2)}
    with Project(folder / "a") as a:
        a.add([TEA, WOOL])
        with Project(shutil.copy(a.path, folder / "b")) as b:
            for is_a, file, step in steps:
                (one, other), name = (a, b) if is_a else (b, a), f"{file}.xml"
                if step == "sync":
                    one.add(other.path)
                    continue
                (folder / name).write_bytes(contents[name])
                document = one.full_texts.add(folder / name).files[0].document
                if step == 0:
                    one.full_texts.remove(document)
                else:
                    one.full_texts.place(document, step)
            before = shutil.copy(a.path, folder / "before")
            a.add(b.path)
            b.add(before)
            assert placed(a) == placed(b)
            for texts in (a.full_texts, b.full_texts):
                assert all(texts.content(one) == contents[one.name] for one in texts.documents())


def test_withdrawing_a_colleagues_copy_takes_its_files_out(project, drop, tmp_path):
    with Project(shutil.copy(project.path, tmp_path / "theirs.pubsift")) as theirs:
        drop(as_pdf(TEA.title), to=theirs)
    (number,) = project.add(theirs.path).imports
    assert placed(project) == {"download.pdf": TEA.id}
    withdraw(project.review.store, number)
    assert placed(project) == {}
    project.add(theirs.path)
    assert placed(project) == {"download.pdf": TEA.id}


@needs_shared
@pytest.mark.parametrize("known", ["doi", "title"])
def test_real_files_under_other_names_find_their_papers_among_real_records(
    project, tmp_path, known
):
    (folder := tmp_path / "texts").mkdir()
    truth = {}
    for number, path in enumerate(sorted(REAL.iterdir())):
        marked = path.with_suffix(".xml") if path.suffix == ".pdf" else path
        text = read_full_text(marked.read_bytes(), "a")
        fields = {"doi": text.doi} if known == "doi" and text.doi else {"title": text.title}
        truth[str(number)] = Record(**fields)
        shutil.copy(path, folder / str(number))
    project.add(SHARED / "formats" / "medline" / "pubmed_balloon_catheter.nbib")
    project.add(list({record.id: record for record in truth.values()}.values()))
    project.full_texts.add(folder)
    assert placed(project) == {name: record.id for name, record in truth.items()}
