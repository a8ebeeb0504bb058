"""Finds the lines of text on the pages of a PDF.

A PDF holds only characters and their places on a page. PDFium gives them in the order in which
they were drawn, which is the reading order in nearly all files, those with columns included.
"""

import base64
import cmath
import ctypes
import math
import re
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from threading import Lock
from typing import Any

import pypdfium2
import regex
from pypdfium2 import raw as pdfium

from udgraph.corpus.read.source import LARGEST_FILE, LONGEST_DOCUMENT, TOO_LONG, InputFile
from udgraph.corpus.read.spans import space_between
from udgraph.errors import LimitError, warn

MOST_PAGES = 10_000
LARGEST_STREAM = 50_000_000
"""In bytes, unpacked. PDFium takes up to twenty times as much memory for a page's drawings."""
OCR_REMEDY = "Add a text layer with an OCR program, such as ocrmypdf."
SMALLER = 0.93
"""A font is smaller than another if the ratio of their sizes is below this."""
ITEM_LABEL = re.compile(r"\(?(\d{1,3}(\.\d+)*|[a-z]|[ivx]+)[.)]|[-–*]|\[\d+\]")

_PDFIUM = Lock()
"""PDFium may be called by only one thread at a time."""
_LONGEST_FONT_NAME = 128
_STREAM = re.compile(rb">>\s*stream\r?\n")
_FILTER = re.compile(rb"/(Flate|ASCII85)Decode")
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image\b|/Type\s*/EmbeddedFile\b")

# These distances are in ems, which is to say in multiples of the font size.
_CELL_GAP = 1.15
_NARROWEST_SPACE, _WIDEST_SPACE = 0.1, 3.0
_SAME_ROW = 0.6

_GLYPHS = chain(range(0x2F00, 0x2FD6), range(0xFB00, 0xFDF0), range(0xFE80, 0xFEFD))
"""Ligatures, the shapes of Arabic letters, and radicals that fonts give for Chinese characters."""
_LETTERS = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _GLYPHS}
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
_NOTE_MARK = re.compile(r"(?:(?<=[^\W\d_]{3})|(?<=[^\d][.,;:!?)”’\"]))[\d*†‡]{1,3}$")
_LEADER = re.compile(r"(?:[.·] ?){6}[\w, –-]{0,20}$")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter|nimbusmon")
_ARABIC = regex.compile(r"\p{Arabic}")
_LEFT_TO_RIGHT = regex.compile(
    r"[\p{Latin}\d]+(?:[.,:/-][\p{Latin}\d]+|(?<=\p{Latin}) \p{Latin}+)*"
)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")


@dataclass(slots=True)
class TextLine:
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


def read_pages(source: InputFile) -> tuple[list[list[TextLine]], list[float]]:
    """The lines and the height of each page."""
    data = source.data()
    _refuse_vast_streams(data, source)
    pages: list[list[TextLine]] = []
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
            f"({len(scanned)}, of which the first is page {scanned[0]}). {OCR_REMEDY}"
        )
    return pages, heights


def _refuse_vast_streams(data: bytes, source: InputFile) -> None:
    """PDFium unpacks a page whole, and has no limit that a caller could set."""
    total = end = 0
    while stream := _STREAM.search(data, end):
        dictionary = data[end : stream.start()].rpartition(b"obj")[2]
        if (end := data.find(b"endstream", stream.end())) < 0:
            end = len(data)
        if not _NEVER_UNPACKED.search(dictionary):
            size = _unpacked_size(data[stream.end() : end], _FILTER.findall(dictionary))
            total += size
            if size > LARGEST_STREAM or total > LARGEST_FILE:
                raise source.error(
                    f"apart from pictures, a page of a PDF may unpack to {LARGEST_STREAM // 10**6} "
                    f"MB, and all of it to {LARGEST_FILE // 10**6} MB. Save its text as .txt.",
                    kind=LimitError,
                )


def _unpacked_size(content: bytes, filters: list[bytes]) -> int:
    """It counts no further than the limit. What is encrypted or damaged counts as it is stored."""
    with suppress(ValueError, zlib.error):
        for name in filters:
            if len(content) > LARGEST_STREAM:
                break
            if name == b"Flate":
                content = zlib.decompressobj().decompress(content, LARGEST_STREAM + 1)
            else:
                content = base64.a85decode(content.strip(), adobe=True)
    return len(content)


def _words(text_page: Any, page: int) -> list[TextLine]:
    """The words of a page, without those that run across its text, as stamps do."""
    characters = _Characters(text_page)
    by_direction = defaultdict[complex, list[TextLine]](list)
    for text, first, last in characters.words():
        size, turn = characters.size_and_turn(first)
        if (note := _NOTE_MARK.search(text)) and characters.size_and_turn(last)[0] < size * SMALLER:
            text = text[: note.start()]
        edges = [(corner * turn).real for corner in characters.box(first) + characters.box(last)]
        left, right, font = min(edges), max(edges), characters.font(first)
        y, is_code = (characters.origin(first) * turn).imag, bool(_MONOSPACED.search(font))
        word = TextLine(
            _spelled(text, font), page, left, right, y, size, font, right - left, is_code
        )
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

    def words(self) -> Iterator[tuple[str, int, int]]:
        """Each word, with the indices of its first and its last character."""
        order = list(self._arabic_order()) if _ARABIC.search(self.text) else None
        text = "".join(self.text[i] if i >= 0 else " " for i in order) if order else self.text
        for match in _WORD.finditer(text):
            first, last = match.start(), match.end() - 1
            yield (match[0], order[first], order[last]) if order else (match[0], first, last)

    def _arabic_order(self) -> Iterator[int]:
        """The indices in reading order, with -1 for a space. PDFium reverses some Arabic words."""
        rows: list[list[int]] = []
        baseline = math.inf
        for index, character in enumerate(self.text):
            if not character.isspace():
                y = self.origin(index).imag
                if abs(y - baseline) > _SAME_ROW * self.size_and_turn(index)[0]:
                    rows.append([])
                    baseline = y
                rows[-1].append(index)
        for row in rows:
            text = self.text[row[0] : row[-1] + 1]
            is_arabic = len(_ARABIC.findall(text)) > len(row) / 2
            yield from self._right_to_left(row) if is_arabic else range(row[0], row[-1] + 1)
            yield -1

    def _right_to_left(self, row: list[int]) -> list[int]:
        edges = {index: sorted(corner.real for corner in self.box(index)) for index in row}
        space, order, reached = self.size_and_turn(row[0])[0] * 2 * _NARROWEST_SPACE, [], -math.inf
        for index in sorted(row, key=lambda index: -sum(edges[index])):
            order += [-1, index] if reached - edges[index][1] > space else [index]
            reached = min(reached, edges[index][0]) if len(order) > 1 else edges[index][0]
        text = "".join(self.text[index] if index >= 0 else " " for index in order)
        for run in _LEFT_TO_RIGHT.finditer(text):
            order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
        return order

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
    word = (word if font else word.translate(_TEX_CODES)).translate(_LETTERS)
    if word.isascii():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], word)
    return unicodedata.normalize("NFC", word)


def _lines(words: list[TextLine]) -> Iterator[TextLine]:
    """Words on one baseline make a line, unless a gap as between table cells parts them."""
    for row in _rows(words):
        if _LEADER.search(" ".join(word.text for word in row)):  # From a table of contents.
            continue
        is_item = len(row) > 1 and bool(
            _BULLET.fullmatch(row[0].text)
            or (row[0].text.isdigit() and row[0].size < row[1].size * SMALLER)  # A footnote's.
        )
        row = row[is_item:]
        size = max(word.size for word in row)
        gaps = [_gap(before, after) / size for before, after in pairwise(row)]
        widest = min(max(_CELL_GAP, 3 * min(gaps, default=0)), _WIDEST_SPACE)
        cells = [[row[0]]]
        for word, gap in zip(row[1:], gaps, strict=True):
            follows_label = len(cells[-1]) == 1 and ITEM_LABEL.fullmatch(cells[-1][0].text)
            if gap > widest and not follows_label:
                cells.append([])
            cells[-1].append(word)
        for number, cell in enumerate(cells):
            yield replace(_joined(cell), is_item=is_item, is_cell=number > 0)


def _rows(words: list[TextLine]) -> list[list[TextLine]]:
    rows: list[list[TextLine]] = []
    for word in words:
        before = rows[-1][-1] if rows else None
        if before is None or abs(word.y - before.y) > _SAME_ROW * max(word.size, before.size):
            rows.append([word])
        elif not _is_note_mark(word, before):
            rows[-1].append(word)
    return rows


def _is_note_mark(word: TextLine, before: TextLine) -> bool:
    is_raised = word.y > before.y + before.size / 5 and word.size < before.size * SMALLER
    return is_raised and bool(_NOTE_MARK.search(before.text[-3:] + word.text))


def _gap(before: TextLine, after: TextLine) -> float:
    return max(after.left - before.right, before.left - after.right)


def _joined(words: list[TextLine]) -> TextLine:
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
