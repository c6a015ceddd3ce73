"""A saved model to start from. The project keeps a copy, and each paper's score from it."""

from pubsift.review.store import Store
from pubsift.review.store.connection import storable
from pubsift.triage import modelfile
from pubsift.triage.model import Triage


def keep_model(store: Store, model: Triage | None, name: str) -> None:
    content = model and modelfile.to_bytes(model)
    with store.database.writing():
        if content != store.database.value("SELECT content FROM saved_model"):
            store.database.rows("DELETE FROM saved_model")
            store.database.rows("DELETE FROM model_scores")
            if content:
                store.database.rows(
                    "INSERT INTO saved_model VALUES (?, ?)", storable(name), content
                )
            store.database.count_up("model_revision")


def model_name(store: Store) -> str:
    return store.database.value("SELECT name FROM saved_model") or ""


def kept_model(store: Store) -> Triage | None:
    content = store.database.value("SELECT content FROM saved_model")
    return modelfile.from_bytes(content, "the project's model") if content else None
