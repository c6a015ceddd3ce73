"""The command that scores papers over HTTP: serve."""

import logging
from typing import Annotated
from urllib.parse import urlencode

from typer import Option

from pubsift.cli import options as shared
from pubsift.cli.console import note


def serve(
    model: shared.ModelName,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8766,
    recall: shared.Recall = None,
    best_f1: shared.BestF1 = False,
    prevalence: shared.Prevalence = None,
    keep_unsure: shared.KeepUnsure = False,
    rules: shared.Rules = None,
    topic: shared.Topic = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs an access token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(metavar="TEXT", envvar="PUBSIFT_TOKEN", help="In place of a random access token."),
    ] = None,
) -> None:
    """Score PMIDs or text over HTTP: POST /score, GET /info."""
    from pubsift.web.serving import running

    def ready(address: str, needed: str | None) -> None:
        # From here on, a request's warnings go into its reply.
        logging.getLogger("pubsift").addHandler(logging.NullHandler())
        print(f"{address}?{urlencode({'token': needed})}" if needed else address, flush=True)
        bearer = " -H 'Authorization: Bearer TOKEN'" if needed else ""
        note(f"Serving {model}; Ctrl-C ends it. Try:")
        note(f"""  curl {address}score{bearer} -d '{{"papers": ["Any text"]}}'""")
        if needed:
            note("Whoever has the token can score papers, and the connection is not encrypted.")

    running.serve(
        model,
        port=port,
        host=host,
        token=token,
        recall=shared.recall_of(recall, best_f1),
        prevalence=prevalence,
        keep_unsure=keep_unsure,
        rules=rules,
        topic=topic,
        ready=ready,
    )
