"""Reads the prose of a PDF, by inferring from its lines what the file does not say.

That is which lines are running heads, which form a paragraph, and which words a hyphen broke.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from udgraph.corpus.read.pdf_lines import ITEM_LABEL, OCR_REMEDY, SMALLER, TextLine, read_pages
from udgraph.corpus.read.source import InputFile
from udgraph.corpus.read.spans import (
    PARAGRAPH_BREAK,
    Span,
    ends_sentence,
    space_between,
)
from udgraph.parse.text.passages import Document

# These distances are in ems, which is to say in multiples of the font size.
_INDENT = 0.6
_USUAL_LEADING, _WIDEST_LEADING = 1.3, 2.5
_HEAD_GAP = 1.7

_MORE_LEADING = 1.12
"""Lines are further apart than usual if the ratio of the distances is above this."""
_RAGGEDNESS = 0.15
"""The share of its width that a wrapped line may leave unused."""
_MARGIN, _OUTER_MARGIN = 0.2, 0.06
"""As shares of a page's height."""
_MARGIN_ROWS = 3
_NEARBY_LINES = 8
_NEARBY_PARAGRAPHS = 30
_NEARBY_PAGES = 4
_FEW_LINES = 60
"""A document with fewer has too few words to show how it treats hyphens."""

_PAGE_NUMBER = re.compile(r"\W*(\w+\.? )?(\d{1,5}|[ivxl]{1,6})( ?(/|\w{1,4}) ?\d+)?\W*")
_NUMBER = re.compile(r"\d{1,5}")
_COMPOUND = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_BROKEN_WORD = regex.compile(r"\b([\p{L}\p{M}]+)-\n([\p{L}\p{M}]+)")
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]")


def read(source: InputFile) -> Iterator[Document]:
    """One document, in which each line is marked with its page."""
    pages, heights = read_pages(source)
    lines = [line for page in pages for line in page]
    text = "".join(line.text for line in lines)
    if not text:
        raise source.error(f"this PDF has no text, and may be a scan. {OCR_REMEDY}")
    if len(_UNREADABLE.findall(text)) > len(text) / 5:
        raise source.error(
            f"the fonts of this PDF do not say which letters they draw. {OCR_REMEDY}"
        )
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    lines = _without_running_heads(pages, heights, body_size)
    paragraphs = _paragraphs(lines)
    # A typewritten document is monospaced throughout, and is no code for that.
    has_prose = sum(len(line.text) for line in lines if not line.is_code) > len(text) / 3
    hyphenation = _Hyphenation(lines)
    spans: list[Span] = []
    for paragraph in paragraphs:
        is_code = has_prose and all(line.is_code for line in paragraph)
        if not is_code:
            spans += _spans(paragraph, hyphenation)
    yield source.document(spans)


# Running heads


def _without_running_heads(
    pages: list[list[TextLine]], heights: list[float], body_size: float
) -> list[TextLine]:
    """Leave out the rows at the top or foot of a page that hold its number, or that recur.

    A row recurs if a nearby page has the same text at the same height, numbers aside, or has a
    number there that keeps step with the pages.
    """
    margins = [list(_margin_rows(*page)) for page in zip(pages, heights, strict=True)]
    signs = [{sign for row, _ in rows for sign in _signs(row)} for rows in margins]
    heads: set[int] = set()
    for number, rows in enumerate(margins):
        nearby = slice(max(number - _NEARBY_PAGES, 0), number + _NEARBY_PAGES + 1)
        seen = Counter(sign for page in signs[nearby] for sign in page)
        # The heights at which other pages have running text are no margin.
        body = {round(r[0].y) for page in margins[nearby] for r, is_apart in page if not is_apart}
        for row, is_apart in rows:
            first, text = row[0], " ".join(line.text for line in row)
            count = max(seen[sign] for sign in _signs(row))
            # A chapter's title also recurs, but is large and is not on every page.
            is_in_margin = is_apart and round(first.y) not in body
            is_in_margin &= first.size * SMALLER <= body_size
            is_small_print = (
                first.size < body_size * SMALLER
                and abs(first.y / heights[number] - 0.5) > 0.5 - _OUTER_MARGIN
            )
            is_label = (is_small_print or _PAGE_NUMBER.fullmatch(text)) and not ends_sentence(text)
            if count >= max(len(signs[nearby]) - 1, 3) or (
                is_in_margin and (count > 1 or is_label)
            ):
                heads.update(map(id, row))
    return [line for page in pages for line in page if id(line) not in heads]


def _margin_rows(page: list[TextLine], height: float) -> Iterator[tuple[list[TextLine], bool]]:
    """The outermost rows at both ends of a page, each with whether space parts it from the body."""
    lines = sorted(page, key=lambda line: round(line.y))
    upwards = [list(row) for _, row in groupby(lines, lambda line: round(line.y))]
    for rows, edge in ((upwards, 0.0), (upwards[::-1], height)):
        gaps = [abs(outer[0].y - inner[0].y) / outer[0].size for outer, inner in pairwise(rows)]
        gaps.append(height)
        for number, row in enumerate(rows[:_MARGIN_ROWS]):
            if abs(row[0].y - edge) < height * _MARGIN:
                # A head may have a second line, but a gap below a third is one between paragraphs.
                yield row, max(gaps[number : max(number + 1, 2)]) > _HEAD_GAP


def _signs(row: list[TextLine]) -> set[tuple[int, str | int]]:
    """What a running head has in common with those of other pages."""
    y, page, text = round(row[0].y), row[0].page, " ".join(line.text for line in row)
    ends = [
        word for line in row for word in (line.text.partition(" ")[0], line.text.rpartition(" ")[2])
    ]
    steps = {(y, int(word) - page) for word in ends if _NUMBER.fullmatch(word)}
    return {(y, _NUMBER.sub("0", text)), *steps}


# From lines to paragraphs


def _paragraphs(lines: list[TextLine]) -> list[list[TextLine]]:
    leadings = _leadings(lines)
    for number, line in enumerate(lines):
        nearby = lines[max(number - _NEARBY_LINES, 0) : number + _NEARBY_LINES]
        line.margin = max(o.right for o in nearby if abs(o.left - line.left) < 4 * line.size)
    paragraph = lines[:1]
    paragraphs = [paragraph] if lines else []
    for before, line in pairwise(lines):
        drop = before.y - line.y
        if line.page != before.page or drop < -line.size:
            # Footnotes and captions may stand between the halves of a paragraph that a page parts.
            recent = reversed(paragraphs[-_NEARBY_PARAGRAPHS:])
            paragraph = next((p for p in recent if p[-1].size >= line.size * SMALLER), paragraph)
            is_parted = False
            is_indented = line.margin - line.left < _width(paragraph[-1]) - _INDENT * line.size
        else:
            leading = leadings.get(line.size, line.size * _USUAL_LEADING)
            is_parted = drop > leading * _MORE_LEADING or line.left > before.right
            is_indented = len(paragraph) > 1 and abs(line.left - before.left) > _INDENT * line.size
        if is_parted or not _goes_on(paragraph[-1], line, is_indented):
            paragraphs.append(paragraph := [])
        paragraph.append(line)
    return paragraphs


def _width(line: TextLine) -> float:
    return line.margin - line.left


def _goes_on(before: TextLine, line: TextLine, is_indented: bool) -> bool:
    """Whether a line continues the paragraph of another, from which no space parts it."""
    is_like = min(before.size, line.size) >= max(before.size, line.size) * SMALLER
    if line.is_item or line.is_cell or not is_like:
        return False
    is_finished = ends_sentence(before.text) or before.text.endswith(":")
    if ITEM_LABEL.fullmatch(line.text.partition(" ")[0]) and (is_finished or is_indented):
        return False
    is_next_row = before.is_cell and abs(line.left - before.left) > line.size
    if line.text[0].islower() and not is_finished:
        # A justified line may have a gap as wide as that between cells.
        return not is_next_row or before.text.count(" ") > 2
    is_restyled = bool(before.font and line.font) and before.font != line.font
    is_restyled &= before.margin - before.right > line.size  # Else it is a word in italics.
    if is_next_row or is_restyled or before.is_code != line.is_code:
        return False
    # Lines that were wrapped by their count of characters differ in width, hence the slack.
    slack = line.size if is_finished else _width(before) * _RAGGEDNESS
    return (
        not (is_indented and is_finished)
        and before.margin - before.right < line.first_width + slack
    )


def _leadings(lines: list[TextLine]) -> dict[float, float]:
    """For each font size, the usual distance between the lines of a paragraph."""
    drops = defaultdict[float, Counter[float]](Counter)
    for before, line in pairwise(lines):
        drop = round(before.y - line.y, 1)
        is_next = before.size == line.size and 0.8 < drop / line.size < _WIDEST_LEADING
        if is_next and line.text[0].islower():  # The surest sign that a paragraph goes on.
            drops[line.size][drop] += 5
        elif is_next and not ends_sentence(before.text):
            drops[line.size][drop] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in drops.items()}


# From paragraphs to text


class _Hyphenation:
    """Tells from a document's other words whether a hyphen at the end of a line is part of one."""

    def __init__(self, lines: list[TextLine]) -> None:
        text = "\n".join(line.text for line in lines).lower()
        breaks = _BROKEN_WORD.findall(text)
        words = [word.split("-") for word in _COMPOUND.findall(_BROKEN_WORD.sub(" ", text))]
        self._words = {part for word in words for part in word}
        self._compounds = {pair for word in words for pair in pairwise(word)}
        self._firsts = {first for first, _ in self._compounds}
        self._lasts = {last for _, last in self._compounds}
        self._conjunctions = set(re.findall(r"\w- (\w+)", text))
        """What follows a hyphen and a space, as "and" does in "pre- and post-war"."""
        whole = sum(left + right in self._words for left, right in breaks)
        compounds = sum(halves in self._compounds for halves in breaks)
        # Word processors and browsers break a line only at a hyphen that was there already.
        self._is_hyphenated = whole >= max(compounds, len(breaks) / 6, len(lines) / 200)
        self._is_unclear = not self._is_hyphenated and len(lines) < _FEW_LINES

    def join(self, before: str, after: str) -> tuple[str, str]:
        """A line that ends in a hyphen as it should be written, and what joins it to the next."""
        ending, opening = before.rpartition(" ")[2], after.partition(" ")[0]
        broken = _BROKEN_WORD.search(f"{ending}\n{opening}".lower())
        if (
            not broken
            or broken.groups() in self._compounds
            or (after[0].isupper() and before[-2].islower())
        ):
            return before, ""
        left, right = broken.groups()
        if left + right in self._words:
            return before[:-1], ""
        if right in self._conjunctions:
            return before, " "
        if self._is_unclear:
            return before, "\n"  # The parser then decides by its lexicon, as in plain text.
        is_compound = (
            f"{ending}{opening}".count("-") > 1  # Typesetters add no hyphen to a word that has one.
            or min(len(left), len(right)) < 2
            or (left in self._firsts and right in self._words and len(left) > 3)
            or (right in self._lasts and left in self._words and len(right) > 3)
        )
        return before[:-1] if self._is_hyphenated and not is_compound else before, ""


def _spans(paragraph: list[TextLine], hyphenation: _Hyphenation) -> Iterator[Span]:
    joint = PARAGRAPH_BREAK
    for line, following in zip(paragraph, [*paragraph[1:], None], strict=True):
        text, after = line.text, following.text if following else ""
        if text.endswith("\N{SOFT HYPHEN}"):
            text, next_joint = text[:-1], ""
        elif after and re.search(r"[^\s-]-$", text):
            text, next_joint = hyphenation.join(text, after)
        elif re.search(r"\S[—–/]$", text) or re.match(r"—\S", after):
            next_joint = ""
        else:
            next_joint = space_between(text, after)
        yield Span(text, joint, f"# page = {line.page}")
        joint = next_joint
