"""The registry of input formats, and how a source's format is recognised."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from udgraph.corpus.read.csv import is_table
from udgraph.corpus.read.json import is_json
from udgraph.corpus.read.source import InputFile
from udgraph.errors import UdgraphError, require_extra
from udgraph.files import plain_name
from udgraph.parse.text.passages import Document, Input


class InputFormat(NamedTuple):
    reader: str
    """The module of this package whose `read` takes a source and yields its documents."""
    suffixes: str
    signature: str = ""
    """A pattern for how such a file begins, for one whose name does not tell."""
    has_records: bool = False
    """Whether a file holds many documents."""
    libraries: tuple[str, ...] = ()
    """Those that the reader imports, and that only an extra installs."""
    extra: str = "documents"


TEXT = InputFormat("text", ".txt .text .conllu")
CSV = InputFormat("csv", ".csv .tsv", has_records=True)
JSON = InputFormat("json", ".json .jsonl .ndjson", has_records=True)
UNREAD = InputFormat("", "")
"""Stands for the formats that hold no plain text, and have no reader."""
FORMATS = (
    TEXT,
    CSV,
    JSON,
    InputFormat("parquet", ".parquet .pq", r"PAR1\x15", True, ("pyarrow",), "parquet"),
    InputFormat("xlsx", ".xlsx .xlsm", r"PK\x03\x04.*xl/", True, ("python_calamine",)),
    InputFormat("docx", ".docx", r"PK\x03\x04.*word/", libraries=("docx",)),
    InputFormat("pdf", ".pdf", r"%PDF-\d", libraries=("pypdfium2",)),
    InputFormat(
        "html",
        ".html .htm .xhtml",
        r"(?i:\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html[\s>]))",
        libraries=("lxml",),
    ),
    InputFormat("markdown", ".md .markdown", libraries=("lxml", "markdown_it", "mdit_py_plugins")),
    InputFormat("subtitles", ".srt .vtt", r"WEBVTT\s|\s*\d+\s+[\d:,.]+ --> \d"),
)

_REMEDIES = {
    ".doc .dot .dotx .docm .odt .pages .rtf .wpd": "Save it as .docx.",
    ".numbers .ods .xls .xlsb": "Save it as .xlsx or .csv.",
    ".key .odp .ppt .pptx .ps .djvu .xps": "Save it as .pdf.",
    ".epub .ipynb .mobi .tex .xml": "Convert it to .md or .txt, as pandoc can.",
    ".eml .mbox .mht .mhtml .msg": "Save its text as .html or .txt.",
    ".ass .ssa .ttml": "Convert it to .srt.",
    ".7z .rar .tar .tgz .zip .zst": "Unpack it.",
    ".avi .m4a .mkv .mov .mp3 .mp4 .ogg .wav .webm": "Give its transcript.",
    ".bmp .gif .heic .jpeg .jpg .png .svg .tif .tiff .webp": "If it shows text, run OCR on it.",
}
_UNREAD_SIGNATURES = {r"\{\\rtf1": ".rtf", r"PK\x03\x04": ".zip", r"\udcd0\udccf\x11": ".doc"}


def format_of(source: InputFile) -> InputFormat:
    """The format that a source's extension names or, failing that, the one that it begins as."""
    suffix = _suffix(source)
    if source.options.mode is Input.CONLLU:
        return JSON if suffix in (".jsonl", ".ndjson") else TEXT
    named = next((entry for entry in FORMATS if suffix in entry.suffixes.split()), None)
    if named and named is not TEXT:
        return named
    if _remedy(suffix):
        return UNREAD
    try:
        opening = source.opening()
    except UdgraphError:
        if source.is_pipe:
            raise
        return TEXT  # Reading it will say what is wrong.
    for entry in FORMATS:
        if not named and entry.signature and re.match(entry.signature, opening, re.DOTALL):
            return entry
    if _unread_suffix(opening):
        return UNREAD
    return named or (JSON if is_json(source) else CSV if is_table(source) else TEXT)


def read_source(source: InputFile, entry: InputFormat) -> Iterator[Document | UdgraphError]:
    """The documents of a source. A bad record comes as its error, and a bad file raises one."""
    if entry is UNREAD:
        suffix = _suffix(source) if _remedy(_suffix(source)) else _unread_suffix(source.opening())
        raise source.error(f"udgraph does not read {suffix} files. {_remedy(suffix)}")
    require_extra(entry.extra, f"{source.place}: reading this", *entry.libraries)
    yield from import_module(f"{__package__}.{entry.reader}").read(source)


def _unread_suffix(opening: str) -> str:
    return next((s for start, s in _UNREAD_SIGNATURES.items() if re.match(start, opening)), "")


def _suffix(source: InputFile) -> str:
    return Path(plain_name(source.path)).suffix.lower()


def _remedy(suffix: str) -> str:
    return next((text for suffixes, text in _REMEDIES.items() if suffix in suffixes.split()), "")
