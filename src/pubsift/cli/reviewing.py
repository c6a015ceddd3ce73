"""The commands of a review project: add, review, status, export and simulate."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, note_written, working
from pubsift.cli.files import Output
from pubsift.errors import UsageError
from pubsift.wording import count, some

if TYPE_CHECKING:
    from pubsift.api.project import Project

ProjectFile = Annotated[
    Path, Argument(metavar="PROJECT", readable=False, help="One file, such as review.pubsift.")
]
Topic = Annotated[
    str | None, Option(metavar="TEXT", help="Start from a sentence that describes the topic.")
]
Start = Annotated[
    str | None, Option("--model", metavar="MODEL", help="Start from a saved or ready-made model.")
]
Encoder = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Also order by meaning, with a sentence encoder: small, biomedical, multilingual, "
        "a name on Hugging Face's hub, a folder, or none.",
    ),
]
Missed = Annotated[
    int | None,
    Option(metavar="N", help="Aim at N missed relevant papers at most, in place of a share."),
]
SourceName = Annotated[
    str | None, Option("--source", metavar="NAME", help="Where it was found, such as Embase.")
]
Method = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="database, register, citation, website or organisation; or previous, for what the "
        "review's previous version included.  [default: database]",
    ),
]
SearchDay = Annotated[
    str | None, Option("--date", metavar="DAY", help="The day of the search, as 2026-01-31.")
]
Strategy = Annotated[str | None, Option(metavar="TEXT", help="The search strategy.")]
StrategyFile = Annotated[
    Path | None, Option(metavar="FILE", readable=False, help="The strategy, from a text file.")
]
Stage = Annotated[str, Option(metavar="NAME", help="What is judged: abstract or full_text.")]
Design = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Only papers that may be of this study design: rct, systematic-review, animal or "
        "case-report.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def add(
    project: ProjectFile,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="IN", readable=False, help="Files of papers, or a colleague's project."),
    ] = None,
    relevant: shared.Listed = None,
    irrelevant: shared.Listed = None,
    topics: shared.Topics = None,
    reviewer: Annotated[
        str | None, Option(metavar="NAME", help="Whose judgements these are, if one reviewer's.")
    ] = None,
    source: SourceName = None,
    method: Method = None,
    date: SearchDay = None,
    strategy: Strategy = None,
    strategy_file: StrategyFile = None,
    topic: Topic = None,
    model: Start = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumns = None,
    encoding: shared.Encoding = None,
) -> None:
    """Start a review project, or add papers to one."""
    from pubsift.api.adding import Gathered
    from pubsift.api.protocol import as_search
    from pubsift.progress import Progress

    search = as_search(source, method, date, strategy_of(strategy, strategy_file))
    columns = label_column if label_column and len(set(label_column)) > 1 else []
    if columns and topics:
        raise UsageError("--topics and --label-column each say where the topics are. Give one.")
    label = label_column[0] if label_column and not columns else None
    files = shared.reading(title_column, abstract_column, label, encoding)
    listed = shared.listed(relevant, files), shared.listed(irrelevant, files)
    with working() as listener:
        if project.exists():
            pubsift.Project(project).close()  # refuse what is no project before a long reading
        saved, progress = model and pubsift.load(model), Progress(listener)
        gathered = Gathered.of(files(inputs), *listed, search, progress, topics or columns)
        with pubsift.Project(project) as opened:
            added = gathered.add_to(opened.review.store, reviewer, progress)
            opened.configure(topic=topic, model=saved)
            papers, offer = count(len(opened), "paper"), _offer_of_topics(opened)
    note(f"{added}\n{project} holds {papers}. To screen them: pubsift review {project}")
    if saved and offer:
        note(offer)


def _offer_of_topics(project: "Project") -> str:
    own = {name.casefold() for name in project.topics}
    names = [n for n in project.review.store.scores.model_topics if n.casefold() not in own]
    if not names:
        return ""
    return (
        f"The model has topics that the project lacks: {some(names)}. To take them over: "
        f"pubsift topics {project.path} --from-model"
    )


def strategy_of(text: str | None, file: Path | None) -> str | None:
    from pubsift.api.protocol import small_text

    if text is not None and file:
        raise UsageError("--strategy and --strategy-file each give the strategy. Use one of them.")
    return small_text(file, "search strategy") if file else text


def review(
    project: ProjectFile,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="By default 8765, or a free one.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Who screens.")] = None,
    topic: Topic = None,
    model: Start = None,
    encoder: Encoder = None,
    missed: Missed = None,
    seed: Annotated[int | None, Option(metavar="N", help="Of the random order.")] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs an access token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(metavar="TEXT", envvar="PUBSIFT_TOKEN", help="In place of a random access token."),
    ] = None,
) -> None:
    """Screen a project's papers in the browser."""
    from pubsift.web.server import Listening

    with working(bar=False), Listening(host, port, token) as listening:
        saved = model and pubsift.load(model)
        with pubsift.Project(project) as opened:
            opened.configure(topic=topic, model=saved, seed=seed, encoder=encoder, missed=missed)
            print(listening.link(reviewer), flush=True)
            note(f"Reviewing {project}. Each judgement is saved at once; Ctrl-C ends it.")
            if listening.warning:
                note(listening.warning)
            listening.serve(opened, reviewer, browser=not no_browser)


def status(
    project: ProjectFile,
    report: Annotated[
        Path | None,
        Option(
            metavar="OUT.html",
            readable=False,
            help="Write the PRISMA diagram and the methods; as .svg or .png, the diagram alone.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        Option(metavar="OUT", readable=False, help="Write each part of the report into this."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Count a project's papers, and say whether you can stop."""
    from pubsift.cli.table import show_status

    with working(), pubsift.Project(project, create=False) as opened:
        result = opened.status(report, folder=folder)
    if as_json:
        print(json.dumps(result.to_dict()), flush=True)
    else:
        show_status(result)
    for output in filter(None, [report, folder]):
        note(f"Wrote {output}.")


def export(
    project: ProjectFile,
    output: Output,
    decision: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only these: relevant, maybe, irrelevant, not-retrieved, conflict, awaiting, "
            "skip, unread or judged. May be repeated.",
        ),
    ] = None,
    stage: Stage = "abstract",
    topic: Annotated[str | None, Option(metavar="NAME", help="Only this topic's papers.")] = None,
    design: Design = None,
    sort: Annotated[
        str | None, Option(metavar="DESIGN", help="Put the likeliest of this study design first.")
    ] = None,
    no_scores: Annotated[
        bool, Option("--no-scores", help="Leave the scores out, which is quicker.")
    ] = False,
    format: shared.Format = None,
) -> None:
    """Write a project's papers with their decisions, notes, topics and scores."""
    with working(), pubsift.Project(project, create=False) as opened:
        written = opened.export(
            output,
            decision=",".join(decision or ["all"]),
            format=format,
            stage=stage,
            topic=topic,
            design=design,
            sort=sort,
            scores=not no_scores,
        )
    note_written(written, output)


def simulate(
    labelled: Annotated[
        list[Path],
        Argument(metavar="LABELLED", readable=False, help="A finished review, with its labels."),
    ],
    seed: shared.Seed = 0,
    known: Annotated[
        list[int] | None,
        Option(metavar="N", help="Start from the paper at this place, from 0. May be repeated."),
    ] = None,
    recall: Annotated[float, Option(metavar="R", help="The stopping test's target.")] = 0.95,
    confidence: Annotated[float, Option(metavar="C", help="The stopping test's.")] = 0.95,
    missed: Missed = None,
    topic: Topic = None,
    encoder: Encoder = None,
    as_json: Json = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", readable=False, help="Write a page with the plot.")
    ] = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Replay a finished review, to see how much reading it would have saved."""
    with working() as progress:
        result = pubsift.simulate(
            shared.reading(title_column, abstract_column, label_column, encoding)(labelled),
            seed=seed,
            known=known,
            recall=recall,
            confidence=confidence,
            missed=missed,
            topic=topic or "",
            encoder=encoder or "",
            report=report,
            progress=progress,
        )
    print(json.dumps(result.to_dict()) if as_json else result, flush=True)
    note(f"Wrote {report}." if report else "" if as_json else "--report OUT.html draws the plot.")
