"""Trains models and word vectors."""

from pubsift.api.model import Model
from pubsift.api.papers import Input, Judgements, Papers, PathLike, as_path
from pubsift.errors import UsageError
from pubsift.formats.output import check_writable, replacing
from pubsift.progress import Listener, Progress
from pubsift.text import vectors as word_vectors
from pubsift.text.vocabulary import count_papers_with_word
from pubsift.triage.dataset import gathered_in_ranked_order, judged_papers, training_set
from pubsift.triage.fit import fit
from pubsift.triage.plan import Recipe


def train(
    papers: Papers | None = None,
    *,
    relevant: Papers | None = None,
    irrelevant: Papers | None = None,
    background: Papers | None = None,
    background_query: str | None = None,
    background_size: int | None = None,
    model: str = "auto",
    effort: str = "standard",
    preset: str = "default",
    networks: int | None = None,
    vectors: PathLike | None = None,
    ranked_order: bool = False,
    seed: int = 0,
    progress: Listener | None = None,
) -> Model:
    """Learn from judged papers. `docs/training.md` explains the options."""
    recipe = Recipe(model, effort, preset, seed, networks)
    judged, random_papers = Judgements(papers, relevant, irrelevant), Input.of(background)
    whole = Progress(progress)
    records = judged.records(whole)
    usable, easy = judged_papers(records, judged.name), list(random_papers.records("unused", whole))
    if background_query:
        from pubsift.api.fetching import background_sample

        easy += background_sample(background_query, usable, background_size, seed, whole)
    dataset = training_set(usable, easy, seed, judged.name)
    whole(0.0, "reading the words")
    counts = count_papers_with_word(f"{r.title} {r.abstract}" for r in dataset.records)
    path = word_vectors.DEFAULT_VECTORS if vectors is None else as_path(vectors)
    triage = fit(
        dataset,
        word_vectors.read_vectors(path, counts).extended(counts),
        recipe,
        whole,
        sources=[source.name for source in [*judged.paths, *random_papers.paths]],
        ranked_order=ranked_order or gathered_in_ranked_order(records),
    )
    return Model(triage)


def train_vectors(
    papers: Papers,
    path: PathLike,
    *,
    dimensions: int = 200,
    window: int = 5,
    min_count: int = 4,
    epochs: int = 10,
    seed: int = 0,
    progress: Listener | None = None,
) -> int:
    """Train word2vec on any papers, write the vectors, and give the number of words.

    `.bin` is word2vec's binary format, `.safetensors` our 8-bit one, and any other name is text.
    """
    if min(dimensions, window, min_count, epochs) < 1 or not 0 <= seed < 2**32:
        raise UsageError(
            "The dimensions, window, least count and epochs must be 1 or more, "
            f"and the seed from 0 to {2**32 - 1}."
        )
    papers, path = Input.of(papers), as_path(path)
    check_writable(path, papers.paths)
    records = papers.records("unused", Progress(progress))
    settings = word_vectors.Word2VecSettings(dimensions, window, min_count, epochs, seed)
    vectors = word_vectors.train_vectors(records, settings, papers.name, Progress(progress))
    name = path.name.lower()
    with replacing(path, compress=name.endswith(".gz")) as out:
        word_vectors.write_vectors(vectors, out, name.removesuffix(".gz"))
    return len(vectors[0])
