"""The commands of a review's later steps: fulltext and chase."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import pubsift
from pubsift.cli.console import note, plain, working
from pubsift.cli.reviewing import ProjectFile
from pubsift.errors import InputError, UsageError
from pubsift.wording import count, some

if TYPE_CHECKING:
    from pubsift.api.project import Project
    from pubsift.review.documents.attaching import Waiting


def fulltext(
    project: ProjectFile,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE|FOLDER", readable=False, help="PDF, JATS or BioC, under any names."),
    ] = None,
    fetch: Annotated[
        bool, Option("--fetch", help="Get open-access texts from Europe PMC, OpenAlex, Unpaywall.")
    ] = False,
    paper: Annotated[
        str | None,
        Option(metavar="N|DOI|PMID", help="The paper that the files belong to, with no matching."),
    ] = None,
    remove: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Drop the file of this name. May be repeated."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            readable=False,
            help="Write the missing reports with their links, as .csv, .xlsx or .ris.",
        ),
    ] = None,
) -> None:
    """Attach full texts to a project's papers, or fetch them, and list those still missing."""
    from pubsift.formats.output import check_writable
    from pubsift.formats.writing import format_for
    from pubsift.review import retractions
    from pubsift.review.documents.attaching import match_again

    if paper and not files:
        raise UsageError("--paper needs the file that belongs to that paper.")
    if output:
        format_for(output)
        check_writable(output, [project, *(files or [])])
    with pubsift.Project(project, create=False) as opened:
        texts, store = opened.full_texts, opened.review.store
        with working() as progress:
            _remove(opened, remove or [])
            handled = match_again(store)
            if files:
                number = _paper(opened, paper) if paper else None
                handled.files.extend(texts.add(files, paper=number, progress=progress).files)
            fetched = texts.fetch(progress=progress) if fetch else None
        for file in handled.having("attached"):
            note(file.message)
        for file in (refused := handled.having("refused")):
            note(f"Error: {file.message}")
        if handled.files:
            note(str(handled))
        _ask(opened, may_prompt=not (paper or remove))
        note(str(fetched) if fetched else retractions.warning(store))
        _list_missing(opened, output, in_full=fetch or not (files or remove))
    if refused or (fetched and not fetched.is_finished):
        raise typer.Exit(1)


def chase(
    project: ProjectFile,
    backward: Annotated[bool, Option("--backward", help="Only what they cite.")] = False,
    forward: Annotated[bool, Option("--forward", help="Only what cites them.")] = False,
) -> None:
    """Queue the references and the citing papers of the included papers."""
    with working() as progress, pubsift.Project(project, create=False) as opened:
        chased = opened.chase(
            backward=backward or not forward, forward=forward or not backward, progress=progress
        )
    note(str(chased))
    if not chased.is_finished:
        raise typer.Exit(1)
    if chased.new:
        note(f"To screen them: pubsift review {project}")


def _paper(project: "Project", given: str) -> int:
    from pubsift.formats.cleaning.values import find_doi

    name = (find_doi(given) or given.lower().removeprefix("pmid").strip(" :")).lower()
    if given.isdecimal() and len(given) < 10 and int(given) <= project.review.store.papers.records:
        return int(given)
    found = [
        number
        for number, record in project.review.store.papers
        if name in (record.pmid, (record.doi or "").lower(), record.id.lower())
    ]
    if len(found) != 1:
        which = f"several: {some(list(map(str, found)))}" if found else "none"
        raise InputError(
            f"--paper needs one paper's number, DOI or PMID, and {given!r} is {which}."
        )
    return found[0]


def _remove(project: "Project", names: list[str]) -> None:
    for name in names:
        documents = project.full_texts.documents()
        found = [one for one in documents if name in (one.name, str(one.number))]
        if len(found) != 1:
            listed = some([f"{one.number} ({one.name})" for one in found or documents], 10)
            raise InputError(
                f"{project.path}: {'several files are' if found else 'no file is'} named {name!r}."
                + (f" Give one of these numbers: {listed}." if listed else "")
            )
        project.full_texts.remove(found[0])
        note(f"Removed {found[0].name}.")


def _ask(project: "Project", may_prompt: bool) -> None:
    """At a terminal, ask about each doubtful file. Elsewhere, say how to answer."""
    from pubsift.review.documents.attaching import SCANNED

    left = 0
    for one in project.full_texts.waiting():
        why = one.why if one.document.has_text else SCANNED
        note(f"{one.document.name}: not attached. {why}")
        for number in one.candidates:
            record = project.paper(number).record
            cited = [record.title[:100], *record.authors[:1], record.journal[:40], record.year]
            note(f"  paper {number}: {'; '.join(map(str, filter(None, [*cited, record.doi])))}")
        is_asked = may_prompt and one.candidates and sys.stdin.isatty() and sys.stderr.isatty()
        left += not (is_asked and _prompt(project, one))
    if left:
        note(
            f"To say which paper, use the page, or: pubsift fulltext {project.path} FILE --paper N"
        )


def _prompt(project: "Project", one: "Waiting") -> bool:
    offered = list(map(str, one.candidates))
    while True:
        question = f"Which paper is it ({', '.join(offered)}; Enter to leave it)?"
        answer = typer.prompt(question, "", show_default=False, prompt_suffix=" ", err=True).strip()
        if answer in offered:
            project.full_texts.place(one.document, int(answer))
        if not answer or answer in offered:
            return bool(answer)


def _list_missing(project: "Project", output: Path | None, in_full: bool) -> None:
    missing = project.full_texts.missing(output)
    if output:
        note(f"Wrote the {count(len(missing), 'missing report')} to {output}.")
    elif missing and in_full:
        for one in missing:
            cells = [str(one.number), one.record.title or one.record.id, *one.links.values()]
            print("\t".join(map(plain, cells)), flush=True)
        note(f"{count(len(missing), 'report')} missing. -o missing.csv writes this list.")
    elif missing:
        note(f"{count(len(missing), 'report')} missing. --fetch looks for open copies.")
    else:
        note("No report that is sought lacks its full text.")
