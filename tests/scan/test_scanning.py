import gzip
import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import SHARED, assert_refused, invented, json_lines, needs_shared, run, unlabelled

import pubsift
from pubsift import Record


def ids(rows):
    return [row["id"] for row in rows]


def as_rank_writes(records, tmp_path):
    pubsift.write(records, tmp_path / "ranked.jsonl")
    return json_lines(tmp_path / "ranked.jsonl")


def assert_same(rows, expected):
    scores = [[row.pop("score") for row in part] for part in (rows, expected)]
    np.testing.assert_allclose(*scores, atol=1e-4)
    assert rows == expected


@pytest.mark.parametrize("top", [None, 7, 250, 1000])
def test_it_gives_what_rank_gives(scan, papers, model, tmp_path, top):
    ranking = model.rank(papers)
    result, rows = scan(top=top)
    assert_same(rows, as_rank_writes(ranking[:top] if top else ranking.kept, tmp_path))
    assert (result.records, result.files, result.written) == (300, 3, len(rows))


def test_the_best_may_all_lie_in_one_of_many_files(scan, put, model):
    relevant = unlabelled(invented(200, 0, seed=99))
    put(1, relevant)
    for number in range(2, 40):
        put(number, unlabelled(invented(0, 2, seed=number)))
    rows = scan(top=150)[1]
    assert ids(rows) == [paper.id for paper in model.rank(relevant)[:150]]
    assert all(row["abstract"] and row["why"] for row in rows)


def test_files_of_other_formats_are_scanned_too(scan, folder, model, caplog):
    papers = [replace(paper, pmid=None, id=f"r{i}") for i, paper in enumerate(invented(9, 21, 4))]
    for part, name in enumerate(["a.ris", "b.csv", "c.jsonl.gz"]):
        pubsift.write(papers[part::3], folder / name)
    (folder / "README").write_text("Notes on these exports")
    result, rows = scan(top=30)
    assert ids(rows) == [paper.id for paper in model.rank(papers)]
    assert result.damaged == []
    assert f"Passed over, as not papers: {folder / 'README'}." in caplog.text


def test_an_update_replaces_a_record_even_if_it_then_scores_low(scan, put):
    relevant, irrelevant = invented(3, 0, seed=1), invented(0, 1, seed=2)[0]
    put(1, relevant, within="z")
    changed = [replace(irrelevant, pmid=relevant[0].pmid), replace(relevant[1], title="Corrected")]
    put(2, changed, deleted=[relevant[2].pmid], within="a")
    result, rows = scan(recall=None)
    assert [(row["pmid"], row["title"]) for row in rows] == [(relevant[1].pmid, "Corrected")]
    assert "applied 1 deletion" in result.summary


@pytest.mark.parametrize("seed", range(8))
def test_what_stands_is_what_replaying_the_updates_leaves(scan, put, model, seed):
    rng, texts, standing = random.Random(seed), iter(invented(200, 200, seed)[::-1]), {}

    def pmids(number):
        return [(rng.randint(1, 60), rng.choice([1, 1, 1, 2])) for _ in range(number)]

    for number in range(1, 9):
        added, deleted = [(key, next(texts)) for key in pmids(50)], pmids(rng.randint(0, 25))
        named = [replace(paper, pmid="{}.{}".format(*key)) for key, paper in added]
        put(number, named, ["{}.{}".format(*key) for key in deleted])
        standing = {key: p for key, p in (standing | dict(added)).items() if key not in deleted}
    latest = {pmid: paper for (pmid, _), paper in sorted(standing.items())}
    expected = model.rank(replace(p, id=str(pmid), pmid=pmid) for pmid, p in latest.items())
    for top in (5, 100):
        found = [(row["pmid"], row["title"]) for row in scan(top=top)[1]]
        assert found == [(paper.pmid, paper.title) for paper in expected[:top]]


@pytest.mark.parametrize(
    ("version", "left"), [('Version="1"', ["Second"]), ('Version="2"', ["First"]), ("", [])]
)
def test_a_deletion_takes_the_version_that_it_names_or_else_all(scan, put, folder, version, left):
    put(1, [Record(pmid="7.1", title="First"), Record(pmid="7.2", title="Second")])
    deletion = f"<DeleteCitation><PMID {version}>7</PMID></DeleteCitation>"
    (folder / "update.xml").write_text(f"<PubmedArticleSet>{deletion}</PubmedArticleSet>")
    assert [row["title"] for row in scan(top=5)[1]] == left


@pytest.mark.parametrize("damage", ["checksum", "cut short", "bad XML"])
def test_a_damaged_file_is_named_and_the_rest_go_on(papers, folder, model_file, tmp_path, damage):
    path, out = folder / "pubmed26n0002.xml.gz", tmp_path / "out.jsonl"
    sound, sidecar = path.read_bytes(), path.with_name(f"{path.name}.md5")
    if damage == "checksum":
        sidecar.write_text("0" * 32)
    else:
        sidecar.unlink()
        unclosed = gzip.compress(gzip.decompress(sound).replace(b"</Article>", b"", 1))
        path.write_bytes(sound[:-500] if damage == "cut short" else unclosed)
    assert_refused(run("scan", model_file, folder, "-o", out, "--top", 999), path.name, "lacks 1")
    assert set(ids(json_lines(out))) == {paper.id for paper in papers[:100] + papers[200:]}

    sidecar.unlink(missing_ok=True)
    path.write_bytes(sound)
    again = pubsift.scan_files(model_file, folder, out, top=999)
    assert (again.reused, again.written, again.damaged) == (2, 300, [])


def test_only_new_and_changed_files_are_read_again(scan, papers, put):
    assert scan()[0].reused == 0
    assert scan()[0].reused == 3
    put(2, invented(5, 5, seed=7))
    put(4, invented(5, 5, seed=8), deleted=[papers[0].pmid])
    result, rows = scan()
    assert (result.reused, result.records) == (2, 220)
    assert rows == scan(name="fresh.jsonl")[1]


def test_another_model_or_cut_off_reuses_nothing(scan, papers, tiny_vectors, caplog):
    scan()
    assert scan(recall=0.5)[0].reused == 0
    other = pubsift.train(invented(30, 30, seed=5), model="linear", vectors=tiny_vectors)
    assert scan(other, recall=0.5)[0].reused == 0
    assert "Dropped the earlier results of 3 files" in caplog.text


def test_a_part_that_was_cut_short_is_made_again(scan, papers, tmp_path):
    rows = scan()[1]
    part = next((tmp_path / "out.jsonl.scan").iterdir())
    part.write_bytes(part.read_bytes()[:-9])
    result, again = scan()
    assert (result.reused, again) == (2, rows)


def test_cleaning_deletes_nothing_of_the_users(scan, papers, tmp_path):
    (work := tmp_path / "work").mkdir()
    (work / "notes.found").write_text("mine")
    scan(work=work, clean=True)
    assert [path.name for path in work.iterdir()] == ["notes.found"]
    scan(clean=True)
    assert not (tmp_path / "out.jsonl.scan").exists()


def test_an_output_among_the_inputs_is_not_scanned_and_replaces_none(papers, folder, model):
    for options in ({}, {"clean": True}):
        assert pubsift.scan_files(model, folder, folder / "out.csv", **options).records == 300
    pubsift.write(papers, mine := folder / "mine.csv")
    before = mine.read_bytes()
    with pytest.raises(pubsift.PubsiftError, match=r"mine\.csv"):
        pubsift.scan_files(model, folder, mine)
    assert mine.read_bytes() == before


@pytest.mark.parametrize("work", ["empty", "used", "pubmed", "pubmed/mine.csv.scan"])
def test_no_work_folder_makes_an_input_pass_for_an_output(papers, folder, model, tmp_path, work):
    pubsift.scan_files(model, folder, folder / "out.csv", work=tmp_path / "used")
    (tmp_path / work).mkdir(exist_ok=True)
    pubsift.write(papers, mine := folder / "mine.csv")
    before = mine.read_bytes()
    with pytest.raises(pubsift.PubsiftError, match=r"mine\.csv: this is also an input"):
        pubsift.scan_files(model, folder, mine, work=tmp_path / work)
    assert mine.read_bytes() == before


def test_an_output_among_the_inputs_is_replaced_until_it_is_edited(papers, folder, model):
    out = folder / "out.csv"
    for top in (5, 6, 7):
        assert pubsift.scan_files(model, folder, out, top=top, work=folder).records == 300
    out.write_bytes(edited := out.read_bytes().replace(b"Cells", b"Judged", 1) + b"\n")
    with pytest.raises(pubsift.PubsiftError, match="also an input"):
        pubsift.scan_files(model, folder, out, work=folder)
    assert out.read_bytes() == edited


@pytest.mark.parametrize("name", ["a.txt", "z.txt"])
def test_a_bare_pmid_replaces_no_record(scan, papers, folder, name):
    rows = scan(top=300)[1]
    (folder / name).write_text("\n".join(paper.pmid for paper in papers))
    assert scan(top=300)[1] == rows


def test_progress_goes_from_nothing_to_all(scan, papers):
    shares = []
    scan(progress=lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[0] == 0 < shares[-1] <= 1


@pytest.mark.parametrize(
    ("arguments", "phrase", "status"),
    [
        (["absent"], "absent: can't read it", 1),
        (["pubmed"], "no files to scan", 1),
        (["-"], "can't resume a pipe", 1),
        (["pubmed", "--workers", 2, "--scheduler", "nosuch://"], "one of them", 2),
    ],
)
def test_bad_input_leaves_nothing(model_file, folder, tmp_path, arguments, phrase, status):
    result = run("scan", model_file, *arguments, "-o", "out.csv", cwd=tmp_path)
    assert_refused(result, phrase, status=status)
    assert list(tmp_path.iterdir()) == [folder]


def test_the_cascade_spares_the_network_and_loses_next_to_nothing(scan, put, network):
    papers = invented(200, 1000, seed=1)
    put(1, papers)
    (exact, whole), (cascaded, rows) = scan(network, exact=True), scan(network)
    assert set(ids(rows)) <= set(ids(whole)) == {paper.id for paper in network.rank(papers).kept}
    relevant = {paper.id for paper in papers if paper.label}.intersection(ids(whole))
    assert len(relevant) > 150
    assert len(relevant.intersection(ids(rows))) >= 0.99 * len(relevant)
    assert exact.passed == 1200 > cascaded.passed
    assert f"passed {cascaded.passed:,} ({cascaded.passed / 12:.1f}%)" in cascaded.summary


def test_the_best_n_are_filled_up_with_papers_that_the_cascade_stopped(scan, put, network):
    put(1, papers := invented(5, 100, seed=1))
    rows = scan(network, top=60)[1]
    scores = dict(zip((paper.id for paper in papers), network.score(papers), strict=True))
    assert len(rows) == 60
    np.testing.assert_allclose([r["score"] for r in rows], [scores[i] for i in ids(rows)], 0, 1e-4)


def test_the_first_stage_runs_no_tagger(scan, put, tiny_vectors, monkeypatch):
    options = {"model": "linear", "vectors": tiny_vectors, "settings": {"entities": True}}
    model, tagged = pubsift.train(invented(60, 60), **options), set()
    real = pubsift.models.shared.ngrams.word_types
    monkeypatch.setattr(
        "pubsift.models.shared.ngrams.word_types",
        lambda paper: tagged.add(paper.text) or real(paper),
    )
    put(1, [*invented(20, 200, seed=1), Record(pmid="1")])
    result, _ = scan(model)
    assert 20 <= len(tagged) == result.passed < 100
    assert "1 record with no text" in result.summary


@needs_shared
def test_real_records_come_out_as_rank_gives_them(model, tmp_path):
    path = SHARED / "corpora/unlabelled/pubmed20n1015.xml.gz"
    result = pubsift.scan_files(model, path, tmp_path / "out.jsonl", top=10_000)
    found = {row["id"]: row for row in json_lines(tmp_path / "out.jsonl")}
    latest = {paper.pmid: paper for paper in pubsift.read(path)}
    expected = {row["id"]: row for row in as_rank_writes(model.rank(latest.values()), tmp_path)}
    assert result.written > 600
    assert_same(*([rows[id] | {"rank": 0} for id in found] for rows in (found, expected)))
