import numpy as np
import pytest

from pubsift import Record
from pubsift.progress import Progress
from pubsift.text.word2vec import Word2VecSettings, train_vectors


def trained(texts, window=5, epochs=10, seed=0):
    papers = [Record(id=str(place), title=text) for place, text in enumerate(texts)]
    settings = Word2VecSettings(16, window, 1, epochs, seed)
    return train_vectors(papers, settings, "the papers", Progress())


def two_topics(papers, length, size=150):
    topics = [[f"{stem}{n}" for n in range(size)] for stem in ("gene", "diet")]
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(topics[n % 2], length)) for n in range(papers)]


@pytest.mark.parametrize(
    ("papers", "length", "size", "window"),
    [(600, 60, 150, 5), (300, 60, 150, 40), (900, 200, 3, 5)],
)
def test_a_words_neighbours_are_of_its_topic(papers, length, size, window):
    words, vectors = trained(two_topics(papers, length, size), window)
    is_gene = np.array([word.startswith("gene") for word in words])
    nearest = np.argsort(-vectors @ vectors.T, axis=1)[:, 1:3]
    assert (is_gene[nearest] == is_gene[:, None]).all()


def test_the_seed_decides_the_vectors():
    first, again, other = (trained(two_topics(100, 30), seed=seed)[1] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_no_window_reaches_into_the_next_paper():
    titles = [f"gene{n % 300}" for n in range(3000)]
    np.testing.assert_array_equal(trained(titles, epochs=1)[1], trained(titles, epochs=3)[1])


def test_the_commonest_word_comes_first_and_even_a_scrap_of_text_gives_unit_vectors():
    words, vectors = trained(["", "cell gene gene"])
    assert words == ["gene", "cell"]
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
