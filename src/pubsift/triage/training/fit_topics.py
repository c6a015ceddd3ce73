"""Training for several topics."""

from collections.abc import Sequence

from pubsift.progress import Progress
from pubsift.text.vocabulary import Vocabulary
from pubsift.triage.topics import TopicModels
from pubsift.triage.training.fit import fit
from pubsift.triage.training.recipe import Recipe
from pubsift.triage.training.topic_set import TopicSet
from pubsift.triage.training.transfer import TransferOptions


def fit_topics(
    papers: TopicSet,
    vocabulary: Vocabulary,
    recipe: Recipe,
    transfers: Sequence[TransferOptions],
    progress: Progress,
    *,
    sources: Sequence[str],
    ranked_order: bool,
) -> TopicModels:
    parts = progress.split([(name, 1) for name in papers.names])
    models = [
        fit(
            papers.of(t),
            vocabulary,
            recipe,
            transfers[t],
            part,
            sources=sources,
            ranked_order=ranked_order,
        )
        for t, part in enumerate(parts)
    ]
    return TopicModels(dict(zip(papers.names, models, strict=True)), papers.left_out)
