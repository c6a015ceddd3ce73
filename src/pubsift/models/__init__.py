"""The architectures. A new one is a file in this folder and a row in `MODELS`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pubsift.models.shared.base import Model

# Classes are named, not imported, so that PyTorch loads only when a network is used.
MODELS = {
    "linear": "pubsift.models.linear:Linear",
    "hrnn": "pubsift.models.hrnn:HRNN",
    "capsule": "pubsift.models.capsule:AttentionCapsule",
    "cnn": "pubsift.models.baselines:CNN",
    "cnn-capsule": "pubsift.models.baselines:CNNCapsule",
    "attention-cnn": "pubsift.models.baselines:AttentionCNN",
    "hierarchical-cnn": "pubsift.models.baselines:HierarchicalCNN",
    "character": "pubsift.models.character:Character",
    "embedding": "pubsift.models.embedding:Embedding",
    "transformer": "pubsift.models.transformer:Transformer",
}


def model_class(name: str) -> "type[Model[Any]]":
    module, attribute = MODELS[name].split(":")
    found: type[Model[Any]] = getattr(import_module(module), attribute)
    return found
