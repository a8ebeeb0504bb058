"""The checks on an output, made before any work, so that a mistyped command loses no file."""

import json
import os
import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from pathlib import Path

from udgraph.errors import InputError, UdgraphError, warn
from udgraph.files import (
    STANDARD_STREAM,
    StrPath,
    plain_name,
    read_lines,
    refuse_read_only,
    remove_scratch,
)


class Format(StrEnum):
    CONLLU = "CoNLL-U"
    HTML = "HTML"
    SVG = "SVG"
    TIKZ = "LaTeX"
    TSV = "TSV"
    CSV = "CSV"
    MARKDOWN = "Markdown"
    JSON = "JSON"
    TEXT = "text"


_EXTENSIONS = {
    **dict.fromkeys((".conllu", ".conllup", ".conll", ".conllx"), Format.CONLLU),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    ".csv": Format.CSV,
    ".html": Format.HTML,
    ".md": Format.MARKDOWN,
    ".svg": Format.SVG,
    ".tex": Format.TIKZ,
    ".tsv": Format.TSV,
}
_LINES_READ = 1000
_LONGEST_LINE = 100_000
# Loose on purpose: a treebank that our reader would refuse is still someone's work.
_SIGN_OF_CONLLU = re.compile(
    r'\W*#\s*(global\.columns|sent_id|text)\s*=|\W*\d+([-.]\d+)?"?([\s,;]+[^\s,;]+){7}'
)


def format_named(path: StrPath) -> Format | None:
    """The format that a file's extension names, if it is one of ours."""
    return _EXTENSIONS.get(Path(plain_name(path)).suffix.lower())


def names_folder(path: StrPath) -> bool:
    return path != STANDARD_STREAM and (
        os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(Path(path))
    )


def prepare_file(path: StrPath, content: Format) -> None:
    """Refuse an output file that cannot or must not be written, and warn of a misleading name."""
    if path == STANDARD_STREAM:
        return
    if names_folder(path):
        raise UdgraphError(f"{path}: this names a folder, but one file is written. Add its name.")
    if not Path(path).resolve().parent.is_dir():
        raise UdgraphError(f"{path}: cannot be written: its folder does not exist. Make it first.")
    _protect(path, content)
    if (named := format_named(path)) not in (None, content):
        warn(f"{path}: this file gets {content}, though its name says {named}.")
    remove_scratch(Path(path))


def _protect(path: StrPath, content: Format | None) -> None:
    """Refuse to replace a read-only file, or CoNLL-U with anything else."""
    refuse_read_only(path)
    if content is not Format.CONLLU and _holds_conllu(path):
        raise UdgraphError(
            f"{path}: this is a CoNLL-U file, and would be lost. Give the output another name."
        )


def check_folder(folder: Path, patterns: Iterable[str]) -> None:
    """Refuse a folder for tables and figures if one of their names is taken by a file to keep."""
    if os.path.isfile(folder):
        raise UdgraphError(
            f"{folder}: this is a file, but a folder is written. Give -o another name."
        )
    for pattern in patterns:
        for file in folder.glob(pattern):
            _protect(file, None)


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
    """Whether the output is one of the input files, under any name."""
    files = (path for path in inputs if os.path.isfile(path))
    return os.path.isfile(output) and any(os.path.samefile(output, path) for path in files)


def _holds_conllu(path: StrPath) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        for line in islice(read_lines(path, _LONGEST_LINE, check=False), _LINES_READ):
            line = line.replace("\0", "").strip()  # UTF-16 has a NUL beside each letter.
            if _SIGN_OF_CONLLU.match(line):
                return True
            if line and "#" not in line[:4]:
                break
    except InputError:
        return format_named(path) is Format.CONLLU
    return False
