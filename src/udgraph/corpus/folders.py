"""Parses a corpus into a folder, in which a stopped run can go on and no other file is harmed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from udgraph.conllu.writer import texts_of, write_rendered
from udgraph.corpus.journal import Journal, digest_of, files_digest
from udgraph.corpus.parsing import ParsedPart, ParseJob, Stream
from udgraph.corpus.read.documents import read_parts
from udgraph.corpus.read.inventory import Fields, list_files, outputs_present
from udgraph.errors import DocumentError, UdgraphError
from udgraph.files import file_digest, refuse_read_only
from udgraph.models.catalogue import installed_models, profile_folder

_EMPTY = digest_of([])


def parse_corpus_into(folder: Path, paths: Sequence[str], fields: Fields, job: ParseJob) -> Stream:
    """Write each part that is still missing, and then yield its errors and its sentences."""
    settings, files = _settings(job, fields), list_files(paths, folder, fields)
    try:
        journal = Journal(folder, settings)
        _refuse_strangers(folder, files, fields, job, journal)
        journal.open()
        due = (part for part in read_parts(files, fields) if not journal.is_finished(part))
        for result in job.parts(due, journal.prefixes):
            output = _output_digest(result)
            if output and (fault := _deliver(result, output, folder, journal)):
                result.errors.append(DocumentError(fault))
                output = None
            journal.record(result.part, bool(result.errors), output)
            yield from result.stream()
        journal.close()
    except OSError as error:
        raise UdgraphError(
            f"{folder}: cannot be written: {error.strerror}. Mend that, and run the same command."
        ) from error


def _refuse_strangers(
    folder: Path, files: dict[str, Path], fields: Fields, job: ParseJob, journal: Journal
) -> None:
    """Stop, with nothing yet written, if a file that the journal does not know is in the way.

    One that holds just what would be written is ours: a kill may come before its entry is made.
    """
    names, sources = set(), {}
    for stem, file in files.items():
        for name in outputs_present(stem, file, folder, fields):
            if not journal.written(name) and os.path.getsize(folder / name):
                names.add(name)
                sources[stem] = file
    parts = (part for part in read_parts(sources, fields) if part.name in names)
    if first := next(parts, None):
        for result in job.parts(chain([first], parts), journal.prefixes):
            part = result.part
            if _output_digest(result) not in (None, file_digest(folder / part.name)):
                raise UdgraphError(
                    f"{folder / part.name}: this run did not write this file, and would replace "
                    "it. Move it away, or give -o another folder."
                )


def _output_digest(result: ParsedPart) -> str | None:
    """None if only bad documents came, for which no file is written."""
    if not result.sentences and any(isinstance(error, DocumentError) for error in result.errors):
        return None
    return digest_of(text.encode() for text in texts_of(result.sentences))


def _deliver(result: ParsedPart, output: str, folder: Path, journal: Journal) -> str | None:
    """Write a part's file, or say why this one cannot be. A full disk still stops the run."""
    name = result.part.name
    file, found = folder / name, None
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            found = file_digest(file)
        if found == output:
            return None
        refuse_read_only(file)
    except OSError as error:
        return f"{file}: cannot be written: {error.strerror}. Rename its input."
    except UdgraphError as error:
        return str(error)
    if found not in (None, _EMPTY, journal.written(name)):
        return f"{file}: this has changed since it was written, and would be lost. Move it away."
    write_rendered(result.sentences, file)
    return None


def _settings(job: ParseJob, fields: Fields) -> dict[str, object]:
    options, chooser = job.pipeline.options, job.pipeline.chooser
    choice = chooser.default
    profile = profile_folder(options.profile or choice.profile)
    others = {} if chooser.is_fixed or chooser.named else installed_models()
    return {
        "model": files_digest(choice.path),
        # A manifest has the checksums of its model's other files.
        **{f"model {name}": file_digest(path / "manifest.json") for name, path in others.items()},
        "language": choice.treebank or choice.language,
        "-l": chooser.is_fixed,
        "profile": files_digest(profile) if options.enhance else None,
        "--input": job.mode,
        "--text-field": fields.text,
        "--id-field": fields.id,
        "--ranges": options.ranges,
    }
