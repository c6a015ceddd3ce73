"""The command that judges a paper without the page."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pubsift
from pubsift.cli import reviewing
from pubsift.cli.console import note, plain, working
from pubsift.errors import UsageError
from pubsift.wording import count

if TYPE_CHECKING:
    from pubsift.api.project import Paper, Project


def judge(
    project: reviewing.ProjectFile,
    paper: Annotated[
        str | None,
        Argument(
            metavar="PAPER",
            help="Its number, or a search that finds it alone, such as 'PMID 123'. Without it, "
            "show the next one.",
        ),
    ] = None,
    decision: Annotated[
        str | None,
        Argument(
            metavar="DECISION", help="relevant, maybe, irrelevant, 'not retrieved', skip or unread."
        ),
    ] = None,
    stage: reviewing.Stage = "abstract",
    topic: Annotated[
        str | None,
        Option(metavar="NAME", help="Take this topic's queue, or decide on this topic alone."),
    ] = None,
    topics: Annotated[
        str | None,
        Option(metavar="NAMES", help="All of the paper's topics, with ; between; '' for none."),
    ] = None,
    design: reviewing.Design = None,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Who judges.")] = None,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Why it is excluded.")] = None,
    remark: Annotated[str | None, Option("--note", metavar="TEXT", help="A note on it.")] = None,
    settles: Annotated[bool, Option("--settle", help="Decide it for the whole team.")] = False,
) -> None:
    """Show a review's next paper, or judge one."""
    judges = decision is not None or topics is not None
    if (judges and not paper) or (not judges and (reason or remark or settles)):
        raise UsageError("Give the paper and the decision, as in: 12 irrelevant --reason Rats.")
    with working(bar=False), pubsift.Project(project, create=False) as opened:
        found = _paper(opened, paper) if paper else _next(opened, reviewer, stage, topic, design)
        if found and judges:
            opened.judge(
                found,
                decision,
                topic=topic,
                topics=topics,
                reviewer=reviewer,
                note=remark,
                reason=reason,
                stage=stage,
                settles=settles,
            )
            said = [f"as {decision}" + (f" to {topic}" if topic else "")] if decision else []
            if topics is not None:
                said.append(f"in {topics}" if topics else "in no topic")
            note(f"Saved {found.number} {', '.join(said)}: {found.record.title}")
        elif found:
            print(f"{found.number}. {plain(found.record.title)}\n\n{plain(found.record.abstract)}")
        elif topic or design:
            note("No paper is left in this queue.")
        note(f"Next: {opened.next_step(reviewer).text}")


def _next(
    project: "Project", reviewer: str | None, stage: str, topic: str | None, design: str | None
) -> "Paper | None":
    if topic or design:
        return project.next(reviewer, stage, topic=topic, design=design)
    step = project.next_step(reviewer)
    is_part = step.name in ("awaiting", "new") and step.stage == stage
    return project.next(reviewer, stage, only=step.name if is_part else None)


def _paper(project: "Project", text: str) -> "Paper":
    if text.isdecimal():
        return project.paper(int(text[:20]))
    if len(found := project.search(text)) != 1:
        raise UsageError(
            f"{text!r} finds {count(len(found), 'paper')}. Give one paper's number, its DOI, or "
            "'PMID' and its PMID."
        )
    return found[0]
