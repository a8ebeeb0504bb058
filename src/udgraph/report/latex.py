"""Any text, made safe for LaTeX, and the fonts that it needs."""

import re
import unicodedata
from collections.abc import Iterator

COMPILING = "% Beyond the Latin alphabet, compile with xelatex and the font FreeSerif."

_SCRIPTS = ("Arabic", "Armenian", "Bengali", "Devanagari", "Hebrew", "Tamil", "Telugu", "Thai")
_ESCAPES = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "∅": r"$\emptyset$",
    # At the start of a table's row, these would be read as part of the \\ before them.
    "[": "{[}",
    "*": "{*}",
}
_IN_PDFTEX = frozenset("‘’“”„–—…€∅")
_NOT_IN_T1 = frozenset("ĦħĸĿŀŉŦŧſ")


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_ESCAPES.get(c, c) for c in text))


def font_setup(characters: set[str]) -> Iterator[str]:
    """Lines of a preamble, under which pdflatex shows `?` for a letter that it lacks."""
    yield r"\usepackage{iftex}"
    yield r"\ifPDFTeX\usepackage[T1]{fontenc}"
    for c in sorted(characters - _IN_PDFTEX):
        if c > "\u017f" or c in _NOT_IN_T1:
            yield rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{?}}"
    names = {unicodedata.name(c, "").partition(" ")[0].title() for c in characters}
    script = next((f"[Script={name}]" for name in _SCRIPTS if name in names), "")
    yield r"\else\usepackage{fontspec}"
    yield rf"\IfFontExistsTF{{FreeSerif}}{{\setmainfont{script}{{FreeSerif}}}}{{}}\fi"
