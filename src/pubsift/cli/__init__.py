"""The command line: parses arguments, calls the library, and shows the result.

Commands import the library when they run, so that `--help` answers at once.
"""

import gc
import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

import pubsift
from pubsift import wording
from pubsift.cli import (
    asking,
    evaluating,
    files,
    full_texts,
    judging,
    learning,
    protocol,
    results,
    reviewing,
    scanning,
    serving,
    topics,
    watching,
)
from pubsift.errors import PubsiftError, UsageError

INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    results.demo,
    learning.train,
    results.rank,
    results.explain,
    evaluating.evaluate,
    evaluating.audit,
    evaluating.info,
    serving.serve,
    reviewing.add,
    protocol.protocol,
    protocol.sources,
    topics.topics,
    reviewing.review,
    judging.judge,
    protocol.studies,
    full_texts.fulltext,
    full_texts.chase,
    reviewing.status,
    reviewing.export,
    watching.watch,
    reviewing.simulate,
    asking.ask,
    scanning.scan,
    scanning.mirror,
    learning.tune,
    files.convert,
    files.fetch,
    learning.vectors,
    files.corpus,
):
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pubsift {pubsift.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn from the papers that you have judged; then rank, cut and explain new ones.

    To see it at work, run: pubsift demo
    """


def main() -> None:
    interrupted, wording.on_command_line = False, True

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    gc.set_threshold(50_000, 20, 50)  # records hold no cycles, and are made by the million
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="pubsift")
    except BaseException as error:
        # An interruption within an import can surface as any kind of error.
        if interrupted and not (isinstance(error, SystemExit) and error.code == 0):
            _stop("Interrupted. No file was left half written.", INTERRUPTED)
        if isinstance(error, PubsiftError):
            _stop(f"Error: {error}", 2 if isinstance(error, UsageError) else 1)
        if isinstance(error, MemoryError):
            _stop("Error: out of memory. Close other programs, or give fewer papers at once.", 1)
        if isinstance(error, OSError):  # standard output or a temporary file
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            place = f"{error.filename}: " if error.filename else ""
            _stop(f"Error: {place}{error.strerror or error}. Check the disk and the output.", 1)
        raise


def _stop(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
