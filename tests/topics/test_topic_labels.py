"""The ways to say which topics a paper has."""

import csv
import itertools
import json
import random
from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_refused, run
from sorting import WORDS, in_topics, unsorted

import pubsift
from pubsift import PubsiftError

PAPERS, NEW = in_topics(72), unsorted(in_topics(12, seed=1))


@pytest.fixture
def train(tiny_vectors):
    return lambda *papers, **labels: pubsift.train(
        *papers, model="linear", vectors=tiny_vectors, **labels
    )


def sheet(path, cells):
    """Write the papers, each with the columns that `cells` gives for its topics."""
    rows = [{"title": p.title, "abstract": p.abstract} | cells(p.extra["kinds"]) for p in PAPERS]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def with_topic(topic):
    return unsorted(paper for paper in PAPERS if topic in paper.extra["kinds"])


def counts(model):
    """Give each topic's numbers of relevant and of judged papers."""
    each = {topic: model.topic(topic).triage.labels for topic in model.topics}
    return {topic: (labels.sum(), len(labels)) for topic, labels in each.items()}


def test_a_list_of_topics_and_a_column_for_each_give_the_same_model(train, tmp_path):
    listed = sheet(tmp_path / "a.csv", lambda kinds: {"Data types": "; ".join(kinds)})
    columns = sheet(tmp_path / "b.csv", lambda kinds: {t: int(t in kinds) for t in WORDS})
    one, other = train(listed, topics="data types"), train(columns, topics=np.sort([*WORDS]))
    assert counts(one) == dict.fromkeys(WORDS, (12, 72))
    np.testing.assert_array_equal(one.score(NEW), other.score(NEW))


@pytest.mark.parametrize(
    "written", ["; ".join, "|".join, ", ".join, json.dumps, str, lambda k: " ;".join(k).upper()]
)
def test_a_list_may_be_written_in_any_usual_way(train, tmp_path, written):
    def cells(kinds):
        return {"topics": written([*kinds, "any"] if kinds else [])}

    found = counts(train(sheet(tmp_path / "in.csv", cells), topics="topics"))
    assert {t.lower(): n for t, n in found.items()} == {"any": (36, 72)} | dict.fromkeys(
        WORDS, (12, 72)
    )


def test_a_sheet_may_mix_its_ways_of_parting_and_spelling_topics(train, tmp_path):
    ways = itertools.cycle(
        ["a b; c", "c, a_b", "A-B|c", "a b / c", "c and a b", "{'a b': 1, 'c': 1}"]
    )

    def cells(kinds):
        return {"t": next(ways) if kinds == ["diet"] else "a b" if kinds == ["sleep"] else ""}

    model = train(sheet(tmp_path / "in.csv", cells), topics="t")
    assert counts(model) == {"a b": (24, 72), "c": (12, 72)}


def test_a_topic_may_be_named_like_a_field_and_its_papers_may_have_full_texts_apart(train):
    accepted = {"ab": with_topic("sleep"), "title": with_topic("diet")}
    texts = [pubsift.Record(pmid=p.pmid, title=p.title, body="Some methods.") for p in PAPERS[:12]]
    model = train(texts, relevant=accepted)
    assert counts(model) == {"ab": (12, 24), "title": (12, 24)}
    assert "4 of the papers had a full text" in model.summary


def test_a_topics_own_comma_does_not_part_it(train, tmp_path):
    path = sheet(tmp_path / "in.csv", lambda k: {"t": k[0].replace("diet", "a, b") if k else ""})
    assert train(path, topics="t").topics == ["a, b", "binding", "sleep"]


def test_an_empty_cell_is_not_judged_whichever_cells_are_empty(train):
    for seed in range(3):
        rng = random.Random(seed)
        rows = [
            {"title": p.title, "abstract": p.abstract}
            | {t: int(t in p.extra["kinds"]) if rng.random() < 0.8 else "" for t in WORDS}
            for p in PAPERS
        ]
        assert counts(train(rows, label_column=list(WORDS))) == {
            t: (sum(row[t] == 1 for row in rows), sum(row[t] != "" for row in rows)) for t in WORDS
        }


def test_columns_whose_names_differ_only_in_a_sign_stay_apart(train, tmp_path):
    def cells(kinds):
        return {"CD4+": "" if "diet" in kinds else int("sleep" in kinds), "CD4-": int(bool(kinds))}

    model = train(sheet(tmp_path / "in.csv", cells), label_column=["CD4+", "CD4-"])
    assert counts(model) == {"CD4+": (12, 60), "CD4-": (36, 72)}


def test_the_papers_in_one_topics_file_lack_the_others_unless_they_are_listed_there(train):
    both = with_topic("diet")[:2]
    accepted = {"sleep": with_topic("sleep") + both, "diet": with_topic("diet")}
    rest = unsorted(paper for paper in PAPERS if not paper.extra["kinds"])
    assert counts(train(relevant=accepted, irrelevant=rest)) == {
        "sleep": (14, 60),
        "diet": (12, 60),
    }
    assert counts(train(relevant=accepted, irrelevant={"sleep": rest})) == {
        "sleep": (14, 50),
        "diet": (12, 24),
    }


def test_a_topic_with_too_few_papers_is_reported_and_changes_no_other(train, caplog):
    rare = [replace(p, extra={"kinds": [*p.extra["kinds"], "rare"]}) for p in PAPERS[:2]]
    model = train([*rare, *PAPERS[2:]], topics="kinds")
    assert "Left out the topic 'rare': it has 2 relevant" in caplog.text
    assert "'rare' has no model" in model.summary
    np.testing.assert_array_equal(model.score(NEW), train(PAPERS, topics="kinds").score(NEW))
    with pytest.raises(PubsiftError, match="'rare' has no model"):
        model.topic("rare")


def test_one_topic_can_be_trained_alone(train):
    model = train(PAPERS, topics="kinds", topic="Sleep")
    assert model.topics == []
    assert "12 relevant, 60 irrelevant" in model.summary


def test_the_command_takes_files_by_topic_and_repeated_columns(tmp_path, tiny_vectors):
    for topic in WORDS:
        pubsift.write(with_topic(topic), tmp_path / f"{topic}.ris")
    sheet(tmp_path / "in.csv", lambda kinds: {t: int(t in kinds) for t in WORDS})
    files = [f"--relevant={topic}={topic}.ris" for topic in WORDS]
    columns = ["in.csv", *(f"--label-column={topic}" for topic in WORDS)]
    for labels in (files, columns):
        result = run("train", *labels, "--vectors", tiny_vectors, "-o", "m", cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert pubsift.load(tmp_path / "m").topics == list(WORDS)
    assert_refused(run("train", *files, "-o", "diet.ris", cwd=tmp_path), "diet.ris")


def test_faults_in_the_labels_are_named(train, tmp_path):
    path = sheet(tmp_path / "in.csv", lambda kinds: {"a": "perhaps", "b": 1, "none": ""})
    for labels, message in [
        ({"label_column": ["a", "b"]}, r"in\.csv:2: 'perhaps' is not a label for 'a'"),
        ({"topics": "kinds"}, "no column 'kinds'. Give `topics` one of: title"),
        ({"topics": "none"}, "no paper has a topic in 'none'"),
        ({"topics": "b"}, "'b' holds 0 and 1, not the names of topics"),
        ({"topics": "a"}, "no topic has enough papers"),
        ({"topics": "a", "label_column": "b"}, "`topics` and `label_column`"),
    ]:
        with pytest.raises(PubsiftError, match=message):
            train(path, **labels)
