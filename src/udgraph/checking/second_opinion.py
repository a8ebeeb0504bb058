"""What a parser makes of a treebank's words, and how sure it is."""

from collections.abc import Iterator, Sequence

import numpy as np

from udgraph.checking.columns import Columns
from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.coded import CodedColumn
from udgraph.conllu.nodes import attribute
from udgraph.conllu.tree import find_cycle
from udgraph.errors import ModelError, warn
from udgraph.files import StrPath
from udgraph.models.choice import choose
from udgraph.models.networks.runtime import Array
from udgraph.parallel import batched
from udgraph.parse.tree.decoding import Scored

_LONGEST_SENTENCE = 300
_BATCH_WORDS = 5000
_UNSCORED_LEAD = 2.0
"""A model of format 1 gives no scores for tags."""


class Opinion:
    """Each array has one item a word, as in `Columns`, whose codes it shares.

    A lead is the parser's margin over its second choice, in log-odds.
    """

    def __init__(self, columns: Columns, words: list[Word], leads: Array) -> None:
        self._columns, self.words = columns, words
        self.head = columns.indices_of(np.array([word.head for word in words]))
        self.head_lead, self.deprel_lead, self.upos_lead = leads
        # A subtype that the treebank lacks is the parser's convention, and no correction.
        known = set(columns.deprel.names)
        labels = [w.deprel if w.deprel in known else universal(w.deprel) for w in words]
        self.deprel = _coded_like(columns.deprel, labels)
        self.upos = _coded_like(columns.upos, [word.upos for word in words])

    def moved_with(self, index: int) -> Iterator[int]:
        """A word, and the others that must take the parser's head with it to leave a tree."""
        c = self._columns
        start = index - int(c.id[index]) + 1
        heads = [word.head for word in c.words[start : start + c.length[index]]]
        parsed = [word.head for word in self.words[start : start + len(heads)]]
        moving = [index - start]
        while moving:
            heads[moving[0]] = parsed[moving[0]]
            yield start + moving[0]
            roots = [number for number, head in enumerate(heads, 1) if not head]
            culprits = find_cycle(heads) or roots[: len(roots) * (len(roots) > 1)]
            moving = [n - 1 for n in culprits if heads[n - 1] != parsed[n - 1]]


def _coded_like(column: CodedColumn, values: list[str]) -> CodedColumn:
    coded = CodedColumn.of([*column.names, *values])
    return coded._replace(codes=coded.codes[len(column.names) :])


class ScoringParser:
    def __init__(self, model: StrPath, language: str | None, treebank: str) -> None:
        from udgraph.parse.native import open_model

        choice = choose(model, language or None)
        if choice.manifest is None:
            raise ModelError(f"{model}: a UDPipe model gives no scores. Give -m one of udgraph's.")
        if not language and len(choice.languages) > 1:
            raise ModelError(f"the model {model} knows several languages. Name one with -l.")
        choice.fetch()
        self._convention = choice._replace(treebank=treebank).convention
        self._model = open_model(choice.path, choice.manifest)
        self._model.prepare(self._convention)

    def opinion(self, sentences: Sequence[Sentence], columns: Columns) -> Opinion:
        """The words of a sentence that is too long keep their annotation, with no lead."""
        copies = [[_as_meant(word) for word in sentence.words] for sentence in sentences]
        words = [word for copy in copies for word in copy]
        indices = {id(word): index for index, word in enumerate(words)}
        leads = np.zeros((3, len(words)))

        def listen(scored: Scored) -> None:
            batch = [indices[id(word)] for word in scored.words]
            leads[0, batch], leads[1, batch] = _leads(scored.heads), _leads(scored.relations)
            leads[2, batch] = _UNSCORED_LEAD if scored.upos is None else _leads(scored.upos)

        short = [copy for copy in copies if len(copy) <= _LONGEST_SENTENCE]
        if left := len(copies) - len(short):
            warn(f"the parser passed over {left:,} sentences of over {_LONGEST_SENTENCE} words.")
        for batch in batched(short, len, _BATCH_WORDS):
            self._model.annotate(batch, self._convention, None, listen)
        return Opinion(columns, words, leads)


def _as_meant(word: Word) -> Word:
    """A misspelled word is annotated as the word that was meant, so the parser reads that."""
    form = attribute(word.misc, "CorrectForm") or word.form
    return Word(word.id, form, upos=word.upos, head=word.head, deprel=word.deprel)


def _leads(scores: Array) -> Array:
    best = np.sort(scores)[:, -2:]
    leads: Array = np.minimum(best[:, -1] - best[:, 0], 30)
    return leads
