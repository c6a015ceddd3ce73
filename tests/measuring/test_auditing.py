import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from helpers import csv_rows, invented, run, unlabelled

import pubsift
from pubsift import PubsiftError, audit
from pubsift.api.card import card_of

TRUTH = invented(120, 180, seed=1, noise=0.1)
PILE, LABELS = unlabelled(TRUTH), {paper.id: paper.label for paper in TRUTH}
OPTIONS = {"size": 80, "kept_size": 40, "recall": 0.8}


def judge(rows):
    return [replace(row, label=LABELS[row.id]) for row in rows]


@pytest.fixture(scope="module")
def sheet(ranked_model):
    return judge(audit(ranked_model, PILE, **OPTIONS).records)


@pytest.fixture(scope="module")
def result(ranked_model, sheet):
    return audit(ranked_model, PILE, judged=sheet)


@pytest.fixture(scope="module")
def ranking(ranked_model):
    return ranked_model.rank(PILE, recall=0.8)


@pytest.fixture(scope="module")
def kept(ranking):
    return {paper.id for paper in ranking.kept}


def test_the_sheet_is_blind_and_the_same_whatever_the_files_order(
    ranked_model, ranking, kept, sheet, tmp_path
):
    pubsift.write(ranking, tmp_path / "ranked.csv")
    audit(ranked_model, tmp_path / "ranked.csv", tmp_path / "sheet.csv", **OPTIONS)
    rows = csv_rows(tmp_path / "sheet.csv")
    assert [row["id"] for row in rows] == [row.id for row in sheet]
    assert list(rows[0]) == ["id", "pmid", "doi", "title", "abstract", "label", "audit"]
    assert len({(row["label"], row["audit"]) for row in rows}) == 1
    halves = [sum(row["id"] in kept for row in half) for half in (rows[:60], rows[60:])]
    assert sum(halves) == 40 and min(halves) > 10
    other = audit(ranked_model, PILE, seed=1, **OPTIONS).records
    assert {row.id for row in other} != {row.id for row in sheet}


def test_the_interval_holds_the_recall_that_was_reached(result, sheet, kept):
    truth = sum(LABELS[paper] for paper in kept) / 120
    assert result.interval[0] < min(truth, result.recall) <= max(truth, result.recall) < 1
    assert truth < result.interval[1] and 0.5 < result.assured < truth
    assert set(result.missed) == {row.id for row in sheet if row.label and row.id not in kept}


def test_a_sample_says_beforehand_what_it_then_proves(ranked_model, kept):
    pile = [replace(paper, label=LABELS[paper.id] if paper.id in kept else None) for paper in PILE]
    sample = audit(ranked_model, pile, size=80, recall=0.8)
    assert len(sample.records) == 80 and kept.isdisjoint(row.id for row in sample.records)
    clean = audit(ranked_model, pile, judged=[replace(row, label=0) for row in sample.records])
    assert clean.assured == sample.to_dict()["assured"] and clean.interval[0] < clean.recall == 1


def test_judging_all_the_kept_papers_settles_their_count(ranked_model, sheet, kept, result):
    all_kept = judge(paper for paper in PILE if paper.id in kept)
    fuller = audit(ranked_model, PILE, judged=[*sheet, *all_kept])
    assert fuller.kept.interval() == (sum(paper.label for paper in all_kept),) * 2
    assert fuller.skipped == result.skipped


@pytest.mark.parametrize("how", ["blanked", "deleted", "swapped", "contradicted"])
def test_hiding_a_miss_gains_nothing(how, ranked_model, sheet, kept, result, tmp_path):
    misses, rest = ([r for r in sheet if (r.id in result.missed) == side] for side in (1, 0))
    drawn = {row.id for row in sheet}
    others = [p for p in TRUTH if not p.label and p.id not in drawn and p.id not in kept]
    rows = (
        rest
        + {
            "blanked": unlabelled(misses),
            "deleted": [],
            "swapped": [replace(paper, extra=sheet[0].extra) for paper in others],
            "contradicted": misses + [replace(row, label=0) for row in misses],
        }[how]
    )
    hidden = audit(ranked_model, PILE, judged=rows)
    assert misses and (hidden.assured, hidden.interval[0]) == (result.assured, result.interval[0])
    if how != "contradicted":
        assert (hidden.recall, hidden.unjudged) == (None, result.missed)
        assert "Unfinished" in str(hidden)
        with pytest.raises(PubsiftError, match="unfinished"):
            audit(ranked_model, PILE, judged=rows, save=tmp_path / "m.model")


def test_a_pile_counts_for_its_known_misses_but_not_for_its_zeros(ranked_model, sheet, kept):
    zeros = [replace(paper, label=None if paper.id in kept else 0) for paper in PILE]
    only_kept = [row if row.id in kept else replace(row, label=None) for row in sheet]
    assert len(audit(ranked_model, zeros, judged=only_kept).unjudged) == 80
    denied = [row if row.id in kept else replace(row, label=0) for row in sheet]
    missed = sum(paper.label for paper in TRUTH if paper.id not in kept)
    assert audit(ranked_model, TRUTH, judged=denied).skipped.interval()[0] >= missed


def test_a_sheet_of_another_draw_is_refused(ranked_model, model, sheet, tmp_path):
    def restamped(old, new):
        return [replace(r, extra={"audit": r.extra["audit"].replace(old, new)}) for r in sheet]

    for arguments, options, message in [
        ((model, PILE), {"judged": sheet}, "have changed"),
        ((ranked_model, PILE[:120]), {"judged": sheet}, "from 300 papers, and these are 120"),
        ((ranked_model, sheet), {}, "this is an audit's sheet"),
        ((ranked_model, PILE), {"judged": restamped("size=80", "size=40")}, "have changed"),
        (
            (ranked_model, PILE),
            {"judged": sheet + restamped("seed=0", "seed=1")},
            "different draws",
        ),
        ((ranked_model, PILE), {"judged": TRUTH}, "no audit's sheet"),
        ((ranked_model, PILE), {"judged": unlabelled(sheet)}, "none of the drawn papers"),
        ((ranked_model, PILE), {"judged": sheet, "recall": 0.5}, "drawn with another `recall`"),
        ((ranked_model, PILE), {"size": 0}, "whole number from 1"),
        ((ranked_model, PILE), {"recall": 1}, "skips none"),
        ((ranked_model, PILE), {"save": tmp_path / "m.model"}, "finished audit"),
        ((ranked_model, invented(70, 70, seed=5)), {}, "not trained on"),
    ]:
        with pytest.raises(PubsiftError, match=message):
            audit(*arguments, **options)


def test_copies_and_training_papers_do_not_count(ranked_model, sheet, result):
    pile = [*PILE, *PILE[:50], *invented(70, 70, seed=5, noise=0.1)]
    assert audit(ranked_model, pile, judged=sheet) == result


def test_a_larger_sample_holds_the_smaller_and_takes_its_judgements(ranked_model, sheet):
    larger = audit(ranked_model, PILE, **OPTIONS | {"size": 100}).records
    assert len(audit(ranked_model, PILE, judged=[*sheet, *larger]).unjudged) == 20


def test_a_sheet_is_read_as_spreadsheets_save_it(ranked_model, sheet, result, tmp_path):
    rows = [["Judged on Monday"], [], ["PMID", "Title", "Decision", "Notes", "Audit"]] + [
        [int(row.pmid), row.title, "Yes" if row.label else "no", "gelöst", row.extra["audit"]]
        for row in sorted(sheet, key=lambda row: row.title)
    ]
    with (tmp_path / "s.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "s.xlsx")
    pubsift.write(sheet, tmp_path / "s.ris")
    for name in ("s.csv", "s.xlsx", "s.ris"):
        assert audit(ranked_model, PILE, judged=tmp_path / name) == result
    mine = [{"pmid": row.pmid, "label": "", "mine": row.label} | row.extra for row in sheet]
    assert audit(ranked_model, PILE, judged=mine, label_column="mine") == result
    assert audit(ranked_model, PILE, judged=tmp_path / "s.csv", label_column="mine") == result


def test_an_audit_earns_the_promise_for_its_cut_off_and_lower_ones(
    ranked_model, sheet, result, tmp_path
):
    audit(ranked_model, PILE, judged=sheet, save=tmp_path / "m.model")
    audited = pubsift.load(tmp_path / "m.model")
    promise = f"recall is at least {int(result.assured * 1000) / 1000:.3f} with 95% confidence"
    for recall in (0.8, 0.9):
        summary = audited.rank(PILE[:2], recall=recall).summary
        assert f"{promise}, provided that the new papers are like the audited ones" in summary
    assert "no recall promise" in audited.rank(PILE[:2], recall=0.5).summary
    assert "no recall promise" in ranked_model.rank(PILE[:2], recall=0.8).summary
    card = card_of(audited).to_dict()
    assert (card["promise"]["basis"], card["audit"]["recall"]) == ("audit", result.recall)
    assert audited.score(PILE[:9]).tolist() == ranked_model.score(PILE[:9]).tolist()


def test_an_audit_that_finds_too_little_takes_a_promise_away(model, tmp_path):
    rows = [replace(row, label=1) for row in audit(model, PILE, **OPTIONS).records]
    assert audit(model, PILE, judged=rows, save=tmp_path / "m.model").verdict == "missed"
    small = judge(audit(tmp_path / "m.model", PILE, size=3, recall=0.8).records)
    audit(tmp_path / "m.model", PILE, judged=small, save=tmp_path / "again.model")
    for name in ("m.model", "again.model"):
        summary = pubsift.load(tmp_path / name).rank(PILE[:2], recall=0.5).summary
        assert "no recall promise: an audit found less recall" in summary


def test_rules_are_audited_but_give_the_model_no_promise(ranked_model, result, tmp_path):
    rules = ["never keep phrase mutant"]
    rows = judge(audit(ranked_model, PILE, rules=rules, **OPTIONS).records)
    assert audit(ranked_model, PILE, judged=rows, rules=rules).interval[1] < result.recall
    with pytest.raises(PubsiftError, match="cut-off alone"):
        audit(ranked_model, PILE, judged=rows, rules=rules, save=tmp_path / "m.model")


def test_one_sheet_audits_every_topic_as_its_own_would(topic_model, with_topics, tmp_path, caplog):
    topics = {paper.id: paper.extra["topics"] for paper in with_topics(TRUTH)}
    audit(topic_model, PILE, tmp_path / "s.csv", **OPTIONS)
    rows = csv_rows(tmp_path / "s.csv")
    for row in rows:
        row |= {column: 1 for column in row if column.removesuffix("_2") in topics[row["id"]]}
    assert all(one.unjudged for one in audit(topic_model, PILE, judged=rows).topics.values())

    finished = [row | {"label": 1} for row in rows]
    found = audit(topic_model, PILE, judged=finished, save=tmp_path / "all.model")

    drawn = audit(topic_model, PILE, topic="language", **OPTIONS).records
    own = [replace(row, label=int("language" in topics[row.id])) for row in drawn]
    alone = audit(topic_model, PILE, judged=own, save=tmp_path / "one.model")
    assert replace(found.topics["language"].skipped, known=0) == alone.skipped
    assert alone.recall is not None and "not in the random sample" not in caplog.text
    every, one = (pubsift.load(tmp_path / f"{n}.model").rank([]).summary for n in ("all", "one"))
    assert "By an audit" in every and "no recall promise" not in every
    assert "By an audit" in one and "no recall promise for Binding, survey" in one


def test_the_command_draws_reads_and_never_replaces_a_judged_sheet(ranked_model, sheet, tmp_path):
    ranked_model.save(tmp_path / "m.model")
    pubsift.write(PILE, tmp_path / "pile.ris")
    audit(ranked_model, PILE, tmp_path / "sheet.xlsx", size=5)
    command = ["audit", "m.model", "pile.ris", "--size", 80, "--kept-size", 40, "--recall", 0.8]
    assert "it can assure" in run(*command, "-o", "sheet.xlsx", cwd=tmp_path).stdout
    pubsift.write(judge(pubsift.read(tmp_path / "sheet.xlsx")), tmp_path / "sheet.xlsx")

    with pytest.raises(PubsiftError, match="may hold judgements"):
        audit(ranked_model, PILE, tmp_path / "sheet.xlsx")
    printed = json.loads(run(*command, "--judged", "sheet.xlsx", "--json", cwd=tmp_path).stdout)
    assert printed["recall"] == audit(ranked_model, PILE, judged=sheet).recall
