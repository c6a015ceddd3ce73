"""The part that a language model had in a review, and how far the reviewers bore it out."""

from collections.abc import Iterator
from dataclasses import dataclass

from pubsift.review.asking.accuracy import Accuracy
from pubsift.review.asking.answers import score_of
from pubsift.review.asking.project_run import readable_files
from pubsift.review.entries import ABSTRACT, FULL_TEXT, LABELS, NOBODY, STAGES
from pubsift.review.store import Store
from pubsift.review.store.answers import Use
from pubsift.wording import count

RANKED_ORDER = (
    "The reviewers read in ranked order, so these papers are no random sample: their relevant ones "
    "are the easier to find, and their irrelevant ones are near misses. On the unread papers, "
    "sensitivity may be lower and specificity higher."
)


@dataclass(frozen=True)
class Assistance:
    model: str  # the present one, which the accuracies are of
    uses: list[Use]
    accuracy: dict[str, Accuracy]  # by stage
    votes: int
    assisted: int  # of those, the ones that were given after its answers had been shown

    def sentences(self) -> Iterator[str]:
        for use in self.uses:
            days = f"on {use.first}" if use.first == use.last else f"from {use.first} to {use.last}"
            what = f"the titles and abstracts of {count(use.papers, 'record')}"
            if use.stage == FULL_TEXT:
                what = f"passages from {count(use.papers, 'full text')}"
            yield (
                f"The language model {use.model} was asked about each eligibility criterion for "
                f"{what} {days}, with pubsift’s prompt “{use.prompt}”."
            )
        yield (
            "Its answers needed a quotation from the paper, and could change the order of reading, "
            "but gave no vote and did not count in the stopping test."
        )
        if self.assisted:
            yield (
                f"Reviewers had seen its answers before {self.assisted:,} of their "
                f"{count(self.votes, 'vote')}."
            )
        elif self.votes:
            yield "No reviewer saw its answers about a paper before voting on it."
        for stage, accuracy in self.accuracy.items():
            if accuracy.sensitivity and accuracy.specificity:
                judged = count(accuracy.papers, "abstract" if stage == ABSTRACT else "full text")
                yield (
                    f"Against the decisions on {judged}, which were no random sample, {self.model} "
                    f"had a sensitivity of {accuracy.sensitivity} and a specificity of "
                    f"{accuracy.specificity}."
                )


def assistance_in(store: Store) -> Assistance | None:
    if not (uses := store.answers.uses()):
        return None
    outcomes = (one for stage in STAGES for one in store.judgements_at(stage).outcomes().values())
    votes = [vote for one in outcomes for vote in one.votes if vote.reviewer]
    return Assistance(
        model=model.name if (model := store.answers.model) else "",
        uses=uses,
        accuracy={stage: accuracy_in(store, stage) for stage in STAGES},
        votes=len(votes),
        assisted=sum(vote.assisted for vote in votes),
    )


def scores_at(store: Store, stage: str) -> dict[int, float]:
    if stage == ABSTRACT or not (prompt := store.answers.prompt):
        return store.answers.scores()
    files = readable_files(store).items()
    found = {paper: store.answers.get(prompt.digest(file.digest)) for paper, file in files}
    return {paper: score_of(answers) for paper, answers in found.items() if answers}


def accuracy_in(store: Store, stage: str, reviewer: str = NOBODY) -> Accuracy:
    """Measure it against the team's decisions, or where there is none yet this reviewer's vote."""
    judgements, scores = store.judgements_at(stage), scores_at(store, stage)
    own = judgements.view(reviewer) if reviewer else {}
    labels = {paper: entry.label for paper, entry in own.items() if entry.label is not None}
    labels |= {p: LABELS[o.state] for p, o in judgements.outcomes().items() if o.state in LABELS}
    return Accuracy.of((label, scores[paper]) for paper, label in labels.items() if paper in scores)
