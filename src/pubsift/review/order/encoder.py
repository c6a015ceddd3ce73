"""A pretrained sentence encoder, in a process of its own.

There, neither loading PyTorch nor running it holds up a page, and its memory is given back.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, wait
from importlib.util import find_spec
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pubsift.errors import PubsiftError, UsageError
from pubsift.record import Record
from pubsift.text.vocabulary import Document

Float16s = NDArray[np.float16]

# For each short name: its name on Hugging Face's hub, and what the page calls it.
OFFERED = {
    "small": ("sentence-transformers/all-MiniLM-L6-v2", "Small and quick, for English"),
    "biomedical": ("NeuML/pubmedbert-base-embeddings", "Biomedical, and much slower"),
    "multilingual": (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "Multilingual, for papers in several languages",
    ),
}
_TOKENS, _CHARACTERS = 160, 2000  # of a paper's beginning
AT_ONCE = 32  # papers to a call


def encoder_name(given: str | os.PathLike[str]) -> str:
    """Give the hub's name for it or its folder's whole path, and "" for none."""
    name = os.fspath(given).strip()
    if name.lower() in ("", "none"):
        return ""
    if find_spec("transformers") is None:
        raise UsageError(
            "A sentence encoder needs an extra. Install it: pip install 'pubsift[transformers]'"
        )
    if name.lower() in OFFERED:
        return OFFERED[name.lower()][0]
    if os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112
        return str(Path(folder).resolve())
    if name.startswith((".", "~")) or Path(name).is_absolute() or not name.isascii():
        raise UsageError(
            f"{name}: there is no such folder. An encoder is {', '.join(OFFERED)}, a name on "
            "Hugging Face's hub, or a folder that holds a model and its tokenizer."
        )
    return name


def encoder_label(name: str) -> str:
    """Give a name fit for others to read, which a folder's whole path is not."""
    return Path(name).name if Path(name).is_absolute() else name


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        from loky import ProcessPoolExecutor

        self._name = name
        self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(kill_workers=True)

    def encode(self, records: Sequence[Record], check: Callable[[], None]) -> Float16s:
        """Give their vectors. `check` is called while it waits, and may raise to end that."""
        texts = [(record.title, record.abstract[:_CHARACTERS]) for record in records]
        try:
            future = self._pool.submit(_encode, self._name, texts)
            while not wait([future], 0.2).done:
                check()
            vectors: Float16s = future.result()
        except BrokenExecutor:
            raise PubsiftError(
                f"{self._name}: the encoder was killed, perhaps for lack of memory."
            ) from None
        return vectors


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and ends this process

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        os.nice(5)
        threading.Thread(target=end_with_parent, daemon=True).start()


def _encode(name: str, texts: Sequence[tuple[str, str]]) -> Float16s:
    """A text's vector is the mean of its tokens' states, at unit length."""
    import torch

    from pubsift.models.shared.encoder import by_length, pretrained

    torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1)))
    encoder = pretrained(name)
    documents = [Document(title, abstract, np.zeros(0, np.int32)) for title, abstract in texts]
    vectors = np.zeros((len(texts), encoder.width), np.float16)
    with torch.inference_mode():
        for places in by_length(documents, 4):
            tokens = encoder.tokens([documents[place] for place in places], _TOKENS)
            sums = (encoder(tokens) * tokens.real[..., None]).sum(dim=1)
            vectors[places] = torch.nn.functional.normalize(sums).numpy()
    return vectors
