"""The checks that keep a command from replacing someone's work with its output."""

import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from io import BufferedReader
from pathlib import Path
from typing import TextIO, TypeVar, cast

from udgraph.errors import InputError, UdgraphError
from udgraph.files import (
    STANDARD_STREAM,
    StrPath,
    open_input,
    plain_name,
    refuse_read_only,
    remove_scratch,
)

_Item = TypeVar("_Item")


class Format(StrEnum):
    CONLLU = "CoNLL-U"
    CSV = "CSV"
    HTML = "HTML"
    JSON = "JSON Lines"
    MARKDOWN = "Markdown"
    PARQUET = "Parquet"
    SVG = "SVG"
    TEXT = "text"
    TIKZ = "LaTeX"
    TSV = "TSV"
    XLSX = "Excel"


EXTENSIONS = {
    Format.CONLLU: (".conllu", ".conllup", ".conll", ".conllx"),
    Format.CSV: (".csv",),
    Format.HTML: (".html", ".htm"),
    Format.JSON: (".jsonl", ".ndjson"),
    Format.MARKDOWN: (".md",),
    Format.PARQUET: (".parquet",),
    Format.SVG: (".svg",),
    Format.TEXT: (".txt",),
    Format.TIKZ: (".tex",),
    Format.TSV: (".tsv",),
    Format.XLSX: (".xlsx",),
}
_FOREIGN_EXTENSIONS = frozenset(
    """.7z .arrow .bib .db .doc .docx .dot .eps .epub .feather .gif .ipynb .jpeg .jpg .json .ods
    .odt .pdf .pickle .pkl .png .ppt .pptx .py .rst .rtf .spacy .sql .sqlite .srt .tar .tgz .toml
    .vtt .webp .xls .xlsm .xml .yaml .yml .zip .zst""".split()  # noqa: SIM905
)
"""They name a format that no command writes. An unknown one, as in `run.2`, names nothing."""
_BINARY = (Format.PARQUET, Format.XLSX)
_TABLES = (Format.CSV, Format.TSV, Format.JSON, *_BINARY)

_OPENING_BYTES = 1_000_000
_PROPERTIES, _FIRST_SHEET = "docProps/core.xml", "xl/worksheets/sheet1.xml"
# Loose on purpose: a treebank that our reader would refuse is still someone's work.
_CONLLU = re.compile(
    r'\W*#\s*(global\.columns|sent_id|text)\s*=|\W*\d+([-.]\d+)?"?([\s,;]+[^\s,;]+){7}'
)
_MATCH_LINE = r"[^\t\n]*\t(?>.*?\[[^\s:\[]+:).*\n"
_METRICS = "Tokens|Sentences|Words|[UX]POS|UFeats|AllTags|Lemmas|\\w+AS|BLEX|Compchains"
# A spreadsheet program ends lines with \r\n, so a table that was edited in one matches no longer.
_SIGNATURES = {
    "a table of frames": r"(doc_id[,\t])?sent_id[,\t]frame[,\t]predicate[,\t](factuality|copula)"
    r"[,\t][^\r\n]*\n",
    "frames as JSON Lines": r'\{"sent_id": .*, "frames": \[',
    "frames as text": r"(# .*\n\n)*+(\Z|# .*\n.* \[\d[\d.]*\])",
    "a table of matches": r"sent_id[,\t]doc_id[,\t]file[,\t]line[,\t][^\r\n]*\n",
    "matches as JSON Lines": r'\{"sent_id": (?>.*?, "file": ).*, "line": ',
    "matches as text": rf"({_MATCH_LINE}){{20}}|({_MATCH_LINE})+\Z",
    "a table of counts": r"([^\r\n]*[,\t])?matches[,\t]share[,\t]per_million_words\n",
    "counts as JSON Lines": r'\{.*"matches": \d+, "share": ',
    "counts as text": r"Matches of .*\n.*\n─",
    "a table of scores": rf"(Treebank|System)[,\t](System[,\t])?({_METRICS})\b[^\r\n]*\n"
    r".*[,\t]\d+\.\d\d[,\t\n]",
    "scores as Markdown": r"\| (Treebank|System) (.*\n)+udgraph:\d.*\n\Z",
    "a page": r'<!doctype html>\n(<.*>\n){1,8}<link rel="icon" href="data:,">\n<title>.*\n<style>'
    r"[^<]*--paper:",
    "a drawing": r'<svg xmlns="http://www.w3.org/2000/svg" class="ud"',
    "LaTeX": r"(%.*\n)*% Beyond the Latin alphabet, compile with xelatex",
    "a workbook": r"(?s)<\?xml .*<cp:lastModifiedBy>udgraph<",
}
"""How each kind of file that udgraph writes begins, in this release and in the earlier ones."""


@dataclass(frozen=True)
class Destination:
    """An output that `check_output` has accepted."""

    path: str
    format: Format
    is_input: bool = False
    """Whether the run is in place."""
    follows_pipe: bool = False
    """Whether the input comes through a pipe, whose source the command cannot see."""
    may_be_input: bool = False
    """Whether the output is an input, or a pipe such as `<(…)` may hide that it is."""


def format_for(path: StrPath, formats: Sequence[Format]) -> Format:
    """Which of a command's formats a name asks for. It is the first if the name does not say."""
    extension, named = _extension(path), format_named(path)
    content = named if named and named in formats else formats[0]
    if content in _BINARY:
        if named is not content or plain_name(path) != Path(path).name:
            raise UdgraphError(
                f"{content} needs a file, and compresses itself. "
                f"End the name in {EXTENSIONS[content][0]}."
            )
    elif named not in formats and extension:
        says_nothing = named is None and extension not in _FOREIGN_EXTENSIONS
        if len(formats) > 1 or not (says_nothing or named is Format.TEXT):
            *others, last = (EXTENSIONS[choice][0] for choice in formats)
            choices = f"{', '.join(others)} or {last}" if others else last
            raise UdgraphError(
                f"this command writes no {extension} here. End the name in {choices}."
            )
    return content


def format_named(path: StrPath) -> Format | None:
    """The format that a file's extension names, if it is one of ours."""
    extension = _extension(path)
    return next((content for content in Format if extension in EXTENSIONS[content]), None)


def names_folder(path: StrPath) -> bool:
    return path != STANDARD_STREAM and (
        os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(Path(path))
    )


def check_output(
    path: StrPath, content: Format, inputs: Sequence[StrPath] = (), in_place: bool = False
) -> Destination:
    """Before any work, refuse an output file that cannot be written or must not be replaced.

    `inputs` are all the files that the command reads, with `-` for standard input. Only a command
    that rewrites CoNLL-U as CoNLL-U may run `in_place`, with one of them as its output.
    """
    if path == STANDARD_STREAM:
        if is_among(path, inputs):
            raise UdgraphError(
                "standard output is one of the inputs, which a shell's > empties before udgraph "
                "starts. Name the output with -o."
            )
        return Destination(STANDARD_STREAM, content)
    if names_folder(path):
        raise UdgraphError(f"{path}: this names a folder, but one file is written. Add its name.")
    if not Path(path).resolve().parent.is_dir():
        raise UdgraphError(f"{path}: cannot be written: its folder does not exist. Make it first.")
    refuse_read_only(path)
    follows_pipe = STANDARD_STREAM in inputs and is_pipe(sys.stdin)
    # A pipe with a name cannot be looked into without using it up.
    has_named_pipe = in_place and any(Path(name).is_fifo() for name in inputs)
    is_input = is_among(path, inputs)
    if is_input and not in_place:
        raise _would_be_lost(path, "this is an input too")
    _refuse_others_work(path, content)
    if follows_pipe and _is_piped_in(path):
        is_input = True
        if not in_place:
            raise _would_be_lost(path, "this is what comes through the pipe")
    remove_scratch(Path(path))
    return Destination(os.fspath(path), content, is_input, follows_pipe, is_input or has_named_pipe)


def unless_empty(items: Iterable[_Item], path: StrPath) -> Iterator[_Item]:
    """The items to write to a file. If there are none, a file that has content is kept."""
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    if is_empty and path != STANDARD_STREAM and _has_content(path):
        raise UdgraphError(
            f"{path}: there is nothing to write, so this file is left as it was. "
            "Check the input, or delete the file first."
        )


def check_folder(folder: Path, patterns: Iterable[str]) -> None:
    """Refuse a folder for tables and figures if one of their names is taken by a file to keep."""
    if os.path.isfile(folder):
        raise UdgraphError(
            f"{folder}: this is a file, but a folder is written. Give the output another name."
        )
    files = [file for pattern in patterns for file in folder.glob(pattern)]
    pages = [file for file in files if format_named(file) is Format.HTML]
    # Figures have no signature, so our page vouches for the files beside it.
    is_ours = bool(pages) and all(_has_signature(_opening(page) or "") for page in pages)
    for file in files:
        refuse_read_only(file)
        if not is_ours or _holds_conllu(file):
            _refuse_others_work(file, Format.HTML)


def check_model_folder(folder: Path, kind: str) -> None:
    """Refuse to train a parser or a profile into a folder that has some other manifest."""
    manifest = folder / "manifest.json"
    if os.path.isfile(manifest):
        refuse_read_only(manifest)
        try:
            found = json.loads(manifest.read_bytes())["kind"]
        except (ValueError, LookupError, TypeError):
            found = None
        if found != kind:
            raise UdgraphError(
                f"{manifest}: this belongs to no {kind}, and would be lost. Give -o another folder."
            )


def is_among(output: StrPath, inputs: Iterable[StrPath]) -> bool:
    """Whether the output is one of the input files, under any name or through a redirection."""
    target = _file_identity(output, sys.stdout)
    return target is not None and target in (_file_identity(path, sys.stdin) for path in inputs)


def is_our_table(path: StrPath) -> bool:
    """Whether udgraph wrote this file, as a table of frames, matches, counts or scores."""
    return format_named(path) in _TABLES and _has_signature(_opening(path) or "")


def is_pipe(stream: TextIO) -> bool:
    status = _stream_status(stream)
    return status is not None and stat.S_ISFIFO(status.st_mode)


def _file_identity(path: StrPath, standard_stream: TextIO) -> tuple[int, int] | None:
    status = None
    if path == STANDARD_STREAM:
        status = _stream_status(standard_stream)
    elif os.path.isfile(path):
        status = os.stat(path)
    return (status.st_dev, status.st_ino) if status and stat.S_ISREG(status.st_mode) else None


def _stream_status(stream: TextIO) -> os.stat_result | None:
    """None for a stream that is closed, or that stands for no file, as a notebook's does."""
    with suppress(AttributeError, OSError, ValueError):
        return os.fstat(stream.fileno())
    return None


def _is_piped_in(path: StrPath) -> bool:
    """Whether the pipe begins with this file's lines, as after `cat`. Comments may differ."""
    if not (opening := _opening(path)):
        return False
    waiting = cast(BufferedReader, sys.stdin.buffer).peek().decode(errors="replace")
    piped, stored = (
        [line.rstrip() for line in text.split("\n")[:-1] if line.strip() and "#" not in line[:2]]
        for text in (waiting, opening)
    )
    return bool(piped) and piped == stored[: len(piped)]


def _refuse_others_work(path: StrPath, content: Format) -> None:
    """CoNLL-U replaces only CoNLL-U, and any other format only a file that udgraph wrote."""
    opening = _opening(path)
    if opening == "":
        return
    if content is Format.CONLLU:
        if format_named(path) is not Format.CONLLU and not _holds_conllu(path):
            raise _would_be_lost(path, "this file is not CoNLL-U")
    elif _holds_conllu(path):
        raise _would_be_lost(path, "this is a CoNLL-U file")
    elif not _has_signature(opening or ""):
        raise UdgraphError(
            f"{path}: udgraph did not write this file, or it was edited since, and it would be "
            "lost. Give the output another name, or delete the file first."
        )


def _would_be_lost(path: StrPath, cause: str) -> UdgraphError:
    return UdgraphError(f"{path}: {cause}, and would be lost. Give the output another name.")


def _has_signature(opening: str) -> bool:
    return bool(opening) and any(re.match(pattern, opening) for pattern in _SIGNATURES.values())


def _holds_conllu(path: StrPath) -> bool:
    if (opening := _opening(path)) is None:
        return format_named(path) is Format.CONLLU
    for line in opening.replace("\0", "").splitlines():  # UTF-16 has a NUL beside each letter.
        if _CONLLU.match(line := line.strip()):
            return True
        if line and "#" not in line[:4]:
            break
    return False


def _has_content(path: StrPath) -> bool:
    """The header of a table is not content."""
    opening, content = _opening(path), format_named(path)
    if opening and content in (Format.CSV, Format.TSV):
        opening = opening.partition("\n")[2]
    elif opening and content is Format.PARQUET:
        from pyarrow import parquet

        return bool(parquet.read_metadata(path).num_rows)
    elif content is Format.XLSX and is_our_table(path):
        return "<row " in (_workbook_part(path, _FIRST_SHEET) or "").partition("</row>")[2]
    return opening is None or bool(opening.strip())


def _opening(path: StrPath) -> str | None:
    """A file's first text, a Parquet file's header, or a workbook's properties.

    It is empty if there is no such file, and None if the file cannot be read.
    """
    if not os.path.isfile(path) or not os.path.getsize(path):
        return ""
    try:
        if format_named(path) is Format.PARQUET:
            from pyarrow import parquet

            return ",".join(parquet.read_schema(path).names) + "\n"
        if format_named(path) is Format.XLSX:
            return _workbook_part(path, _PROPERTIES)
        with open_input(path) as stream:
            return stream.read(_OPENING_BYTES).decode(errors="replace")
    except (InputError, ImportError, OSError, ValueError):
        return None


def _workbook_part(path: StrPath, name: str) -> str | None:
    import zipfile

    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        return archive.open(name).read(_OPENING_BYTES).decode(errors="replace")
    return None


def _extension(path: StrPath) -> str:
    return Path(plain_name(path)).suffix.lower()
