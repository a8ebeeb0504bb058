"""Reads a corpus, in folders or JSON Lines, as parts that each become one output file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from udgraph.batch.jobs import Document
from udgraph.errors import UdgraphError, quote
from udgraph.files import plain_name, read_lines

LONGEST_DOCUMENT = 10_000_000
"""In characters. A document is held whole, unlike a file that is named by itself."""

_JSON_LINES = (".jsonl", ".ndjson")
_DROPPED_SUFFIXES = (".txt", ".conllu", *_JSON_LINES)
_PART_LINES = 100
_PART_CHARACTERS = 1_000_000
_TOO_LONG = f"a document may have {LONGEST_DOCUMENT:,} characters. Parse it as a file by itself."


@dataclass
class Part:
    name: str
    """The path of its output, within the output folder."""
    documents: list[Document] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Fields:
    text: str
    id: str


def is_corpus(paths: Sequence[str]) -> bool:
    return any(Path(path).is_dir() or _is_json_lines(path) for path in paths)


def read_parts(paths: Sequence[str], fields: Fields, output: Path | None) -> Iterator[Part]:
    """`output` is left out, should it lie within the corpus."""
    for name, file in _files(paths, output).items():
        if _is_json_lines(file):
            yield from json_parts(read_lines(file, LONGEST_DOCUMENT + 1, check=False), name, fields)
        else:
            yield _text_part(file, name)


def json_parts(lines: Iterable[str], name: str, fields: Fields) -> Iterator[Part]:
    count = number = size = 0
    part, within_line = Part(f"{name}-{count:06}.conllu"), False
    for line in lines:
        continues, within_line = within_line, not line.endswith("\n")
        if continues:
            continue
        number, size = number + 1, size + len(line)
        place = f"{name}, line {number}"
        try:
            if line.strip():
                part.documents.append(_json_document(line, fields, f"{name}-{number}", place))
        except ValueError as fault:
            part.faults.append(f"{place}: {fault}")
        if number % _PART_LINES == 0 or size > _PART_CHARACTERS:
            yield part
            count, size = count + 1, 0
            part = Part(f"{name}-{count:06}.conllu")
    if part.documents or part.faults:
        yield part


def _json_document(line: str, fields: Fields, default_id: str, place: str) -> Document:
    if len(line) > LONGEST_DOCUMENT:
        raise ValueError(_TOO_LONG)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this is not JSON ({error}). Put one object on each line.") from None
    if not isinstance(record, dict) or not isinstance(record.get(fields.text), str):
        raise ValueError(f"there is no string {quote(fields.text)}. Name it with --text-field.")
    name = record.get(fields.id)
    name = _tidy_id("" if name is None else str(name)) or default_id
    try:
        (name + record[fields.text]).encode()
    except UnicodeEncodeError:
        raise ValueError("this is not UTF-8 text. Save the file as UTF-8.") from None
    return Document(name, record[fields.text], place)


def _text_part(file: Path, name: str) -> Part:
    part, lines, size = Part(f"{name}.conllu"), [], 0
    try:
        for line in read_lines(file, LONGEST_DOCUMENT):
            lines.append(line)
            if (size := size + len(line)) > LONGEST_DOCUMENT:
                raise UdgraphError(f"{file}: {_TOO_LONG}")
        printable = name.encode(errors="replace").decode()
        part.documents.append(Document(_tidy_id(printable), "".join(lines), str(file)))
    except UdgraphError as error:
        part.faults.append(str(error))
    return part


def _tidy_id(name: str) -> str:
    return normalize("NFC", " ".join(name.replace("\0", " ").split()))


def _files(paths: Sequence[str], output: Path | None) -> dict[str, Path]:
    """Each input file, by the stem of its output."""
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise UdgraphError(f"{path}: no such file or folder. Check the path.")
        for file, relative in _within(path, output) if path.is_dir() else [(path, Path(path.name))]:
            if path.is_dir() and len(paths) > 1:
                relative = path.resolve().name / relative
            plain = relative.with_name(plain_name(relative))
            name = (
                plain.with_suffix("") if plain.suffix in _DROPPED_SUFFIXES else plain
            ).as_posix()
            if name in files:
                raise UdgraphError(f"{files[name]} and {file} would share an output. Rename one.")
            files[name] = file
    return files


def _within(folder: Path, output: Path | None) -> Iterator[tuple[Path, Path]]:
    if output and folder.resolve() == output.resolve():
        raise UdgraphError(f"{output}: this is the input folder. Give -o another one.")
    nested = (
        output.resolve() if output and output.resolve().is_relative_to(folder.resolve()) else None
    )
    for file in sorted(folder.rglob("*")):
        relative = file.relative_to(folder)
        hidden = any(part.startswith(".") for part in relative.parts)
        if (
            not hidden
            and not file.is_dir()
            and not (nested and file.resolve().is_relative_to(nested))
        ):
            yield file, relative


def _is_json_lines(path: str | Path) -> bool:
    return plain_name(path).lower().endswith(_JSON_LINES)
