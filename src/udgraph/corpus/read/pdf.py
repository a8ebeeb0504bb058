"""Reads the prose of a PDF file.

A PDF holds only characters and their places on a page. PDFium gives them in the order in which
they were drawn, which is the reading order in nearly all files, those with columns included. The
rest is inferred here: lines, running heads, paragraphs, and words that a hyphen broke.
"""

import cmath
import ctypes
import math
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from threading import Lock
from typing import Any

import pypdfium2
import regex
from pypdfium2 import raw as pdfium

from udgraph.corpus.read.source import LONGEST_DOCUMENT, TOO_LONG, Source
from udgraph.corpus.read.spans import (
    PARAGRAPH_BREAK,
    Span,
    ends_sentence,
    space_between,
)
from udgraph.errors import LimitError, warn
from udgraph.parse.text.passages import Document

MOST_PAGES = 10_000

_OCR = "Add a text layer with an OCR program, such as ocrmypdf."
_PDFIUM = Lock()
"""PDFium may be called by only one thread at a time."""

# Distances are in ems, which is to say in multiples of the font size.
_CELL_GAP = 1.15
_NARROWEST_SPACE, _WIDEST_SPACE = 0.1, 3.0
_INDENT = 0.6
_USUAL_LEADING, _WIDEST_LEADING = 1.3, 2.5
_HEAD_GAP = 1.7
_MORE_LEADING = 1.12
"""Lines are further apart than usual if the ratio of the distances is above this."""
_RAGGEDNESS = 0.15
"""The share of its width that a wrapped line may leave unused."""
_SMALLER = 0.93
"""A font is smaller than another if the ratio of their sizes is below this."""
_NEARBY_LINES = 8
_NEARBY_PARAGRAPHS = 30
_NEARBY_PAGES = 4
_FEW_LINES = 60
_LONGEST_FONT_NAME = 128
_MARGIN_ROWS = 3
_MARGIN, _OUTER_MARGIN = 0.2, 0.06
"""As shares of a page's height."""

_LIGATURES = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys("\x02\ufffe\u2010", "-")  # PDFium has U+0002 for a hyphen that ends a line.
)
_TEX_CODES = str.maketrans(
    dict(zip("\x10\x11\x12\x13\x14\x15\x16\x1b\x1c\x1d\x1e\x1f", "“”„«»–—ﬀﬁﬂﬃﬄ", strict=True))
)
"""TeX's bitmap fonts have no name and say nothing of Unicode. They have these at these codes."""
_ACCENTS = dict(
    zip("¨´ˆ˜ˇ˘˚˝¸", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b\u0327", strict=True)
)
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyıcnszrg])", re.IGNORECASE)
_WORD = re.compile(r"(?<=\n)\d{1,3}(?=[A-Z][a-z ])|[^ \t\r\n\xa0\x02]+\x02?")
_BULLET = regex.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖\p{Co}]")
_ITEM_LABEL = re.compile(r"\(?(\d{1,3}(\.\d+)*|[a-z]|[ivx]+)[.)]|[-–*]|\[\d+\]")
_NOTE_MARK = re.compile(r"(?:(?<=[^\W\d_]{3})|(?<=[^\d][.,;:!?)”’\"]))[\d*†‡]{1,3}$")
_LEADER = re.compile(r"(?:[.·] ?){6}[\w, –-]{0,20}$")
_PAGE_NUMBER = re.compile(r"\W*(\w+\.? )?(\d{1,5}|[ivxl]{1,6})( ?(/|\w{1,4}) ?\d+)?\W*")
_NUMBER = re.compile(r"\d{1,5}")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter|nimbusmon")
_COMPOUND = regex.compile(r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*")
_BROKEN_WORD = regex.compile(r"\b([\p{L}\p{M}]+)-\n([\p{L}\p{M}]+)")
_UNREADABLE = regex.compile(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")


@dataclass(slots=True)
class _Line:
    """A line of text, or one word or table cell of it. Measures are in points."""

    text: str
    page: int
    left: float
    right: float
    y: float
    """Of its baseline, from the bottom of the page."""
    size: float
    font: bytes
    """Empty if it has several."""
    first_width: float
    """That of its first word, for which the line before it may have had no room."""
    is_code: bool
    margin: float = 0
    """How far to the right the lines of its column reach."""
    is_item: bool = False
    is_cell: bool = False
    """Whether it stands to the right of the line before it, as the next cell of a table does."""


def read(source: Source) -> Iterator[Document]:
    """One document, in which each line is marked with its page."""
    pages, heights = _read_pages(source)
    lines = [line for page in pages for line in page]
    text = "".join(line.text for line in lines)
    if not text:
        raise source.error(f"this PDF has no text, and may be a scan. {_OCR}")
    if len(_UNREADABLE.findall(text)) > len(text) / 5:
        raise source.error(f"the fonts of this PDF do not say which letters they draw. {_OCR}")
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    lines = _without_running_heads(pages, heights, body_size)
    paragraphs = _paragraphs(lines)
    # A typewritten document is monospaced throughout, and is no code for that.
    has_prose = sum(len(line.text) for line in lines if not line.is_code) > len(text) / 10
    hyphenation = _Hyphenation(lines)
    spans: list[Span] = []
    for paragraph in paragraphs:
        is_code = has_prose and all(line.is_code for line in paragraph)
        if not is_code:
            spans += _spans(paragraph, hyphenation)
    yield source.document(spans)


# From characters to lines


def _read_pages(source: Source) -> tuple[list[list[_Line]], list[float]]:
    """The lines and the height of each page."""
    data = source.data()
    pages: list[list[_Line]] = []
    heights, scanned, size = [], [], 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MOST_PAGES:
                message = f"a PDF may have {MOST_PAGES:,} pages. Split it."
                raise source.error(message, kind=LimitError)
            for number, page in enumerate(document, 1):
                with closing(page), closing(page.get_textpage()) as characters:
                    size += characters.count_chars()
                    if size > LONGEST_DOCUMENT:
                        raise source.error(TOO_LONG, kind=LimitError)
                    pages.append(list(_lines(_words(characters.raw, number))))
                    heights.append(page.get_height())
                    if not pages[-1] and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(number)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise source.error("this PDF is locked. Save a copy without the password.") from None
        raise source.error("this PDF is damaged or incomplete. Fetch or save it again.") from None
    if scanned and any(pages):
        warn(
            f"{source.place}: some pages have a picture and no text, and may be scans "
            f"({len(scanned)}, of which the first is page {scanned[0]}). {_OCR}"
        )
    return pages, heights


def _words(text_page: Any, page: int) -> list[_Line]:
    """The words of a page, without those that run across its text, as stamps do."""
    characters = _Characters(text_page)
    by_direction = defaultdict[complex, list[_Line]](list)
    for match in _WORD.finditer(characters.text):
        first, last, text = match.start(), match.end() - 1, match[0]
        size, turn = characters.size_and_turn(first)
        if (note := _NOTE_MARK.search(text)) and characters.size_and_turn(last)[
            0
        ] < size * _SMALLER:
            text = text[: note.start()]
        edges = [(corner * turn).real for corner in characters.box(first) + characters.box(last)]
        left, right, font = min(edges), max(edges), characters.font(first)
        y, is_code = (characters.origin(first) * turn).imag, bool(_MONOSPACED.search(font))
        word = _Line(_spelled(text, font), page, left, right, y, size, font, right - left, is_code)
        by_direction[turn].append(word)
    words = max(by_direction.values(), key=len, default=[])
    if len(_RIGHT_TO_LEFT.findall(characters.text)) > len(characters.text) / 2:
        return [replace(word, left=-word.right, right=-word.left) for word in words]
    return words


class _Characters:
    """Those of a page, by their indices. Points are complex numbers, so that they can be turned."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        indices = range(pdfium.FPDFText_CountChars(text_page))
        codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in indices)
        self.text = "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)

    def size_and_turn(self, index: int) -> tuple[float, complex]:
        """The font size, and the factor that would make the character stand upright."""
        pdfium.FPDFText_GetMatrix(self._page, index, matrix := pdfium.FS_MATRIX())
        size = abs(pdfium.FPDFText_GetFontSize(self._page, index) * complex(matrix.c, matrix.d))
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        return round(size, 1) or 1, cmath.rect(1, -math.radians(angle))

    def box(self, index: int) -> list[complex]:
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box := pdfium.FS_RECTF())
        return [complex(box.left, box.top), complex(box.right, box.bottom)]

    def origin(self, index: int) -> complex:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        return complex(x.value, y.value)

    def font(self, index: int) -> bytes:
        name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        pdfium.FPDFText_GetFontInfo(self._page, index, name, len(name), None)
        return name.value


def _spelled(word: str, font: bytes) -> str:
    """A word with its ligatures taken apart, and with accents that were drawn apart put on."""
    word = (word if font else word.translate(_TEX_CODES)).translate(_LIGATURES)
    if word.isascii():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], word)
    return unicodedata.normalize("NFC", word)


def _lines(words: list[_Line]) -> Iterator[_Line]:
    """Words on one baseline make a line, unless a gap as between table cells parts them."""
    for row in _rows(words):
        if _LEADER.search(" ".join(word.text for word in row)):  # From a table of contents.
            continue
        is_item = len(row) > 1 and bool(
            _BULLET.fullmatch(row[0].text)
            or (row[0].text.isdigit() and row[0].size < row[1].size * _SMALLER)  # A footnote's.
        )
        row = row[is_item:]
        size = max(word.size for word in row)
        gaps = [_gap(before, after) / size for before, after in pairwise(row)]
        widest = min(max(_CELL_GAP, 3 * min(gaps, default=0)), _WIDEST_SPACE)
        cells = [[row[0]]]
        for word, gap in zip(row[1:], gaps, strict=True):
            follows_label = len(cells[-1]) == 1 and _ITEM_LABEL.fullmatch(cells[-1][0].text)
            if gap > widest and not follows_label:
                cells.append([])
            cells[-1].append(word)
        for number, cell in enumerate(cells):
            yield replace(_joined(cell), is_item=is_item, is_cell=number > 0)


def _rows(words: list[_Line]) -> list[list[_Line]]:
    rows: list[list[_Line]] = []
    for word in words:
        before = rows[-1][-1] if rows else None
        if before is None or abs(word.y - before.y) > 0.6 * max(word.size, before.size):
            rows.append([word])
        elif not _is_note_mark(word, before):
            rows[-1].append(word)
    return rows


def _is_note_mark(word: _Line, before: _Line) -> bool:
    is_raised = word.y > before.y + before.size / 5 and word.size < before.size * _SMALLER
    return is_raised and bool(_NOTE_MARK.search(before.text[-3:] + word.text))


def _gap(before: _Line, after: _Line) -> float:
    return max(after.left - before.right, before.left - after.right)


def _joined(words: list[_Line]) -> _Line:
    parts = [words[0].text]
    for before, word in pairwise(words):
        # PDFium sees a space in a change of font or of baseline.
        is_changed = (before.font, before.y) != (word.font, word.y)
        is_tight = is_changed and _gap(before, word) < word.size * _NARROWEST_SPACE
        parts += "" if is_tight else " ", word.text
    # A raised or lowered word, or a large initial, does not speak for its line.
    typical = sorted(words, key=lambda word: (word.size, len(word.text)))[len(words) // 2]
    # In a script that is written without spaces, a line may be one word, which can break anywhere.
    first_width = words[0].first_width if space_between(parts[0], parts[0]) else typical.size
    return replace(
        typical,
        text="".join(parts),
        left=min(word.left for word in words),
        right=max(word.right for word in words),
        font=typical.font if all(word.font == typical.font for word in words) else b"",
        first_width=first_width,
        is_code=all(word.is_code for word in words),
    )


# Running heads


def _without_running_heads(
    pages: list[list[_Line]], heights: list[float], body_size: float
) -> list[_Line]:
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
            is_in_margin &= first.size * _SMALLER <= body_size
            is_small_print = (
                first.size < body_size * _SMALLER
                and abs(first.y / heights[number] - 0.5) > 0.5 - _OUTER_MARGIN
            )
            is_label = (is_small_print or _PAGE_NUMBER.fullmatch(text)) and not ends_sentence(text)
            if count >= max(len(signs[nearby]) - 1, 3) or (
                is_in_margin and (count > 1 or is_label)
            ):
                heads.update(map(id, row))
    return [line for page in pages for line in page if id(line) not in heads]


def _margin_rows(page: list[_Line], height: float) -> Iterator[tuple[list[_Line], bool]]:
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


def _signs(row: list[_Line]) -> set[tuple[int, str | int]]:
    """What a running head has in common with those of other pages."""
    y, page, text = round(row[0].y), row[0].page, " ".join(line.text for line in row)
    ends = [
        word for line in row for word in (line.text.partition(" ")[0], line.text.rpartition(" ")[2])
    ]
    steps = {(y, int(word) - page) for word in ends if _NUMBER.fullmatch(word)}
    return {(y, _NUMBER.sub("0", text)), *steps}


# From lines to paragraphs


def _paragraphs(lines: list[_Line]) -> list[list[_Line]]:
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
            paragraph = next((p for p in recent if p[-1].size >= line.size * _SMALLER), paragraph)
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


def _width(line: _Line) -> float:
    return line.margin - line.left


def _goes_on(before: _Line, line: _Line, is_indented: bool) -> bool:
    """Whether a line continues the paragraph of another, from which no space parts it."""
    is_like = min(before.size, line.size) >= max(before.size, line.size) * _SMALLER
    if line.is_item or line.is_cell or not is_like:
        return False
    is_finished = ends_sentence(before.text) or before.text.endswith(":")
    if _ITEM_LABEL.fullmatch(line.text.partition(" ")[0]) and (is_finished or is_indented):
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


def _leadings(lines: list[_Line]) -> dict[float, float]:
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

    def __init__(self, lines: list[_Line]) -> None:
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


def _spans(paragraph: list[_Line], hyphenation: _Hyphenation) -> Iterator[Span]:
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
