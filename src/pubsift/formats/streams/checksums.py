"""The .md5 files that stand beside PubMed's bulk files."""

import hashlib
import re
from pathlib import Path

_DIGEST = re.compile(rb"\b[0-9a-fA-F]{32}\b")


def beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.md5")


def stated_in(content: bytes) -> str | None:
    """Read NLM's form, `MD5(name)= digest`, or that of md5sum."""
    found = _DIGEST.search(content.rpartition(b")")[2]) or _DIGEST.search(content)
    return found[0].decode().lower() if found else None


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
