"""Runs a query over files or sentences, on several cores if asked, and keeps the counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

from udgraph.conllu import Sentence
from udgraph.conllu.blocks import Block
from udgraph.conllu.graph import has_graph
from udgraph.conllu.nodes import format_id
from udgraph.conllu.reader import parse_block, sentences_in
from udgraph.conllu.treebanks import find_files
from udgraph.errors import LimitError, UdgraphError, accepted, attempts, expect, warn
from udgraph.files import PATH_TYPES, StrPath
from udgraph.parallel import parallel_map
from udgraph.searching.deadline import check_deadline, time_limit
from udgraph.searching.query import Match, Query, node_name
from udgraph.searching.request import FILE, TREEBANK, GraphMode
from udgraph.searching.scanning import Batch, scan
from udgraph.searching.vocabulary import (
    Attested,
    CorpusVocabulary,
    Term,
    expression_hints,
    prefilter,
    terms_of,
)

_Result = TypeVar("_Result")
_Render = Callable[[list[Match]], _Result] | None
"""Makes a result of the matches in one sentence. With None, they are only counted."""

_SAMPLE_LINES = 3000
"""So much of each file is read in full while a term is missing, to learn what was meant."""
_MOST_FROM_A_WORKER = 1_000_000
_MOST_FILES_NAMED = 5


def search(
    request: str,
    sentences: StrPath | Sentence | Iterable[Sentence],
    *,
    graph: str = "tree",
    by: str | Sequence[str] = (),
) -> Iterator[Match]:
    """Each match of a request in Grew's language, in a file, a folder or some sentences.

    The request is checked at once, and the sentences are read as the matches are taken. `graph`
    says which edges a plain label matches: `tree`, `enhanced` or `both`. `by` names Grew's
    clustering keys, whose values go to each match's `key`.
    """
    expect(request, str, "request", "a string, such as 'pattern { V -[nsubj]-> S }'")
    keys = [by] if isinstance(by, str) else by
    expect(keys, Sequence, "by", "a key or a list of keys")
    for key in keys:
        expect(key, str, "each item of by", "a key, such as 'V.lemma'")
    if graph not in list(GraphMode):
        raise UdgraphError(f"graph must be 'tree', 'enhanced' or 'both', not {graph!r}.")
    run = Search(Query(request, GraphMode(graph), keys))
    if isinstance(sentences, PATH_TYPES):
        found = run.in_files([str(file) for file in find_files(str(sentences))], list)
    else:
        given = [sentences] if isinstance(sentences, Sentence) else sentences
        found = run.in_sentences(sentences_in(given, "sentences"))

    def matches() -> Iterator[Match]:
        for in_sentence in accepted(found):
            in_sentence[0].sentence.linked()
            yield from in_sentence
        for hint in run.hints():
            warn(hint)

    return MatchStream(run.query, matches())


@dataclass
class MatchStream(Iterator[Match]):
    """It keeps its query, so that `to_pandas` knows the columns even if nothing matches."""

    query: Query
    _matches: Iterator[Match]

    def __next__(self) -> Match:
        return next(self._matches)


def search_briefly(
    request: str, sentences: Sequence[Sentence], mode: GraphMode, seconds: float, most: int
) -> dict[str, Any]:
    """A search for a service, as JSON: the counts, the hints and the first `most` matches.

    It raises `LimitError` after about `seconds` of processor time.
    """
    numbers = {id(sentence): number for number, sentence in enumerate(sentences)}
    first: list[Match] = []
    with time_limit(seconds):
        run = Search(Query(request, mode))
        for matches in accepted(run.in_sentences(sentences)):
            first += matches[: most - len(first)]
    found = [
        {
            "sentence": numbers[id(match.sentence)],
            "nodes": {name: node_name(node) for name, node in match.nodes.items()},
            "edges": [[format_id(h), format_id(d), label] for h, d, label in match.arcs],
        }
        for match in first
    ]
    counts = run.counts
    totals = {"matches": counts.matches, "sentences": counts.sentences}
    return totals | {"found": found, "hints": run.hints()}


@dataclass
class MatchCounts:
    matches: int = 0
    sentences: int = 0
    """Those with a match."""
    groups: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """The matches by the values of the keys."""
    words: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """The words that were searched, by the values of the keys that divide the corpus itself."""
    without_graph: set[str] = field(default_factory=set)
    """The files in which the query looked for an enhanced graph and found none."""

    def add(self, other: "MatchCounts") -> None:
        self.matches += other.matches
        self.sentences += other.sentences
        self.groups.update(other.groups)
        self.words.update(other.words)
        self.without_graph |= other.without_graph

    def largest_first(self) -> list[tuple[tuple[str, ...], int]]:
        return sorted(self.groups.items(), key=lambda group: (-group[1], group[0]))

    def to_json(self) -> dict[str, Any]:
        groups = [{"key": list(key), "count": count} for key, count in self.largest_first()]
        return {"matches": self.matches, "sentences": self.sentences, "groups": groups}


class Search:
    """One run of a query. Its methods yield a result for each sentence that has a match."""

    def __init__(self, query: Query, missing: Iterable[Term] | None = None) -> None:
        self.query = query
        self.counts = MatchCounts()
        self._is_over = False
        self._vocabulary = CorpusVocabulary(terms_of(query) if missing is None else missing)

    def in_sentences(self, sentences: Iterable[Sentence]) -> Iterator[list[Match] | UdgraphError]:
        yield from filter(None, attempts(self._in_sentence, sentences))
        self._is_over = True

    def in_files(
        self,
        paths: Iterable[StrPath],
        render: _Render[_Result],
        jobs: int = 1,
        on_words: Callable[[int], None] = lambda words: None,
    ) -> Iterator[_Result | UdgraphError]:
        """`render` runs in the workers, so it must be picklable. `on_words` hears of progress."""
        is_wanted = self._selection()
        batches = (batch for path in paths for batch in scan(path, is_wanted))
        if jobs == 1:
            for batch in batches:
                part = Search(self.query, self._vocabulary.missing)
                yield from part._in_batch(batch, render)
                on_words(self._take_over(part.counts, part._vocabulary.known))
        else:
            query = self.query
            job = partial(_work, (query.text, query.mode, tuple(query.keys)), render)
            tasks = ((batch, self._vocabulary.missing) for batch in batches)
            for results, counts, known in parallel_map(job, tasks, jobs):
                yield from results
                on_words(self._take_over(counts, known))
        self._is_over = True

    def hints(self) -> list[str]:
        """Once the run is over: what the query names and the corpus does not have."""
        if not (self._is_over and self.counts.words):
            return []
        hints = expression_hints(self.query) + self._vocabulary.hints()
        if sources := sorted(self.counts.without_graph):
            names = ", ".join(sources[:_MOST_FILES_NAMED]) or "the input"
            more = " and more" if len(sources) > _MOST_FILES_NAMED else ""
            hints.append(f"sentences in {names}{more} have no enhanced graph. Run udgraph enhance.")
        return hints

    def _selection(self) -> Callable[[str, int], bool]:
        metadata = {name for names in self.query.sentence_keys.values() for name in names}
        if metadata - {FILE, TREEBANK}:  # Each sentence's words must be counted for its group.
            return lambda text, line: True
        may_match, vocabulary = prefilter(self.query), self._vocabulary

        def is_wanted(text: str, line: int) -> bool:
            if vocabulary.missing and (line < _SAMPLE_LINES or vocabulary.may_learn_from(text)):
                return True
            return line == 1 or may_match(text)

        return is_wanted

    def _take_over(self, counts: MatchCounts, known: set[Attested]) -> int:
        self.counts.add(counts)
        self._vocabulary.add(known)
        return counts.words.total()

    def _in_batch(self, batch: Batch, render: _Render[_Result]) -> Iterator[_Result | UdgraphError]:
        if batch.words_passed_over:
            of_file = self.query.graph_of(Sentence([], source=batch.source))
            self.counts.words[self.query.subcorpus(of_file)] += batch.words_passed_over

        def in_block(placed: tuple[Block, str | None]) -> list[Match]:
            sentence = parse_block(placed[0])
            sentence.doc_id = placed[1]
            return self._in_sentence(sentence, only_count=render is None)

        for outcome in attempts(in_block, batch.sentences):
            if isinstance(outcome, UdgraphError):
                yield outcome
            elif outcome and render:
                yield render(outcome)

    def _in_sentence(self, sentence: Sentence, only_count: bool = False) -> list[Match]:
        check_deadline()
        query, counts = self.query, self.counts
        graph = query.graph_of(sentence)
        bindings = query.bindings(graph)
        is_needed = bindings and (query.keys or not only_count)
        matches = query.matches(graph, bindings) if is_needed else []
        self._vocabulary.learn_from(sentence)
        counts.words[query.subcorpus(graph)] += len(sentence.words)
        if query.sees_enhanced and not has_graph(sentence):
            counts.without_graph.add(sentence.source)
        counts.matches += len(bindings)
        counts.sentences += bool(bindings)
        if query.keys and matches:
            counts.groups.update(tuple(match.key.values()) for match in matches)
        return matches


def _work(
    query: tuple[str, GraphMode, tuple[str, ...]],
    render: _Render[_Result],
    task: tuple[Batch, list[Term]],
) -> tuple[list[_Result | UdgraphError], MatchCounts, set[Attested]]:
    batch, missing = task
    part = Search(_query_in_worker(*query), missing)
    results = []
    for result in part._in_batch(batch, render):
        results.append(result)
        if part.counts.matches > _MOST_FROM_A_WORKER:
            raise LimitError("the matches are too many to hold in a worker. Run it without -j.")
    return results, part.counts, part._vocabulary.known


@lru_cache(maxsize=1)
def _query_in_worker(text: str, mode: GraphMode, by: tuple[str, ...]) -> Query:
    return Query(text, mode, by)
