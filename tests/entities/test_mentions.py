import json

import pytest
from helpers import SHARED, invented, json_lines, needs_shared, run
from hypothesis import given
from hypothesis import strategies as st

import pubsift
from pubsift import PubsiftError, Record
from pubsift.entities.mentions import mentions, word_types
from pubsift.entities.mutations import find_mutations
from pubsift.text.vectors import read_vectors

ANNOTATED = """\
31000001|t|Sleepy hedgehog in the garden.
31000001|a|We watched sleepy hedgehog; it had the long tail change.
31000001\t0\t15\tSleepy hedgehog\tGene\t123
31000001\t23\t29\tgarden\tSpecies\t1
31000001\t70\t86\tlong tail change\tProteinMutation\tp|SUB
"""
FROM_PUBTATOR = [("Sleepy hedgehog", "gene"), ("long tail change", "mutation")]


@pytest.fixture(scope="module")
def vocabulary(tiny_vectors):
    return read_vectors(tiny_vectors)


@pytest.fixture
def found(vocabulary):
    def find(record):
        document = vocabulary.read([record])[0]
        return [
            (text[start:end], kind)
            for (text, _), own in zip(document.sentences, mentions(document), strict=True)
            for start, end, kind in own
        ]

    return find


@pytest.mark.parametrize(
    "mention",
    (
        "R117H|Arg117His|Arg117 to His|Arg-117-->His|p.Arg117His|p.(Arg117His)|p.W24*|ΔF508|"
        "DeltaF508|rs8099917|c.76A>T|c.76 A > T|c.1521_1523delCTT|g.123_124insA|35delG|IVS1+1G>A|"
        "G-308A|-174G/C|Y100fs|p.Gly12ValfsX3|arginine 117-to-histidine|"
        "alanine substitution at Ser-15|substitution of Ser15 with alanine"
    ).split("|"),
)
def test_a_mutation_is_found_whole(mention):
    text = f"We saw ({mention}), twice."
    assert [text[start:end] for start, end in find_mutations(text)] == [mention]


@pytest.mark.parametrize(
    "text",
    ["H2A and E2F", "T47D cells", "Ser-15 and Thr-18", "the A/A genotype", "IL-2, p53, 5 mg"],
)
def test_look_alikes_are_no_mutations(text):
    assert find_mutations(text) == []


def test_a_run_of_a_million_digits_is_read_in_one_pass():  # trying each anew would take hours
    text = f"p.A{'1' * 1_000_000} and p.Ala12fs"
    assert [text[start:end] for start, end in find_mutations(text)] == ["p.Ala12fs"]


def test_genes_and_mutations_are_found_side_by_side(found, vocabulary):
    record = Record(title="BRCA1 binds to RAD51", abstract="The CFTR R117H protein was studied.")
    assert found(record) == [
        ("BRCA1", "gene"),
        ("RAD51", "gene"),
        ("CFTR", "gene"),
        ("R117H", "mutation"),
    ]
    assert word_types(vocabulary.read([record])[0]).tolist() == [1, 0, 0, 1, 0, 1, 2, 0, 0, 0]


@given(st.lists(st.sampled_from([*"()-/>. ,Δ\x00é", "p53", "R117H", "Arg", "12", "c.", "del"])))
def test_mentions_lie_apart_and_within_their_sentences(vocabulary, parts):
    [document] = vocabulary.encode([("".join(parts), "".join(parts[::-1]))], [[("p53 R", "Gene")]])
    for (_, (start, end)), own in zip(document.sentences, mentions(document), strict=True):
        places = [start, *(place for mention in own for place in mention[:2]), end]
        assert places == sorted(places)
        assert all(mention.start < mention.end for mention in own)
    assert len(word_types(document)) == len(document.ids) == len(document.word_spans)


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "xlsx", "ris", "bib", "xml", "json"])
def test_pubtators_annotations_count_and_survive_conversion(ending, read, found, tmp_path):
    pubsift.write(read(ANNOTATED), tmp_path / f"out.{ending}")
    assert found(pubsift.read(tmp_path / f"out.{ending}")[0]) == FROM_PUBTATOR


def test_annotations_in_bioc_are_kept(read):
    mark = {"infons": {"type": "Gene", "identifier": "7"}, "text": "Zorb"}
    passage = {
        "text": "On Zorb",
        "annotations": [mark | {"locations": [{"offset": 3, "length": 4}]}],
    }
    as_xml = (
        "<collection><document><id>a</id><passage><text>On Zorb</text><annotation>"
        '<infon key="type">Gene</infon><infon key="identifier">7</infon>'
        '<location offset="3" length="4"/><text>Zorb</text></annotation></passage></document>'
        "</collection>"
    )
    for content in (json.dumps({"documents": [{"id": "a", "passages": [passage]}]}), as_xml):
        assert read(content)[0].extra == {"pubtator": ["3\t7\tZorb\tGene\t7"]}


def test_annotations_are_fetched_in_batches_and_only_once(server, found, tmp_path, caplog):
    server.files["/publications/export/pubtator"] = ANNOTATED
    paper = {"pmid": "31000001", "title": "Sleepy hedgehog", "abstract": "Its long tail change."}
    pubsift.write(
        [Record(**paper), *invented(60, 60), Record(title="No PMID")], tmp_path / "in.csv"
    )
    pubsift.convert(tmp_path / "in.csv", tmp_path / "out.jsonl", pubtator=True)
    assert [len(asked["pmids"].split(",")) for *_, asked in server.requests] == [100, 21]
    assert found(pubsift.read(tmp_path / "out.jsonl")[0]) == FROM_PUBTATOR
    assert "No annotations for 121 papers" in caplog.text

    assert run("convert", "in.csv", "--pubtator", "-o", "again.jsonl", cwd=tmp_path).returncode == 0
    assert json_lines(tmp_path / "again.jsonl") == json_lines(tmp_path / "out.jsonl")
    assert len(server.requests) == 2


def test_pubtator_knowing_no_paper_is_no_fault_but_a_web_page_is(server, tmp_path):
    server.faults = dict.fromkeys((0, 1), (400, '{"detail": "Could not retrieve publications"}'))
    assert pubsift.convert(invented(1, 1), tmp_path / "a.jsonl", pubtator=True).papers == 2
    server.files["/publications/export/pubtator"] = "<html>Down for maintenance</html>"
    with pytest.raises(PubsiftError, match=r"PubTator gave no usable answer.*maintenance"):
        pubsift.convert(invented(1, 1, seed=1), tmp_path / "b.jsonl", pubtator=True)
    assert not (tmp_path / "b.jsonl").exists()


@needs_shared
def test_mutations_in_real_abstracts(found):
    right = given_ = ours = 0
    for paper in pubsift.read(SHARED / "corpora/entities/tmvar_train.PubTator.txt.gz")[:80]:
        gold = {line.split("\t")[2] for line in paper.extra.pop("pubtator", [])}
        own = {text for text, kind in found(paper) if kind == "mutation"}
        right, given_, ours = right + len(gold & own), given_ + len(gold), ours + len(own)
    assert 2 * right / (given_ + ours) > 0.8
