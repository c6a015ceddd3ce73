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
_ESCAPES = {character: "\\" + character for character in "%&#_$"} | {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces, so a lone one would break it
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
_MACROS = {macro[1:-2]: character for character, macro in _ESCAPES.items() if len(macro) > 2}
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
    return re.sub(
        r"-(?=-)", "-{}", "".join(_ESCAPES.get(character, character) for character in text)
    )


def to_text(latex: str) -> str:
    if "$" in latex:
        latex = _FORMULA.sub(lambda found: re.sub(r"(?<!\\)[_^]", "", found[1]) + "{}", latex)
    return unicodedata.normalize("NFC", _PIECE.sub(_piece, latex))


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
    is_symbol = isinstance(text, str) and not re.search("%[s(]", text)
    return text if is_symbol else {"textless": "<", "textgreater": ">"}.get(name, "")  # type: ignore[return-value]
