"""A pretrained Hugging Face encoder with its tokenizer, in a form that a model file can hold."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pubsift.errors import ModelError, PubsiftError
from pubsift.models.shared.base import Arrays
from pubsift.models.shared.device import seeded
from pubsift.text.vocabulary import Document

BIOMEDICAL = "microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract-fulltext"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"
DESIGN = "design"  # the array that holds the configuration and the tokenizer, as JSON

_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")


class Tokens(NamedTuple):
    ids: Tensor  # [B, T]
    real: Tensor  # [B, T]; false for padding
    places: list[NDArray[np.int64]]  # where each token ends in its text; -1 for [CLS] and the like


class Encoder(nn.Module):
    def __init__(self, design: dict[str, Any], body: Any = None) -> None:
        """Without a `body`, it has random weights, for stored ones to replace."""
        super().__init__()
        self.design = design
        with _library() as transformers:
            from tokenizers import Tokenizer

            try:
                config = transformers.AutoConfig.for_model(**_plain(design["config"]))
                self.tokenizer = Tokenizer.from_str(design["tokenizer"])
                with seeded(0):
                    body = body or transformers.AutoModel.from_config(
                        config, trust_remote_code=False
                    )
            except Exception as error:  # each architecture has faults of its own
                raise ModelError(
                    f"This version of transformers can't build the model's encoder "
                    f"({_cause(error)}). Upgrade it: pip install --upgrade transformers."
                ) from None
        self.body = (body.get_encoder() if config.is_encoder_decoder else body).float()
        self.width: int = config.hidden_size
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a paper is just text

    @classmethod
    def from_array(cls, array: NDArray[np.uint8]) -> "Encoder":
        return cls(json.loads(array.tobytes()))

    def design_arrays(self) -> Arrays:
        return {DESIGN: np.frombuffer(json.dumps(self.design, sort_keys=True).encode(), np.uint8)}

    def tokens(self, documents: Sequence[Document], most: int) -> Tokens:
        self.tokenizer.enable_truncation(min(most, self.design["positions"]))
        texts = [document.text.encode(errors="replace").decode() for document in documents]
        encoded = [self.tokenizer.encode(text) for text in texts]
        lengths = np.array([max(1, len(paper.ids)) for paper in encoded])
        # A round length lets PyTorch reuse its kernels.
        size = min(-(-int(lengths.max()) // 16) * 16, self.design["positions"])
        ids = np.full((len(encoded), size), self.design["padding"])
        places = [np.full(length, -1) for length in lengths]
        for row, own, paper in zip(ids, places, encoded, strict=True):
            row[: len(paper.ids)] = paper.ids
            own[: len(paper.ids)] = [end - 1 for _, end in paper.offsets]
        device, real = next(self.parameters()).device, np.arange(size) < lengths[:, None]
        return Tokens(
            torch.as_tensor(ids, device=device), torch.as_tensor(real, device=device), places
        )

    def forward(self, tokens: Tokens) -> Tensor:  # -> [B, T, width]
        states: Tensor = self.body(input_ids=tokens.ids, attention_mask=tokens.real.long())[0]
        return states.float()


def by_word(document: Document, places: NDArray[np.int64], shares: Tensor) -> NDArray[np.float64]:
    """Add up the tokens' shares of the log-odds into the words'."""
    weights = shares[: len(places)].cpu().numpy()
    return document.by_word(places[places >= 0], weights[places >= 0])


def by_length(documents: Sequence[Document], size: int = 8) -> Iterator[list[int]]:
    """Give batches of the documents' places, such that they need little padding."""
    order = sorted(range(len(documents)), key=lambda place: len(documents[place].text))
    for start in range(0, len(order), size):
        yield order[start : start + size]


def is_installed() -> bool:
    return find_spec("transformers") is not None


@lru_cache(maxsize=2)
def pretrained(name: str) -> Encoder:
    """Load an encoder by its name on the hub, or from a folder. None of its own code is run."""
    source, options = os.path.expanduser(name), {"trust_remote_code": False}  # noqa: PTH111
    with _library() as transformers:
        try:
            config = transformers.AutoConfig.from_pretrained(source, **options)
            # Attention's dropout keeps a CPU from its fast kernels, and takes a third of the time.
            config.update({key: 0.0 for key in _ATTENTION_DROPOUT if hasattr(config, key)})
            with seeded(0):  # for any layer that the checkpoint lacks
                body = transformers.AutoModel.from_pretrained(source, config=config, **options)
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("it has no tokenizer")
            positions = getattr(body.config, "max_position_embeddings", 512)
            design = {
                "config": _plain(json.loads(body.config.to_json_string(use_diff=False))),
                "tokenizer": tokenizer.backend_tokenizer.to_str(),
                # RoBERTa and its kin keep two positions for padding, and so have 514.
                "positions": min(positions - positions % 8, tokenizer.model_max_length),
                "padding": tokenizer.pad_token_id or 0,
            }
        except Exception as error:  # of the hub, the file system, and each architecture
            raise PubsiftError(
                f"{name}: can't load this encoder ({_cause(error)}). Check the name and the "
                "network, or give --encoder a folder that holds a model and its tokenizer."
            ) from None
    # Rounded as saving will round it, so that no score moves.
    return Encoder(design, body.half()).eval().requires_grad_(False)


def _plain(config: Any) -> Any:
    """Drop the keys that name code to load, a number type, or a place on this machine."""
    if not isinstance(config, dict):
        return config
    unwanted = ("auto_map", "_implementation", "quantization_config", "custom_pipelines", "dtype")
    return {
        key: _plain(value)
        for key, value in config.items()
        if not key.startswith("_") and not key.endswith(unwanted)
    }


def _cause(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")


@contextmanager
def _library() -> Iterator[Any]:
    """Import transformers, and keep its notes and progress bars out of ours."""
    if not is_installed():
        raise PubsiftError(
            "Pretrained encoders need an extra. Install it: pip install 'pubsift[transformers]'"
        )
    import transformers

    notes: Any = transformers.utils.logging
    verbosity, bars = notes.get_verbosity(), notes.is_progress_bar_enabled()
    notes.set_verbosity_error()
    notes.disable_progress_bar()
    try:
        yield transformers
    finally:
        notes.set_verbosity(verbosity)
        if bars:
            notes.enable_progress_bar()
