"""Finds the files of a corpus, and names their outputs."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from udgraph.errors import InputError, UdgraphError, warn
from udgraph.files import files_within, plain_name

_JSON_LINES = (".jsonl", ".ndjson")
_DROPPED_SUFFIXES = (".txt", ".conllu", *_JSON_LINES)
_NUMBERED = re.compile(r"(.*)-[0-9]{6}", re.DOTALL)


def is_corpus(paths: Sequence[str]) -> bool:
    return any(os.path.isdir(path) or is_json_lines(path) for path in paths)


def is_json_lines(path: str | Path) -> bool:
    return plain_name(path).lower().endswith(_JSON_LINES)


def part_name(stem: str, number: int | None = None) -> str:
    """The path of an output within its folder. The parts of JSON Lines have numbers."""
    return f"{stem}.conllu" if number is None else f"{stem}-{number:06}.conllu"


def outputs_present(stem: str, file: Path, folder: Path) -> list[str]:
    """The files of an output folder that may bear the name of one of this input's parts."""
    if is_json_lines(file):
        found = glob.glob(f"{glob.escape(stem)}-*.conllu", root_dir=folder)
        names = [Path(name).as_posix() for name in found]
    else:
        names = [part_name(stem)]
    return [name for name in names if os.path.isfile(folder / name)]


def list_files(paths: Sequence[str], output: Path | None) -> dict[str, Path]:
    """Each input file, by the stem of its output. `output` is left out, should it lie within."""
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the path.")
        for file, relative in _within(path, output) if path.is_dir() else [(path, Path(path.name))]:
            if path.is_dir() and len(paths) > 1:
                relative = path.resolve().name / relative
            plain = relative.with_name(plain_name(relative))
            stem = (
                plain.with_suffix("") if plain.suffix in _DROPPED_SUFFIXES else plain
            ).as_posix()
            if stem in files:
                raise _clash(files[stem], file)
            files[stem] = file
    for stem, file in files.items() if output else ():
        first = _NUMBERED.fullmatch(stem)
        if first and is_json_lines(files.get(first[1], "")) and not is_json_lines(file):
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
