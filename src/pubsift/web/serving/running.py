"""Starts the server of a model's scores."""

from collections.abc import Callable

from pubsift.api.model import Model, Rules, as_model
from pubsift.api.papers import PathLike
from pubsift.api.scoring import Scorer
from pubsift.web.server import Listening
from pubsift.web.serving.routes import application


def _announce(address: str, token: str | None) -> None:
    print(f"{address} (access token: {token})" if token else address, flush=True)


def serve(
    model: Model | PathLike,
    *,
    port: int = 8766,
    host: str = "127.0.0.1",
    token: str | None = None,
    recall: float | None = 0.95,
    prevalence: float | None = None,
    keep_unsure: bool = False,
    rules: Rules | None = None,
    topic: str | None = None,
    ready: Callable[[str, str | None], None] = _announce,
) -> None:
    """Score papers over HTTP until interrupted. Port 0 takes a free one.

    `ready` is told the address, and the access token if there is one.
    """
    with Listening(host, port, token) as listening:
        scorer = Scorer(as_model(model), recall, prevalence, keep_unsure, rules, topic)
        app = application(scorer, has_token=bool(listening.token))
        ready(listening.address, listening.token)
        listening.run(app, for_programs=True)
