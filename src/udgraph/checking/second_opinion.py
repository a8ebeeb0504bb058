"""Heads, labels and tags that a parser is sure of, and that the file contradicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from udgraph.checking.findings import Candidate, Deviations
from udgraph.checking.variation import is_below
from udgraph.conllu import Sentence, Word, universal
from udgraph.errors import ModelError, warn
from udgraph.files import StrPath
from udgraph.models.choice import choose
from udgraph.models.networks.runtime import Array
from udgraph.parallel import batched
from udgraph.parse.tree.decoding import Scored

PARSER = "parser"

_LONGEST_SENTENCE = 300
_BATCH_WORDS = 5000
_CONFIRMED = 0.1
"""What is left of a candidate's odds if the parser agrees with the file."""
_USUAL_LEAD = 12.0
"""In log-odds: the even lead, at which the parser is as often right as the file."""
_LEAST_DISAGREEMENTS = 100
_SUREST = 95
"""Networks are overconfident, each in its own measure: the even lead is this percentile."""
_UNSCORED_ODDS = 0.15


class _Disagreement(NamedTuple):
    sentence: int
    word: Word
    column: str
    suggested: str
    scores: Array | None


class Opinion:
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
        self._disagreements: list[_Disagreement] = []
        self._deviations = Deviations()
        # The network's columns have no names, so each is known by what it is chosen for.
        self._places: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)

    def weigh(self, candidates: list[Candidate], sentences: Sequence[Sentence]) -> list[Candidate]:
        """The candidates, lessened where the parser agrees with the file, and the parser's own."""
        short = [pair for pair in enumerate(sentences) if len(pair[1].words) <= _LONGEST_SENTENCE]
        if left := len(sentences) - len(short):
            warn(
                f"the parser passed over {left:,} sentences of more than {_LONGEST_SENTENCE} words."
            )
        for batch in batched(short, lambda pair: len(pair[1].words), _BATCH_WORDS):
            self._parse(batch)
        parsed = {index for index, _ in short}
        disputed = {(d.sentence, d.word.id, d.column) for d in self._disagreements}
        disputed |= {
            (d.sentence, d.word.id, "DEPREL") for d in self._disagreements if d.column == "HEAD"
        }
        weighed = [
            candidate._replace(odds=candidate.odds * _CONFIRMED)
            if candidate.column in ("HEAD", "DEPREL", "UPOS")
            and candidate.sentence in parsed
            and (candidate.sentence, candidate.node[0], candidate.column) not in disputed
            else candidate
            for candidate in candidates
        ]
        return [*weighed, *self._candidates(sentences)]

    def _parse(self, batch: list[tuple[int, Sentence]]) -> None:
        copies = [[Word(word.id, word.form) for word in s.words] for _, s in batch]
        originals = {
            id(copy): (index, word)
            for (index, sentence), own in zip(batch, copies, strict=True)
            for word, copy in zip(sentence.words, own, strict=True)
        }

        def listen(scored: Scored) -> None:
            for row, parsed in enumerate(scored.words):
                tags = None if scored.upos is None else scored.upos[row]
                self._compare(
                    *originals[id(parsed)], parsed, scored.heads[row], scored.relations[row], tags
                )

        self._model.annotate(copies, self._convention, None, listen)

    def _compare(
        self, index: int, word: Word, parsed: Word, heads: Array, labels: Array, tags: Array | None
    ) -> None:
        self._places["DEPREL", parsed.deprel][int(labels.argmax())] += bool(parsed.head)
        if tags is not None:
            self._places["UPOS", parsed.upos][int(tags.argmax())] += 1
        self._deviations.occasions.update(
            [("HEAD", parsed.deprel), ("DEPREL", parsed.deprel), ("UPOS", parsed.upos)]
        )
        if parsed.head != word.head:
            scores = heads[[parsed.head, word.head]]
            self._disagreements.append(_Disagreement(index, word, "HEAD", str(parsed.head), scores))
        elif universal(parsed.deprel) != universal(word.deprel) and word.head:
            self._disagreements.append(
                _Disagreement(index, word, "DEPREL", parsed.deprel, labels.copy())
            )
        if word.upos not in (parsed.upos, "_"):
            self._disagreements.append(
                _Disagreement(
                    index, word, "UPOS", parsed.upos, None if tags is None else tags.copy()
                )
            )

    def _candidates(self, sentences: Sequence[Sentence]) -> Iterator[Candidate]:
        leads = [self._lead(disagreement) for disagreement in self._disagreements]
        known = [lead for lead in leads if lead is not None]
        even = np.percentile(known, _SUREST) if len(known) >= _LEAST_DISAGREEMENTS else _USUAL_LEAD
        for (index, word, column, suggested, _), lead in zip(
            self._disagreements, leads, strict=True
        ):
            found = str(getattr(word, column.lower()))
            why, odds = f"The parser prefers {suggested}.", _UNSCORED_ODDS
            if lead is not None:
                why = f"The parser prefers {suggested}, by {lead:.0f} in log-odds."
                odds = float(np.exp(min(5 * (lead / max(even, 1) - 1) - 0.7, 1.5)))
            candidate = Candidate(index, (word.id, 0), PARSER, column, suggested, why, odds)
            if column != "HEAD":
                self._deviations.depart(candidate, 0.06, (found, (column, suggested)))
            elif not is_below(int(suggested), word.id, sentences[index]):
                yield candidate._replace(odds=odds / 3) if word.deprel == "punct" else candidate
            else:  # Several heads would change, which is more often another analysis than a slip.
                yield candidate._replace(odds=odds / 4)
        yield from self._deviations.candidates()

    def _lead(self, disagreement: _Disagreement) -> float | None:
        """By how much the parser's choice leads the file's."""
        _, word, column, _, scores = disagreement
        if scores is None:
            return None
        if column == "HEAD":
            return float(scores[0] - scores[1])
        places = +self._places[column, getattr(word, column.lower())]
        own = scores[places.most_common(1)[0][0]] if places else np.sort(scores)[-2:][0]
        return float(scores.max() - own)
