"""Reads the prose of a Word file, as it stands once all tracked changes are accepted."""

import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from lxml import etree

from udgraph.corpus.read.office import open_package
from udgraph.corpus.read.source import InputFile
from udgraph.corpus.read.spans import Span
from udgraph.parse.text.passages import Document

_PARAGRAPH, _RUN, _TEXT, _VALUE = qn("w:p"), qn("w:r"), qn("w:t"), qn("w:val")
_CHARACTERS = {
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:tab"): " ",
    qn("w:ptab"): " ",
    qn("w:noBreakHyphen"): "-",
}
_LEFT_OUT = (
    qn("w:del"),
    qn("w:moveFrom"),
    qn("w:rt"),  # A reading that is printed above a word.
    # A second copy of each text box, for older programs.
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_NO_PROSE_STYLE = re.compile(
    r"toc \d|toc heading|index \d|table of figures|contents \d|macro( text)?"
    r"|.*\b(code|preformatted|verbatim)\b.*|(source)?code(block)?",
    re.IGNORECASE,
)


def read(source: InputFile) -> Iterator[Document]:
    """The paragraphs of the body, tables and text boxes included, and then those of the notes."""
    with open_package(source, ".docx") as (data, _):
        document = docx.Document(data)
        names = {style.style_id: style.name or "" for style in document.styles}
        kinds = RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES
        links = document.part.rels.values()
        notes = [link.target_part.blob for kind in kinds for link in links if link.reltype == kind]
        roots = [document.element, *map(parse_xml, notes)]
    skipped = {key for key, name in names.items() if _NO_PROSE_STYLE.fullmatch(name)}
    yield source.document(_spans(roots, skipped))


def _spans(roots: list[Any], skipped: set[str]) -> Iterator[Span]:
    for root in roots:
        etree.strip_elements(root, *_LEFT_OUT)
        for paragraph in root.iter(_PARAGRAPH):
            style = paragraph.find(f"{qn('w:pPr')}/{qn('w:pStyle')}")
            if style is None or style.get(_VALUE) not in skipped:
                yield from map(Span, re.split(r"\n\s*\n", "".join(_pieces(paragraph))))


def _pieces(paragraph: Any) -> Iterator[str]:
    for run in paragraph.iter(_RUN):
        hidden = run.find(f"{qn('w:rPr')}/{qn('w:vanish')}")
        is_shown = hidden is None or hidden.get(_VALUE) in ("0", "false", "off")
        # The paragraphs of a text box lie within the one to which it is anchored.
        if is_shown and next(run.iterancestors(_PARAGRAPH)) is paragraph:
            for child in run:
                if child.tag == _TEXT:
                    yield (child.text or "").replace("\n", " ")
                else:
                    yield _CHARACTERS.get(child.tag, "")
