"""Reads the prose of a PDF, by inferring from its lines what the file does not say.

That is which lines are running heads, which form a paragraph, and which words a hyphen broke.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from udgraph.corpus.read.pdf_lines import ITEM_LABEL, OCR_REMEDY, SMALLER, TextLine, read_pages
from udgraph.corpus.read.source import InputFile
from udgraph.corpus.read.spans import PARAGRAPH_BREAK, Span, ends_sentence, space_between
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
_LONGEST_HEAD = 50
"""In characters, for one that no space parts from the text."""
_NEARBY_LINES = 8
_NEARBY_PARAGRAPHS = 30
_NEARBY_PAGES = 4
_FEW_LINES = 60
"""A document with fewer has too few words to show how it treats hyphens."""

_PAGE_NUMBER = re.compile(r"\W*(\w+\.? )?(\d{1,5}|[ivxl]{1,6})( ?(/|\w{1,4}) ?\d+)?\W*")
_MID_SENTENCE = regex.compile(r"(?:,|\S \S+ \S+ \p{Ll}+)$")
_NUMBER = re.compile(r"\d{1,5}")
_COMPOUND = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_BROKEN_WORD = regex.compile(r"\b([\p{L}\p{M}]+)-\n([\p{L}\p{M}]+)")
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]")


def read(source: InputFile) -> Iterator[Document]:
    """One document, in which each line is marked with its page."""
    pages, heights = read_pages(source)
    text = "".join(line.text for page in pages for line in page)
    if not text:
        raise source.error(f"this PDF has no text, and may be a scan. {OCR_REMEDY}")
    if len(_UNREADABLE.findall(text)) > len(text) / 5:
        raise source.error(f"this PDF's fonts do not say which letters they draw. {OCR_REMEDY}")
    lines = _without_running_heads(pages, heights)
    paragraphs, hyphenation = _paragraphs(lines), _Hyphenation(lines)
    # A typewritten document is monospaced throughout, and is no code for that.
    if sum(len(line.text) for line in lines if not line.is_code) > len(text) / 3:
        paragraphs = [p for p in paragraphs if not all(line.is_code for line in p)]
    yield source.document(span for p in paragraphs for span in _spans(p, hyphenation))


# Running heads


class _MarginRow(NamedTuple):
    """One of the outermost rows at the top or the foot of a page."""

    lines: list[TextLine]
    text: str
    y: int
    size: float
    is_apart: bool
    """Whether space parts it from the body of the page."""
    is_outermost: bool
    signs: set[object]
    """What it would have in common with other pages if it were a running head."""


def _without_running_heads(pages: list[list[TextLine]], heights: list[float]) -> list[TextLine]:
    """Leave out the rows at the top or foot of a page that hold its number, or that recur.

    A row recurs if a nearby page has the same text at the same height, numbers aside, or has a
    number there that keeps step with the pages.
    """
    sizes = Counter[float]()
    for page, height in zip(pages, heights, strict=True):
        for line in page:  # On a page that is nearly empty, the heads may be most of the text.
            is_inner = _OUTER_MARGIN * height < line.y < (1 - _OUTER_MARGIN) * height
            sizes[line.size] += len(line.text) * is_inner
    body_size = sizes.most_common(1)[0][0]
    margins = [list(_margin_rows(*page)) for page in zip(pages, heights, strict=True)]
    kept: list[TextLine] = []
    for number, page in enumerate(pages):
        nearby = margins[max(number - _NEARBY_PAGES, 0) : number + _NEARBY_PAGES + 1]
        seen = Counter(sign for rows in nearby for sign in set().union(*(r.signs for r in rows)))
        # The heights at which other pages have running text are no margin.
        body = {row.y for rows in nearby for row in rows if not row.is_apart}
        heads = []
        for row in margins[number]:
            count, others = max(seen[sign] for sign in row.signs), len(nearby) - 1
            is_everywhere = count >= max(others, 3) or (row.is_apart and count > others > 0)
            # A chapter's title also recurs, but is large and is not on every page.
            is_in_margin = row.is_apart and row.y not in body and row.size * SMALLER <= body_size
            if is_everywhere or (is_in_margin and (count > 1 or _is_label(row, body_size))):
                heads.append(row)
        # The pages of a form letter are alike in all their rows, and are prose nonetheless.
        has_body = len({id(line) for row in heads for line in row.lines}) < len(page)
        heads = [row for row in heads if not _is_prose(row) or (row.is_apart and has_body)]
        dropped = {id(line) for row in heads for line in row.lines}
        kept += (line for line in page if id(line) not in dropped)
    return kept


def _is_label(row: _MarginRow, body_size: float) -> bool:
    """Whether a row is a page number, or small print at the very edge, even on a single page."""
    is_small_print = row.is_outermost and row.size < body_size * SMALLER
    return (is_small_print or bool(_PAGE_NUMBER.fullmatch(row.text))) and not ends_sentence(
        row.text
    )


def _is_prose(row: _MarginRow) -> bool:
    return ends_sentence(row.text) or len(row.text) > _LONGEST_HEAD


def _margin_rows(page: list[TextLine], height: float) -> Iterator[_MarginRow]:
    lines = sorted(page, key=lambda line: round(line.y))
    upwards = [list(row) for _, row in groupby(lines, lambda line: round(line.y))]
    for rows, edge in ((upwards, 0.0), (upwards[::-1], height)):
        gaps = [abs(outer[0].y - inner[0].y) / outer[0].size for outer, inner in pairwise(rows)]
        gaps.append(height)
        for number, row in enumerate(rows[:_MARGIN_ROWS]):
            first, text = row[0], " ".join(line.text for line in row)
            if (depth := abs(first.y - edge) / height) >= _MARGIN:
                break
            y, cells = round(first.y), [line.text.split(" ") for line in row]
            ends = [word for words in cells for word in (words[0], words[-1])]
            steps = {(y, int(word) - first.page) for word in ends if _NUMBER.fullmatch(word)}
            signs: set[object] = {(y, _NUMBER.sub("0", text)), *steps}
            # A head may have a second line, but a gap below a third is one between paragraphs.
            is_apart = max(gaps[number : max(number + 1, 2)]) > _HEAD_GAP
            yield _MarginRow(row, text, y, first.size, is_apart, depth < _OUTER_MARGIN, signs)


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
    if line.page != before.page and not before.is_item and _MID_SENTENCE.search(before.text):
        return True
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
