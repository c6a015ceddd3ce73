"""The LaTeX in BibTeX's fields, to and from plain text."""

import re
import unicodedata
from functools import lru_cache

_ACCENTS = dict(
    zip(
        "`'^\"~=.uvHcdbrk",
        "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0323\u0331\u030a\u0328",
        strict=True,
    )
)
# In the spellings that Zotero reads too.
_ESCAPES = {character: "\\" + character for character in "%&#_${}"} | {
    "\\": r"{\textbackslash}",
    "~": r"\~{}",
    "^": r"\^{}",
}
_LONE_BRACES = {"{": r"{\textbraceleft}", "}": r"{\textbraceright}"}
_MACROS = {
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
}
_EXPONENT = re.compile(
    r"(?<=\d)(?=(?:\$(?:\{\})?\^\{?(?=[^$]{1,20}\$)|\{?\\textsuperscript\{)[-−–+]?\d)"
)
# Databases leave % & and $ unescaped, so none is special but in a formula that shows itself.
_FORMULA = re.compile(
    r"(?<!\\)\$(?=\S)((?=[^$]{0,200}[\\^_<>=])[^$]{1,200}(?<=[^\s\\])|[A-Za-z])\$(?!\d)"
)
_PIECE = re.compile(
    r"""\\(?P<accent>[`'^"~=.]|[uvHcdbrk](?=[\s{]))\s?\{?(?:\\(?P<dotless>[ij])\b|(?P<letter>[A-Za-z]))
      | \\(?P<macro>[A-Za-z]{1,30})(?:\ (?=\w))?
      | \\(?P<escaped>.)
      | (?<!-)(?P<dash>-{2,3})(?![->])
      | (?<=[A-Za-z.])(?P<tie>~)(?=\w)
      | [{}]""",
    re.VERBOSE | re.DOTALL,
)


def escape(text: str) -> str:
    # BibTeX counts even escaped braces, so a lone one would break the entry.
    is_paired = not re.search("[{}]", re.sub(r"\{[^{}]*\}", "", text))
    escapes = _ESCAPES if is_paired else _ESCAPES | _LONE_BRACES
    return re.sub(r"-(?=-)", "-{}", text.translate(str.maketrans(escapes)))


def to_text(latex: str) -> str:
    if "$" in latex or "\\textsuperscript" in latex:
        latex = _FORMULA.sub(_formula, _EXPONENT.sub("^", latex))
    return unicodedata.normalize("NFC", _PIECE.sub(_piece, latex))


def _formula(found: re.Match[str]) -> str:
    """Drop the signs of scripts, but for that between a number and its exponent."""
    return re.sub(r"(?<!\\)_|(?<![\\\d])\^|(?<=\d)\^(?!\{?[-+]?\d)", "", found[1]) + "{}"


def _piece(found: re.Match[str]) -> str:
    if found["accent"]:
        return (found["letter"] or found["dotless"]) + _ACCENTS[found["accent"]]
    if found["macro"]:
        return _macro(found["macro"])
    if escaped := found["escaped"]:
        return " " if escaped in "\\,;" else "" if escaped in "-/" else escaped
    if found["dash"]:
        return "–" if len(found["dash"]) == 2 else "—"
    return " " if found["tie"] else ""


@lru_cache(maxsize=1024)
def _macro(name: str) -> str:
    """Give a symbol's text. A command such as \\textit gives none, and its argument stays."""
    if name in _MACROS:
        return _MACROS[name]
    from pylatexenc.latex2text import get_default_latex_context_db

    known = get_default_latex_context_db().get_macro_spec(name)
    text = getattr(known, "simplify_repl", None)
    return text if isinstance(text, str) and not re.search("%[s(]", text) else ""
