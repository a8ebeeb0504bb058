"""Finds the files of a corpus, and reads them as parts that each become one output file."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from udgraph.corpus.read.formats import JSON, TEXT, InputFormat, format_of, read_source
from udgraph.corpus.read.source import InputFile, ReadOptions, encoding_named
from udgraph.errors import InputError, UdgraphError, expect, quote, warn
from udgraph.files import PATH_TYPES, STANDARD_STREAM, StrPath, files_within, plain_name
from udgraph.outputs import is_our_table
from udgraph.parse.text.passages import Document

_PART_RECORDS = 100
_PART_CHARACTERS = 1_000_000
_DROPPED_SUFFIX = re.compile(r"(?<=.)\.(?:txt|conllu|(?i:jsonl?|ndjson|[ct]sv|parquet|xlsx))$")
_NUMBERED = re.compile(r"(.*)-[0-9]{6}", re.DOTALL)
_NO_INPUT = re.compile(
    r"(?:^|/)(?:~\$[^/]*|Thumbs\.db|desktop\.ini|__MACOSX/.*"  # Office's locks, and systems' notes.
    r"|_(?:common_)?metadata|_SUCCESS|_(?:started|committed)_\d+|_delta_log/.*)$"  # By Parquet.
)


def extract_text(path: StrPath, *, encoding: str = "utf-8") -> str:
    """The text that `udgraph parse` reads in a file, and in which `--ranges` counts.

    The file holds one document, as a web page, a Word file or a PDF does. For a table or a folder,
    use `read_documents`.
    """
    documents = read_documents(path, encoding=encoding)
    _, text = next(documents, ("", ""))
    if next(documents, None):
        raise InputError(f"{path}: this holds several documents. Use udgraph.read_documents.")
    return text


def read_documents(
    path: StrPath,
    *,
    text_field: str | None = None,
    id_field: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[tuple[str, str]]:
    """The ID and the text of each document in a file or a folder, as `udgraph parse` reads them.

    The arguments are those of the command. A bad document among others is left out with a warning.
    """
    expect(path, PATH_TYPES, "path", "a path")
    expect(encoding, str, "encoding", "the name of an encoding")
    options = ReadOptions(text_field, id_field, (), encoding_named(encoding), verbatim=True)
    corpus = InputCorpus([os.fspath(path)], options)

    def documents() -> Iterator[tuple[str, str]]:
        for part in corpus.parts():
            for fault in part.faults:
                warn(f"skipped {fault}")
            yield from ((document.id, str(document.text)) for document in part.documents)

    return documents()


@dataclass(eq=False)
class Part:
    """One document, or up to a hundred records."""

    name: str
    """The path of its output, within the output folder."""
    documents: list[Document] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class InputCorpus:
    """The inputs of a run. Each has a name, which is its document's ID and its output's stem."""

    def __init__(
        self, paths: Sequence[str], options: ReadOptions, output: Path | None = None
    ) -> None:
        """`output` is a folder, which is left out should it lie within an input."""
        self.options = options
        self.has_folders = any(map(os.path.isdir, paths))
        self.sources: list[InputFile] = []
        self._formats: dict[InputFile, InputFormat] = {}
        names: set[str] = set()
        for path, relative, is_named in _files(paths, output):
            name = _free_name(relative, names)
            names.add(name)
            self.sources.append(InputFile(path, name, options, is_named))

    def format(self, source: InputFile) -> InputFormat:
        if source not in self._formats:
            self._formats[source] = format_of(source)
        return self._formats[source]

    def is_plain(self) -> bool:
        """Whether it is only text files that were named, which can be streamed at any size."""
        return not self.has_folders and all(self.format(s) is TEXT for s in self.sources)

    def check_tables(self) -> None:
        """Refuse a named table that lacks its columns, before any output is begun."""
        for source in self.sources:
            if source.is_named and not source.is_pipe:
                entry = self.format(source)
                is_table = entry.has_records and entry is not JSON
                if is_table and next(read_source(source, entry), None) is None:
                    warn(f"{source.place}: this table has no rows. Check the export that made it.")

    def check_part_names(self) -> None:
        """Refuse a file whose output would have the name of one of a table's."""
        by_name = {source.name: source for source in self.sources}
        for source in self.sources:
            table = by_name.get(match[1]) if (match := _NUMBERED.fullmatch(source.name)) else None
            if table and self.format(table).has_records and not self.format(source).has_records:
                raise InputError(
                    f"{table.place} and {source.place} would share an output. Rename one."
                )

    def parts(self) -> Iterator[Part]:
        options = self.options
        unseen = dict(enumerate(options.kept_fields))
        empty = options.comments()
        for source in self.sources:
            for part in self.parts_of(source):
                for document in part.documents:
                    unseen = {n: k for n, k in unseen.items() if document.comments[n] == empty[n]}
                yield part
        for name in unseen.values():
            warn(f"no document has a value for {quote(name)}. Check the names in --keep-fields.")

    def parts_of(self, source: InputFile) -> Iterator[Part]:
        """A file that cannot be read is a fault of its part, unless it is the only input."""
        entry, count, records, size = self.format(source), 0, 0, 0

        def new_part() -> Part:
            return Part(
                f"{source.name}-{count:06}.conllu" if entry.has_records else f"{source.name}.conllu"
            )

        part, is_empty = new_part(), entry is not TEXT
        try:
            for item in read_source(source, entry):
                records += 1
                if isinstance(item, UdgraphError):
                    part.faults.append(str(item))
                else:
                    part.documents.append(item)
                    size += len(str(item.text))
                is_empty = is_empty and not (size or part.faults)
                if records % _PART_RECORDS == 0 or size > _PART_CHARACTERS:
                    yield part
                    count, size = count + 1, 0
                    part = new_part()
        except UdgraphError as error:
            if not records and len(self.sources) == 1 and source.is_named:
                raise
            part.faults.append(f"all after record {records} of {error}" if records else str(error))
        if is_empty and records and not part.faults:
            warn(f"{source.place}: there is no text in this. Check the export that made it.")
        if part.documents or part.faults:
            yield part


def _files(paths: Sequence[str], output: Path | None) -> Iterator[tuple[str, Path, bool]]:
    """Each file's path, its path within the corpus, and whether the user named it."""
    namesakes = Counter(Path(path).name for path in paths)
    for path in paths:
        if path == STANDARD_STREAM:
            yield path, Path("stdin"), True
        elif not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder. Check the path.")
        elif not os.path.isdir(path):
            file = Path(path)
            # Files that share a name, as in `*/index.html`, are told apart by their folders.
            steps = [step for step in file.parts[bool(file.anchor) :] if step != ".."]
            yield path, Path(*steps) if namesakes[file.name] > 1 else Path(file.name), True
        else:
            folder = Path(path)
            prefix = folder.resolve().name if len(paths) > 1 else ""
            for file in _within(folder, output):
                yield str(file), prefix / file.relative_to(folder), False


def _within(folder: Path, output: Path | None) -> list[Path]:
    if output and folder.resolve() == output.resolve():
        raise UdgraphError(f"{output}: this is the input folder. Give -o another one.")
    files = files_within(folder)
    if output and (nested := output.resolve()).is_relative_to(folder.resolve()):
        files = [file for file in files if not file.resolve().is_relative_to(nested)]
    assets = _page_assets(files)
    files = [
        file
        for file in files
        if not _NO_INPUT.search(file.relative_to(folder).as_posix())
        and not (assets and assets.intersection(file.parents))
    ]
    for table in [*filter(is_our_table, files)]:
        warn(
            f"{table}: this is left out, since udgraph wrote it. To parse it, name it as an input."
        )
        files.remove(table)
    if not files:
        warn(f"{folder}: this folder has no files to parse. Check the path.")
    return files


def _page_assets(files: Iterable[Path]) -> set[Path]:
    """The folders in which a browser would have saved the scripts and pictures of web pages."""
    pages = (file for file in files if file.suffix.lower() in (".html", ".htm"))
    return {page.with_name(f"{page.stem}_files") for page in pages}


def _free_name(relative: Path, taken: set[str]) -> str:
    """`notes.txt` is `notes`. If that is taken, it keeps its extension, or gains a number too."""
    whole = relative.with_name(plain_name(relative)).as_posix()
    name, number = _DROPPED_SUFFIX.sub("", whole), 1
    while name in taken:
        name, number = whole if number == 1 else f"{whole}~{number}", number + 1
    return name
