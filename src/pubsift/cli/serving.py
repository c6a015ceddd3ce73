"""The command that scores papers over HTTP: serve."""

from pubsift.cli import options as shared


def serve(model: shared.ModelName) -> None:
    """Score papers over HTTP."""
    raise NotImplementedError
