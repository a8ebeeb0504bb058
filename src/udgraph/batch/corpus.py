"""Parses a corpus, to a stream or to a folder in which a stopped run can go on."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from udgraph.batch.documents import Fields, Part, read_parts
from udgraph.batch.jobs import Document, ParseJob, Result
from udgraph.batch.journal import Journal, files_digest
from udgraph.conllu.writer import write_rendered
from udgraph.enhancement.profile import language_profile, profile_folder
from udgraph.errors import UdgraphError
from udgraph.parse.catalogue import choose

Work = Callable[[list[Document]], Result]
Mapper = Callable[[Work, Iterable[list[Document]]], Iterator[Result]]
"""`map`, on some cores or on a cluster."""


def parse_corpus(
    paths: Sequence[str], fields: Fields, job: ParseJob, mapper: Mapper
) -> Iterator[Result]:
    choose(job.model, job.language)
    return (result for _, result in _run(read_parts(paths, fields, None), job, mapper))


def parse_corpus_into(
    folder: Path, paths: Sequence[str], fields: Fields, job: ParseJob, mapper: Mapper
) -> Iterator[Result]:
    """Write each part that is still missing, and yield its result."""
    settings = _settings(job, fields)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        journal = Journal(folder, settings)
        due = (part for part in read_parts(paths, fields, folder) if not journal.is_finished(part))
        for part, result in _run(due, job, mapper):
            if result.sentences or not result.faults:
                (folder / part.name).parent.mkdir(parents=True, exist_ok=True)
                write_rendered(result.sentences, folder / part.name)
            journal.record(part, bool(result.faults))
            yield result
        journal.close()
    except OSError as error:
        raise UdgraphError(
            f"{folder}: cannot be written: {error.strerror}. Mend that, and run the same command."
        ) from error


def _run(parts: Iterable[Part], job: ParseJob, mapper: Mapper) -> Iterator[tuple[Part, Result]]:
    waiting: deque[Part] = deque()

    def documents() -> Iterator[list[Document]]:
        for part in parts:
            waiting.append(part)
            yield part.documents

    for result in mapper(job.on_documents, documents()):
        part = waiting.popleft()
        yield part, result._replace(faults=part.faults + result.faults)


def _settings(job: ParseJob, fields: Fields) -> dict[str, object]:
    choice = choose(job.model, job.language)
    profile = profile_folder(job.profile or language_profile(choice.language))
    return {
        "model": files_digest(choice.path),
        "language": choice.language,
        "profile": files_digest(profile) if job.enhance else None,
        "--input": job.mode,
        "--text-field": fields.text,
        "--id-field": fields.id,
    }
