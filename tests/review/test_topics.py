"""A project's topics: ticks, their queues and stopping tests, teams, copies, import and export."""

import json
import random
import shutil

import pytest
from helpers import csv_rows, json_lines
from sorting import WORDS, in_topics, judged, kinds_of, unsorted
from typer.testing import CliRunner

import pubsift
from pubsift import Project, PubsiftError, Record
from pubsift.api.topics import TopicLabels
from pubsift.cli import app

NONE = dict.fromkeys(WORDS, 0)


@pytest.fixture
def sorting(project):
    project.add(unsorted(in_topics(60)))
    project.configure(topics=WORDS, designs=False)
    return project


@pytest.fixture
def theirs(sorting, tmp_path):
    with Project(shutil.copy(sorting.path, tmp_path / "theirs.pubsift")) as copy:
        yield copy


@pytest.fixture(scope="module")
def topic_model(tiny_vectors):
    return pubsift.train(in_topics(90, 1), topics="kinds", model="linear", vectors=tiny_vectors)


def field(project, number, name):
    return next(p for p in project.papers() if p.number == number).record.extra.get(name)


def cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_a_list_answers_every_topic_a_mapping_some_and_one_undo_takes_all_back(sorting):
    sorting.judge(1, "relevant", topics=["Binding"])
    sorting.judge(2, topics={"sleep": 1})
    sorting.judge(3, "relevant")
    assert judged(sorting) == {1: NONE | {"binding": 1}, 2: {"sleep": 1}}
    assert [field(sorting, n, "review_status") for n in (1, 2)] == ["relevant", "unread"]
    assert [paper.number for paper in sorting.papers(topic="binding")] == [1]

    sorting.judge(1, topics={"binding": None, "diet": 1})
    assert judged(sorting)[1] == {"sleep": 0, "diet": 1}
    assert [[paper.number for paper in sorting.undo()] for _ in range(3)] == [[1], [3], [2]]
    assert judged(sorting) == {1: NONE | {"binding": 1}}
    assert len(sorting.undo(stage="abstract")) == 1 and judged(sorting) == {}


def test_excluding_a_paper_says_no_to_its_open_topics_until_it_is_taken_in_again(sorting):
    sorting.judge(1, topics={"binding": 1, "sleep": 0})
    sorting.judge(1, "irrelevant")
    sorting.judge(2, "skip")
    sorting.add(irrelevant=sorting.paper(3).record)
    assert judged(sorting) == {1: NONE | {"binding": 1}, 3: NONE}
    sorting.judge(1, "relevant")
    sorting.judge(3, "relevant")
    assert judged(sorting) == {1: {"binding": 1, "sleep": 0}}


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ({"decision": 1, "topics": ["bindin"]}, "Did you mean 'binding'"),
        ({"decision": 1, "topics": {"sleep": 2}}, "no answer for a topic"),
        ({"decision": "maybe", "topic": "sleep"}, "no decision on a topic"),
        ({"decision": 1, "topic": "sleep", "stage": "full_text"}, "no full-text stage"),
        ({}, "Give a decision"),
    ],
)
def test_a_wrong_judgement_is_refused_whole(sorting, said, message):
    with pytest.raises(PubsiftError, match=message):
        sorting.judge(1, **said)
    assert sorting.history() == []


def test_each_topic_learns_its_own_order_and_counts_only_what_that_brought(sorting):
    for number in range(1, 7):
        sorting.judge(number, int(number < 4), topics=kinds_of(number))
    for topic in WORDS:
        assert kinds_of(sorting.next(topic=topic).number) == [topic]

    found = []
    while not (tests := sorting.status().topics["sleep"].stopping) or len(found) < 12:
        paper = sorting.next(topic="sleep")
        found.append(kinds_of(paper.number) == ["sleep"])
        sorting.judge(paper, int(found[-1]))
    assert found == [True] * 9 + [False] * 3
    (test,) = tests.values()
    assert (test.read, test.found, test.papers) == (12, 9, 54)

    status = sorting.status()
    assert [(one.read, one.papers) for one in status.stopping.values()] == [(0, 45)]
    assert status.topics["diet"].stopping == {} and status.total.included == 3 + 9
    assert "left out the 9 records that came up in a topic" in status.methods
    assert field(sorting, 8, "review_chosen") == "topic"
    assert sorting.undo() == [paper]

    sorting.judge(sorting.next(), "relevant", topics=["diet"])
    status = sorting.status()
    assert [one.read for one in status.stopping.values()] == [1]
    assert status.topics["diet"].stopping == {}


def test_more_papers_start_a_topics_test_again(sorting):
    sorting.judge(sorting.next(topic="sleep"), 0)
    assert sorting.status().topics["sleep"].stopping
    assert sorting.add(unsorted(in_topics(6, seed=2))).round == 2
    assert not sorting.status().topics["sleep"].stopping


def test_renaming_and_removing_a_topic_lose_no_judgement(sorting):
    sorting.judge(1, "relevant", topics=["binding"])
    sorting.rename_topic("binding", "PPI")
    sorting.configure(topics=["binding", "ppi"])
    assert judged(sorting) == {1: {"ppi": 1}}
    for name in ("Binding", "sleep", "a; b"):
        with pytest.raises(PubsiftError, match="name"):
            sorting.rename_topic("ppi", name)
    sorting.configure(topics=[])
    assert "topics" not in sorting.records()[0].extra
    sorting.configure(topics="sleep; ppi")
    assert judged(sorting) == {1: {"sleep": 0, "ppi": 1}}
    with pytest.raises(PubsiftError, match="51 topics"):
        sorting.configure(topics=map(str, range(51)))


def test_a_topic_needs_its_votes_and_a_second_reviewer_is_blind(sorting):
    sorting.configure(votes=2)
    sorting.judge(2, "relevant", topics=["sleep"], reviewer="Ann")
    before = sorting.review.session("Bob", topic="sleep").listing("unread", "").papers
    sorting.judge(8, "relevant", topics=["sleep"], reviewer="Ann")
    bob = sorting.review.session("Bob", topic="sleep")
    assert bob.listing("unread", "").papers == before and set(bob.ticks(2).values()) == {None}
    assert judged(sorting) == {} and sorting.status().topics["sleep"].awaiting_vote == 2

    sorting.judge(2, "relevant", topics=["diet"], reviewer="Bob")
    assert judged(sorting) == {2: {"binding": 0}}
    assert (
        field(sorting, 2, "review_topic_votes") == "sleep: Ann yes, Bob no; diet: Ann no, Bob yes"
    )
    sorting.judge(2, 1, topic="sleep", reviewer="Cy", settles=True)
    assert judged(sorting) == {2: {"binding": 0, "sleep": 1}}
    assert [paper for paper, _ in bob.at(topic="diet").conflicts()] == [2]


def test_ticks_stay_with_their_records_through_merging_and_parting(project):
    project.add([Record(title="Aspirin"), Record(title="Yeast"), Record(title="Zebrafish")])
    project.configure(topics=["a", "b"])
    for number, topics in enumerate([{"a": 1}, {"b": 1}, {"a": 0}], start=1):
        project.judge(number, topics=topics)
    session = project.review.session()
    session.settle_duplicate(1, 2, True)
    assert judged(project) == {1: {"a": 1, "b": 1}, 3: {"a": 0}}
    with pytest.raises(PubsiftError, match="topic a"):
        session.settle_duplicate(1, 3, True)
    session.settle_duplicate(1, 2, False)
    assert judged(project) == {1: {"a": 1}, 2: {"b": 1}, 3: {"a": 0}}


def test_copies_that_changed_their_topics_apart_merge_alike(sorting, theirs):
    sorting.rename_topic("sleep", "rest")
    sorting.configure(topics=[*sorting.topics, "New"])
    sorting.judge(1, topics={"new": 1, "diet": 1}, reviewer="Ann")
    theirs.configure(topics=["binding", "sleep", "New"])
    theirs.judge(2, "relevant", topics=["sleep", "new"], reviewer="Bob")
    added = sorting.add(theirs)
    theirs.add(sorting)
    assert added.judgements == 1 and sorting.add(theirs).known
    assert sorting.topics == theirs.topics == ["binding", "rest", "New"]
    both = {1: {"New": 1}, 2: {"binding": 0, "rest": 1, "New": 1}}
    assert judged(sorting) == judged(theirs) == both
    theirs.configure(topics=["diet"])
    assert judged(theirs) == {1: {"diet": 1}}


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_ticks_undos_and_renames_keeps_what_was_said(project, seed):
    project.add(unsorted(in_topics(3)))
    rng, names, states = random.Random(seed), ["a", "b", "c"], [{}]
    project.configure(topics=names)
    for step in range(40):
        kind, topic, paper = rng.random(), rng.randrange(3), rng.randint(1, 3)
        if kind < 0.6:
            label = rng.choice([0, 1])
            project.judge(paper, label, topic=names[topic])
            states.append(states[-1] | {(paper, topic): label})
        elif kind < 0.8 and len(states) > 1:
            project.undo()
            states.pop()
        elif kind < 0.9:
            project.rename_topic(names[topic], f"name {step}")
            names[topic] = f"name {step}"
        else:
            project.configure(topics=rng.sample(names, 1))
            project.configure(topics=names)
        found = judged(project).items()
        assert {(n, names.index(t)): v for n, own in found for t, v in own.items()} == states[-1]


@pytest.mark.parametrize("format", ["csv", "xlsx", "ris", "bib", "jsonl", "pubsift"])
def test_train_and_add_read_exactly_what_was_judged(sorting, tmp_path, format):
    sorting.rename_topic("diet", "diet, and “fasting” | none")
    sorting.judge(1, "relevant", topics=["binding", sorting.topics[2]])
    sorting.judge(2, topics={"sleep": 1})
    sorting.judge(4, "irrelevant")
    path = sorting.path if format == "pubsift" else tmp_path / f"out.{format}"
    if format != "pubsift":
        sorting.export(path, scores=False)
        assert pubsift.read(path)[1].extra["topics"] in ("sleep", ["sleep"])
    labels = TopicLabels.read(path, topics="topics")
    read = {
        name: {int(record.pmid) - 79_999_999: record.label for record in labels.of(name)}
        for name in labels.names
    }
    answers = [{1: 1, 4: 0}, {1: 0, 2: 1, 4: 0}, {1: 1, 4: 0}]
    assert read == dict(zip(sorting.topics, answers, strict=True))
    with Project(tmp_path / "new.pubsift") as new:
        new.add(path)
        assert judged(new) == judged(sorting)
        assert [r.label for r in new.records()] == [r.label for r in sorting.records()]
        assert "topics_2" not in new.records()[0].extra


def test_earlier_labels_come_in_by_column_or_file_and_replace_no_judgement(project, caplog):
    papers = in_topics(12)
    project.add(unsorted(papers))
    project.configure(topics=["Sleep"])
    project.judge(2, topics={"sleep": 0})
    added = project.add(papers[:4], topics="kinds")
    assert added.topics == ("binding", "diet") and "1 paper in the topic Sleep" in caplog.text
    none = {"Sleep": 0, "binding": 0, "diet": 0}
    expected = {1: none | {"binding": 1}, 2: none, 3: none | {"diet": 1}, 4: none}
    assert judged(project) == expected
    assert [record.label for record in project.records()[:4]] == [1, 1, 1, None]

    project.add(relevant={"binding": papers[6], "sleep": papers[7]})
    project.add([{**vars(papers[8]), "diet": 1, "binding": ""}], topics=["diet", "binding"])
    expected |= {7: {"Sleep": 0, "binding": 1}, 8: {"Sleep": 1, "binding": 0}, 9: {"diet": 1}}
    assert judged(project) == expected


def test_a_saved_models_topics_lead_the_topics_of_their_names(sorting, topic_model, tmp_path):
    sorting.configure(model=topic_model, topics=["Sleep", "diet", "other"])
    assert [kinds_of(sorting.next(topic=t).number) for t in ("sleep", "diet")] == [
        ["sleep"],
        ["diet"],
    ]
    assert kinds_of(sorting.next().number) and kinds_of(sorting.next(topic="other").number)
    records = sorting.records(scores=True)
    for name, column in zip(topic_model.topics, topic_model.score(records).T, strict=True):
        own = [record.extra[f"review_model_score:{name}"] for record in records]
        assert own == pytest.approx(column, abs=1e-4)
    highest = [record.extra["review_model_score"] for record in records]
    assert highest == pytest.approx(topic_model.score(records).max(axis=1), abs=1e-4)


def test_an_export_has_the_learnt_scores_changes_no_file_and_brings_none_back(sorting, tmp_path):
    for number in range(1, 7):
        sorting.judge(number, int(number < 4), topics=kinds_of(number))
    before = sorting.path.read_bytes()
    sorting.export(tmp_path / "out.csv", decision="unread")
    assert sorting.path.read_bytes() == before
    rows = csv_rows(tmp_path / "out.csv")
    for topic in (None, *WORDS):
        best = max(rows, key=lambda row: float(row[f"review_score{f':{topic}' if topic else ''}"]))
        assert best["pmid"] == sorting.next(topic=topic).record.pmid
    with Project(tmp_path / "new.pubsift") as new:
        new.add(tmp_path / "out.csv")
        assert not [name for name in new.records()[0].extra if "score" in name]


def test_a_saved_model_that_does_not_open_holds_up_no_export(sorting, caplog):
    sorting.judge(1, "relevant")
    sorting.review.store.scores.keep_model("damaged", b"no model")
    assert sorting.records(scores=True)[0].label == 1 and "Left out the scores" in caplog.text


def test_the_commands_set_judge_count_and_export_topics(topic_model, tmp_path):
    project, papers, model = (tmp_path / name for name in ("p.pubsift", "in.csv", "my.model"))
    pubsift.write(in_topics(6), tmp_path / "old.csv")
    pubsift.write(unsorted(in_topics(12)), papers)
    topic_model.save(model)
    cli("add", project, papers, "--model", model)
    assert cli("topics", project, "mine", "--from-model").split() == ["mine", *sorted(WORDS)]
    assert cli("topics", project, "--remove", "mine", "--rename", "diet", "Diet").split() == [
        "binding",
        "Diet",
        "sleep",
    ]
    cli("add", project, tmp_path / "old.csv", "--topics", "kinds")
    assert cli("judge", project, "--topic", "sleep").startswith("8. ")
    cli("judge", project, 8, "relevant", "--topic", "sleep")
    cli("judge", project, 9, "relevant", "--topics", "diet; sleep")
    counts = json.loads(cli("status", project, "--json"))["topics"]["sleep"]
    assert (counts["included"], counts["excluded"], counts["not_judged"]) == (3, 5, 4)
    assert "Topic sleep: 3 papers, 5 not in it, 4 not judged." in cli("status", project)
    cli("export", project, "-o", tmp_path / "out.jsonl", "--topic", "diet", "--no-scores")
    assert [line["topics"] for line in json_lines(tmp_path / "out.jsonl")] == [
        ["Diet"],
        ["Diet", "sleep"],
    ]
