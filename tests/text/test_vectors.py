import gzip
import tracemalloc

import numpy as np
import pytest
from helpers import invented

import pubsift
from pubsift.text import vectors as module
from pubsift.text.vectors import read_vectors

WORDS = ["the", ",", "IL-2", "il2", "Kinase", "R117H", "β"]
KEPT = {"the": 0, "il2": 2, "kinase": 4, "<mutation>": 5, "beta": 6}


def written_by_gensim(path, binary, words=WORDS, dimensions=12, **options):
    rows = np.random.default_rng(0).normal(size=(len(words), dimensions)).astype(np.float32)
    vectors = pytest.importorskip("gensim.models").KeyedVectors(dimensions)
    vectors.add_vectors(words, rows)
    vectors.save_word2vec_format(str(path), binary=binary, **options)
    return rows


@pytest.mark.parametrize("form", ["text", "binary", "no header", "gzip", "crlf"])
def test_word2vec_files_are_read_under_normal_forms(tmp_path, form):
    path = tmp_path / "vectors"
    rows = written_by_gensim(path, form in ("binary", "gzip"), write_header=form != "no header")
    if form == "gzip":
        path.write_bytes(gzip.compress(path.read_bytes()))
    if form == "crlf":
        path.write_bytes(path.read_bytes().replace(b"\n", b" \r\n"))

    vocabulary = read_vectors(path)

    assert vocabulary.words == list(KEPT)
    expected = rows[list(KEPT.values())] - rows[list(KEPT.values())].mean(axis=0)
    np.testing.assert_allclose(vocabulary.vectors[1:], expected * 0.3 / expected.std(), atol=0.005)


def test_a_large_file_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "COMMON_WORDS", 100)
    path = tmp_path / "large.bin"
    written_by_gensim(path, True, [f"w{n}" for n in range(20_000)], dimensions=600)

    tracemalloc.start()
    vocabulary = read_vectors(path, needed={"w19999"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert vocabulary.words[-2:] == ["w99", "w19999"]
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1"),
        (b"title,abstract\n", "line 1"),
        (b"3 2\na 1 2\nb 3 4\n", "ends after 2 of its 3"),
        (b"2 2\na 1 2\nb 3\n", "differ in length"),
        (b"2 2\na 1 2\nb nan 4\n", "not finite"),
        (b"2 2\na " + bytes(8) + b"b " + bytes(3), "ends after 1 of its 2"),
    ],
)
def test_a_bad_file_of_vectors_is_named(tmp_path, content, cause):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(pubsift.PubsiftError, match=f"bad.vec.*{cause}"):
        read_vectors(tmp_path / "bad.vec")


def test_trained_vectors_put_words_of_one_topic_together_in_every_format(tmp_path):
    topics = [[f"{stem}{n}" for n in range(150)] for stem in ("gene", "diet")]
    rng = np.random.default_rng(0)
    papers = [{"title": " ".join(rng.choice(topics[n % 2], 60))} for n in range(600)]
    for name in ("a.txt", "a.bin", "a.safetensors"):
        assert pubsift.train_vectors(papers, tmp_path / name, dimensions=16) == 300

    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    text = KeyedVectors.load_word2vec_format(str(tmp_path / "a.txt"))
    binary = KeyedVectors.load_word2vec_format(str(tmp_path / "a.bin"), binary=True)
    assert all(word.startswith("gene") for word, _ in text.most_similar("gene7", topn=20))
    np.testing.assert_allclose(text.vectors, binary.vectors, atol=1e-5)
    np.testing.assert_allclose(
        read_vectors(tmp_path / "a.safetensors").vectors,
        read_vectors(tmp_path / "a.bin").vectors,
        atol=0.01,
    )


def test_too_little_text_for_vectors_is_refused(tmp_path):
    with pytest.raises(pubsift.PubsiftError, match="too little text"):
        pubsift.train_vectors(invented(1, 0), tmp_path / "a.txt", min_count=50)
    assert list(tmp_path.iterdir()) == []
