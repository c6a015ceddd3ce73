"""The commands that make files of papers: convert, fetch and corpus."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import options as shared
from pubsift.cli.console import note, note_written, working
from pubsift.wording import count

Output = Annotated[
    Path,
    Option(
        "--output", "-o", metavar="OUT", readable=False, help=f"{shared.OUTPUT_HELP} - is a pipe."
    ),
]
PubTator = Annotated[
    bool, Option("--pubtator", help="Add PubTator's annotations of genes and variants, by PMID.")
]


def convert(
    inputs: shared.Files,
    output: Output,
    dedupe: Annotated[bool, Option("--dedupe", help="Merge duplicates, and report them.")] = False,
    report: Annotated[
        Path | None,
        Option(
            metavar="FILE.csv", readable=False, help="The report.  [default: OUT.duplicates.csv]"
        ),
    ] = None,
    no_fetch: Annotated[
        bool, Option("--no-fetch", help="Leave bare PMIDs and DOIs as they are.")
    ] = False,
    pubtator: PubTator = False,
    full_text: shared.FullText = False,
    format: shared.Format = None,
    title_column: shared.TitleColumn = None,
    abstract_column: shared.AbstractColumn = None,
    label_column: shared.LabelColumn = None,
    encoding: shared.Encoding = None,
) -> None:
    """Join files of papers into one, in any format."""
    with working() as progress:
        written = pubsift.convert(
            shared.reading(title_column, abstract_column, label_column, encoding)(inputs),
            output,
            dedupe=dedupe,
            report=report,
            format=format,
            fetch=not no_fetch,
            pubtator=pubtator,
            full_text=full_text,
            progress=progress,
        )
    if dedupe:
        note(
            f"Merged away {count(written.merged, 'duplicate')}, and left apart "
            f"{count(written.doubtful, 'doubtful pair')}."
            + (f" Each is listed in {written.report}." if written.report else "")
        )
    note_written(written.papers, output)


def fetch(
    output: Output,
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="A search, as typed on the service's site.")
    ] = None,
    pmids: Annotated[
        list[Path] | None,
        Option(
            "--pmids",
            "--dois",
            metavar="FILE",
            readable=False,
            help="Fetch the PMIDs or DOIs in this file instead.",
        ),
    ] = None,
    source: Annotated[
        str, Option(metavar="NAME", help="pubmed, or europepmc, which adds preprints.")
    ] = "pubmed",
    limit: Annotated[int | None, Option(metavar="N", help="Fetch only the first N.")] = None,
    refresh: Annotated[bool, Option("--refresh", help="Ask again for what is cached.")] = False,
    pubtator: PubTator = False,
    full_text: shared.FullText = False,
    format: shared.Format = None,
) -> None:
    """Fetch papers from PubMed or Europe PMC."""
    from pubsift.api.fetch import fetch_to_file

    with working() as progress:
        written = fetch_to_file(
            query,
            shared.reading(None, None, None, None)(pmids),
            output,
            source=source,
            limit=limit,
            refresh=refresh,
            pubtator=pubtator,
            full_text=full_text,
            format=format,
            progress=progress,
        )
    if written.report:
        note(f"Listed {count(written.missing, 'missing paper')} in {written.report}.")
    note_written(written.papers, output)


def corpus(
    name: Annotated[str, Argument(metavar="NAME", help="pm, act or ias.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", readable=False, help="The folder to write.")
    ],
    source: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="PATH",
            readable=False,
            help="The organisers' folder or archive. Without it, pm and ias are downloaded.",
        ),
    ] = None,
) -> None:
    """Turn a BioCreative corpus into train and test files."""
    from pubsift.api.fetch import corpus as write_corpus

    with working():
        written = write_corpus(name, output, source)
    for path, records in written.items():
        relevant = sum(record.label == 1 for record in records)
        note(f"Wrote {path}: {count(len(records), 'paper')}, {relevant:,} relevant, as published.")
