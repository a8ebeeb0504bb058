"""Parses a corpus to one stream of results, in which no two sentences share an ID."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from udgraph.batch.documents import Fields, Part, read_parts
from udgraph.batch.inventory import list_files
from udgraph.batch.jobs import Document, ParseJob, Result
from udgraph.conllu import Sentence
from udgraph.conllu.writer import Rendered
from udgraph.errors import quote, warn
from udgraph.parse.language_check import LanguageCheck
from udgraph.parse.numbering import Prefixes, numbered
from udgraph.parse.passages import Input
from udgraph.parse.suspicions import warn_of_damage

Work = Callable[[list[Document]], list[Result]]
Mapper = Callable[[Work, Iterable[list[Document]]], Iterator[list[Result]]]
"""`map`, on some cores or on a cluster."""


def parse_corpus(
    paths: Sequence[str], fields: Fields, job: ParseJob, mapper: Mapper
) -> Iterator[Result]:
    job.prepare()
    parts = read_parts(list_files(paths, None), fields)
    return (result for _, result in parse_parts(parts, job, mapper))


def parse_parts(
    parts: Iterable[Part], job: ParseJob, mapper: Mapper, taken: Iterable[str] = ()
) -> Iterator[tuple[Part, Result]]:
    """`taken` holds the prefixes of the IDs that an earlier run gave."""
    waiting: deque[Part] = deque()
    prefixes, languages = Prefixes(taken), LanguageCheck(job.prepare())
    given: set[str | None] = set()

    def documents() -> Iterator[list[Document]]:
        for part in parts:
            waiting.append(part)
            for document in part.documents:
                warn_of_damage(document.text, document.place)
                if job.mode is not Input.CONLLU:
                    languages.watch(document.text, document.place)
            yield part.documents

    for results in mapper(job.on_documents, documents()):
        part = waiting.popleft()
        for document, result in zip(part.documents, results, strict=True):
            if job.mode is Input.CONLLU:
                _warn_of_repeated_ids(result.sentences, document, given)
            elif result.sentences:
                result.sentences[0].comments.insert(0, f"# newdoc id = {document.id}")
                result.sentences[:] = numbered(result.sentences, prefixes.claim(document.id))
        yield part, Result.joined([Result([], 0, [], part.faults), *results])


def _warn_of_repeated_ids(
    sentences: list[Rendered], document: Document, given: set[str | None]
) -> None:
    """IDs that came with the input are its owner's keys, and so are never changed."""
    names = [Sentence([], sentence.comments).sent_id for sentence in sentences]
    if repeated := [name for name in names if name and name in given]:
        warn(
            f"{document.place}: an earlier document also has the sent_id {quote(repeated[0])}. "
            "Both keep it. Rename them in the input if they must differ."
        )
    given.update(names)
