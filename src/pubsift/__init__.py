"""Biomedical literature triage: learn from judged papers, then rank, cut and explain new ones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pubsift.api.asking import ask
    from pubsift.api.auditing import audit
    from pubsift.api.classifier import Classifier
    from pubsift.api.convert import convert
    from pubsift.api.evaluating import evaluate
    from pubsift.api.fetch import fetch
    from pubsift.api.model import load
    from pubsift.api.papers import read, write
    from pubsift.api.project import Project
    from pubsift.api.scanning import mirror, scan_files
    from pubsift.api.simulating import simulate
    from pubsift.api.training import train, train_vectors
    from pubsift.api.tuning import tune
    from pubsift.errors import PubsiftError
    from pubsift.record import Record
    from pubsift.web.serving.running import serve

__all__ = [
    "Classifier",
    "Project",
    "PubsiftError",
    "Record",
    "ask",
    "audit",
    "convert",
    "evaluate",
    "fetch",
    "load",
    "mirror",
    "read",
    "scan_files",
    "serve",
    "simulate",
    "train",
    "train_vectors",
    "tune",
    "write",
]

# Each name is imported when it is first used, so that the command line starts at once.
_HOMES = {
    "Classifier": "api.classifier",
    "Project": "api.project",
    "PubsiftError": "errors",
    "Record": "record",
    "ask": "api.asking",
    "audit": "api.auditing",
    "convert": "api.convert",
    "evaluate": "api.evaluating",
    "fetch": "api.fetch",
    "load": "api.model",
    "mirror": "api.scanning",
    "read": "api.papers",
    "scan_files": "api.scanning",
    "serve": "web.serving.running",
    "simulate": "api.simulating",
    "train": "api.training",
    "train_vectors": "api.training",
    "tune": "api.tuning",
    "write": "api.papers",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pubsift")
    if name not in _HOMES:
        raise AttributeError(f"module 'pubsift' has no attribute {name!r}")
    return getattr(import_module(f"pubsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
