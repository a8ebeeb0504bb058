"""Finds the files of a corpus, and names their outputs."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from udgraph.errors import InputError, UdgraphError, warn
from udgraph.files import files_within, plain_name
from udgraph.parse.text.passages import Input

_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".parquet")
_DROPPED_SUFFIXES = (".txt", ".conllu", *_JSON_LINES)
_NUMBERED = re.compile(r"(.*)-[0-9]{6}", re.DOTALL)


@dataclass(frozen=True)
class Fields:
    """How a corpus's files are read."""

    text: str
    id: str
    verbatim: bool = False
    """Whether a file's line ends stay as they are, for offsets to count them."""
    names_id: bool = False
    """Whether `id` was asked for, so that a table must have it."""
    named_tables: frozenset[Path] = frozenset()
    tables_in_folders: bool = False

    @classmethod
    def of(
        cls, paths: Sequence[str], text: str | None, id: str | None, mode: Input, verbatim: bool
    ) -> "Fields":
        """A table within a folder is one only if its column is named, and CoNLL-U is never one."""
        is_text = mode is not Input.CONLLU
        named = (Path(p) for p in paths if is_text and table_suffix(p) and not os.path.isdir(p))
        names = "text" if text is None else text, "id" if id is None else id
        return cls(*names, verbatim, id is not None, frozenset(named), is_text and text is not None)

    def is_table(self, file: Path) -> bool:
        return file in self.named_tables or (self.tables_in_folders and bool(table_suffix(file)))

    def has_records(self, file: Path) -> bool:
        """Whether a file holds many documents, and so gives numbered parts."""
        return is_json_lines(file) or self.is_table(file)


def is_corpus(paths: Sequence[str], fields: Fields) -> bool:
    return any(os.path.isdir(path) or fields.has_records(Path(path)) for path in paths)


def table_suffix(path: str | Path) -> str:
    suffix = Path(plain_name(path)).suffix.lower()
    return suffix if suffix in _TABLES else ""


def is_json_lines(path: str | Path) -> bool:
    return plain_name(path).lower().endswith(_JSON_LINES)


def part_name(stem: str, number: int | None = None) -> str:
    """The path of an output within its folder. The parts of JSON Lines or a table have numbers."""
    return f"{stem}.conllu" if number is None else f"{stem}-{number:06}.conllu"


def outputs_present(stem: str, file: Path, folder: Path, fields: Fields) -> list[str]:
    """The files of an output folder that may bear the name of one of this input's parts."""
    if fields.has_records(file):
        found = glob.glob(f"{glob.escape(stem)}-*.conllu", root_dir=folder)
        names = [Path(name).as_posix() for name in found]
    else:
        names = [part_name(stem)]
    return [name for name in names if os.path.isfile(folder / name)]


def list_files(paths: Sequence[str], output: Path | None, fields: Fields) -> dict[str, Path]:
    """Each input file, by the stem of its output. `output` is left out, should it lie within."""
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        for file, relative in _within(path, output) if path.is_dir() else [(path, Path(path.name))]:
            if path.is_dir() and len(paths) > 1:
                relative = path.resolve().name / relative
            plain = relative.with_name(plain_name(relative))
            is_dropped = plain.suffix in _DROPPED_SUFFIXES or fields.is_table(file)
            stem = (plain.with_suffix("") if is_dropped else plain).as_posix()
            if stem in files:
                raise _clash(files[stem], file)
            files[stem] = file
    for stem, file in files.items() if output else ():
        first = _NUMBERED.fullmatch(stem)
        if (
            first
            and fields.has_records(files.get(first[1], Path()))
            and not fields.has_records(file)
        ):
            raise _clash(files[first[1]], file)
    return files


def _clash(first: Path, second: Path) -> InputError:
    return InputError(f"{first} and {second} would share an output. Rename one.")


def _within(folder: Path, output: Path | None) -> Iterator[tuple[Path, Path]]:
    if output and folder.resolve() == output.resolve():
        raise UdgraphError(f"{output}: this is the input folder. Give -o another one.")
    files = files_within(folder)
    if output and (nested := output.resolve()).is_relative_to(folder.resolve()):
        files = [file for file in files if not file.resolve().is_relative_to(nested)]
    if not files:
        warn(f"{folder}: this folder has no files to parse. Check the path.")
    return ((file, file.relative_to(folder)) for file in files)
