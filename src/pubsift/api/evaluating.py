"""Measures a model on judged papers."""

from pubsift.api.model import Model, Rules, as_model, file_of, write_page
from pubsift.api.papers import Judgements, Papers, PathLike, as_path
from pubsift.formats.output import check_writable
from pubsift.progress import Listener, Progress
from pubsift.triage import evaluation
from pubsift.triage.training.dataset import judged_papers


def evaluate(
    model: Model | PathLike,
    papers: Papers | None = None,
    *,
    relevant: Papers | None = None,
    irrelevant: Papers | None = None,
    recall: float | None = None,
    prevalence: float | None = None,
    keep_unsure: bool = False,
    rules: Rules | None = None,
    report: PathLike | None = None,
    progress: Listener | None = None,
) -> evaluation.Evaluation:
    """Measure a model on judged papers, cut at the best held-out F1 unless `recall` is given."""
    judged = Judgements(papers, relevant, irrelevant)
    if report is not None:
        own = model.files if isinstance(model, Model) else file_of(model)
        check_writable(as_path(report), [*judged.paths, *own, *file_of(rules)], holds_papers=False)
    model = as_model(model)
    cut, parsed = model.cut_offs(recall, prevalence)[0], model.rules(rules)
    result = evaluation.evaluate(
        model.triage,
        judged_papers(judged.records(Progress(progress)), judged.name),
        cut,
        prevalence,
        keep_unsure,
        parsed,
        judged.name,
        Progress(progress),
    )
    if report is not None:
        from pubsift.reports.evaluation import evaluation_page

        sources = [path.name for path in judged.paths]
        write_page(evaluation_page(result, model.triage, model.name, sources), report)
    return result
