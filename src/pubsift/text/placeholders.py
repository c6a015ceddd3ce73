"""What databases write where a title or an abstract is missing."""

import re

_PLACEHOLDER = re.compile(
    r"\W*(?:no abstract\b.{0,25}|abstract (?:is )?(?:not |un)available|not available|n/?a|nan|none"
    r"|null|(?:figure|formula): see text)?\W*",
    re.IGNORECASE,
)


def is_missing(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text[:80]))
