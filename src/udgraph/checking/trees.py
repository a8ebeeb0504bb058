"""Heads, labels, tags, lemmas and features that the rest of the treebank would not choose.

A classifier that learns from the treebank proposes a rival for each cell. The words in like
contexts then bear out either the rival or the cell, and are shown as the evidence.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udgraph.checking.classifier import LeaveOneOut, Scores, encode
from udgraph.checking.columns import Columns, KeyIndex, Numbers, commonest, hashed
from udgraph.checking.ranking import LEAST_ODDS, MOST_EXAMPLES, Candidate, Signals, odds_of, times
from udgraph.checking.second_opinion import Opinion
from udgraph.conllu import Word, universal
from udgraph.conllu.coded import CodedColumn, Codes, Mask

_OPTIONS = 6
"""How many possible heads a word has."""
_DEEPEST = 8
"""How many ancestors of a neighbour are looked at."""
_BARRED = -30.0
_PARSER_PRIOR = 0.4
"""How much of a parser's lead counts before the treebank has shown how far to trust it."""
_LEADS = [1, 2, 4, 7]
_LEAST_PROBABILITY = 0.1
"""Of a rival that is worth weighing."""
_SURE_ENOUGH = 0.6
"""The probability of a rival that needs no other evidence."""
_KEEPS_LABEL = 4
_LONGEST_SENTENCE = 500
"""In words. Testing a correction takes time that grows faster than the length."""
_NOTED = 0.1
"""What is left of the odds beside a word that is marked as a typo, or as foreign."""


_Parsed = tuple[Codes, Numbers] | None
"""A parser's choice for each word, and its lead, which is 0 where it has no opinion."""


class _Context(NamedTuple):
    name: str
    description: str
    keys: Callable[[Codes], Codes]
    """Given a value for each word: a key for its context with that value."""


class Rivals:
    """For one column, the best other value of each word, and what speaks for it."""

    def __init__(
        self,
        column: str,
        found: CodedColumn,
        rival: Codes,
        contexts: list[_Context],
        signals: Signals,
    ) -> None:
        """A word that has no rival has its value as `rival`. The narrowest context comes first."""
        self.column, self.found, self.rival = column, found, rival
        self.words = words = np.flatnonzero(rival != found.codes)
        self.signals = {name: values[words] for name, values in signals.items()}
        self._evidence = []
        for name, description, keys in contexts:
            found_keys, rival_keys = keys(found.codes), keys(rival)[words]
            index = KeyIndex(found_keys)
            for_found, for_rival = index.count(found_keys[words]) - 1, index.count(rival_keys)
            self.signals[f"{name} found"] = np.log1p(for_found)
            self.signals[f"{name} rival"] = np.log1p(for_rival)
            self._evidence.append((description, index, rival_keys, for_found, for_rival))

    def evidence(
        self, row: int, word: Word, head: Word, found: str, rival: str
    ) -> tuple[str, Codes]:
        """From the narrowest context that favours the rival: the counts, and some of the words."""
        for description, index, keys, for_found, for_rival in self._evidence:
            if for_rival[row] > 2 * for_found[row]:
                counts = f"{rival} {times(for_rival[row])}, and {found} {times(for_found[row])}"
                names = {"form": word.form, "tag": word.upos, "label": word.deprel}
                subject = description.format(**names, head=head.form, head_tag=head.upos)
                why = f"Elsewhere {subject} {counts}."
                return why, index.words(keys[row])[:MOST_EXAMPLES]
        return "", np.zeros(0, np.int64)


class TreeChecker:
    def __init__(self, columns: Columns, opinion: Opinion | None) -> None:
        self._columns, self._opinion = columns, opinion

    def candidates(self) -> Iterator[Candidate]:
        c = self._columns
        is_noted = np.array(["Typo=" in f or "Foreign=" in f for f in c.feats.names])[c.feats.codes]
        is_near_note = is_noted | is_noted[c.head]
        is_near_note[c.head[is_noted]] = True
        for rivals in self.rivals():
            odds = odds_of(rivals.column, rivals.signals) * np.ones(len(rivals.words))
            odds[is_near_note[rivals.words]] *= _NOTED
            odds[c.length[rivals.words] > _LONGEST_SENTENCE] = 0
            labels = self._labels_under(rivals) if rivals.column == "HEAD" else []
            for row in np.flatnonzero(odds >= LEAST_ODDS).tolist():
                if candidate := self._candidate(rivals, row, float(odds[row])):
                    if rivals.column == "HEAD":
                        self._complete_head(candidate, rivals.words[row], labels[row])
                    yield candidate

    def rivals(self) -> Iterator[Rivals]:
        c = self._columns
        yield self._heads()
        yield self._labels()
        yield self._tags()
        tagged = hashed(c.form.codes, c.upos.codes, c.xpos.codes)
        yield _majority("LEMMA", c.lemma, hashed(tagged, c.feats.codes))
        yield _majority("FEATS", c.feats, hashed(tagged, c.lemma.codes, c.deprel.codes, c.marker))

    def _candidate(self, rivals: Rivals, row: int, odds: float) -> Candidate | None:
        """None if nothing speaks for it, as in a treebank too small to learn from."""
        c, column, index = self._columns, rivals.column, rivals.words[row]
        word, head, rival = c.words[index], c.words[c.head[index]], rivals.rival[index]
        if column == "HEAD":
            suggested = "0" if rival == index else str(c.id[rival])
            why, examples = rivals.evidence(
                row, word, head, "the present one", "the suggested head"
            )
        else:
            suggested = rivals.found.names[rival]
            why, examples = rivals.evidence(
                row, word, head, getattr(word, column.lower()), suggested
            )
        signals = rivals.signals
        lead = np.expm1(signals["parser rival"][row]) if "parser rival" in signals else 0
        if lead:
            why += f" The parser prefers the suggestion, by {lead:.1f} in log-odds."
        elif not why:
            share = np.exp(signals["rival"][row]) if "rival" in signals else 0
            if share < _SURE_ENOUGH:
                return None
            why = f"A classifier trained on the other words gives the suggestion {share:.0%}."
        if column == "HEAD" and signals["crosses"][row]:
            why += " The present edge crosses another."
        node = word.id, 0
        return Candidate(
            int(c.sentence[index]),
            node,
            "parser" if lead else "variation",
            {(node, column): suggested},
            why.strip(),
            [(int(c.sentence[other]), int(c.id[other])) for other in examples],
            odds,
        )

    def _complete_head(self, candidate: Candidate, index: int, label: str) -> None:
        """Add the label that goes with a new head, and the parser's other heads that it needs."""
        c, cells, opinion = self._columns, candidate.cells, self._opinion
        if opinion is None or candidate.kind != "parser":
            cells[candidate.node, "DEPREL"] = label
            return
        for other in opinion.moved_with(index):
            node, label = (int(c.id[other]), 0), opinion.deprel.names[opinion.deprel.codes[other]]
            cells[node, "HEAD"] = str(opinion.words[other].head)
            if universal(label) != universal(c.words[other].deprel):
                cells[node, "DEPREL"] = label

    def _labels_under(self, heads: Rivals) -> list[str]:
        """A word keeps its label under a new head, unless another is much likelier there."""
        model, labels = self._label_model
        features = self._label_features(heads.rival)[heads.words]
        probabilities, found = model.predict(features), labels.codes[heads.words]
        probabilities[np.arange(len(found)), found] *= _KEEPS_LABEL
        probabilities[:, [name in ("", "root") for name in labels.names]] = 0
        return [labels.names[code] for code in probabilities.argmax(1)]

    def _labels(self) -> Rivals:
        c = self._columns
        model, labels = self._label_model
        head, side, form = c.head, np.sign(c.head - c.index), c.form.codes
        placed = hashed(c.upos.codes, c.upos.codes[head], side)
        contexts = {
            "passage": ("the same passage has", hashed(self._passage, form[head], head - c.index)),
            "pair": (
                "“{form}” under “{head}” has",
                hashed(placed, c.lexeme, c.lexeme[head], c.marker),
            ),
            "word": ("“{form}” under a similar {head_tag} has", hashed(placed, form, c.shape)),
            "head": (
                "a similar {tag} under “{head}” has",
                hashed(placed, c.lexeme[head], c.marker),
            ),
            "class": (
                "a similar {tag} under a similar {head_tag} has",
                hashed(placed, c.shape, c.case),
            ),
        }
        rival, signals = _best_rival(model.probabilities, labels.codes, self._parsed_labels(head))
        relations = CodedColumn.of(map(universal, labels.names)).codes
        signals["subtype"] = relations[rival] == relations[labels.codes]
        signals["frequency"] = _log_frequency(labels.codes)
        is_open = c.has_head & ~labels._replace(codes=rival).among("root", "")
        rival = np.where(is_open, rival, labels.codes)
        return Rivals("DEPREL", labels, rival, _contexts(contexts), signals)

    @cached_property
    def _label_model(self) -> tuple[LeaveOneOut, CodedColumn]:
        c, opinion = self._columns, self._opinion
        labels = c.deprel._replace(names=opinion.deprel.names) if opinion else c.deprel
        return _classify(self._label_features(c.head), labels, self._parsed_labels(c.head)), labels

    def _parsed_labels(self, head: Codes) -> _Parsed:
        """A parser's label counts only under the head that it chose."""
        if opinion := self._opinion:
            return opinion.deprel.codes, opinion.deprel_lead * (opinion.head == head)
        return None

    def _label_features(self, head: Codes) -> NDArray[np.int32]:
        """For each word under the head with that index."""
        c = self._columns
        upos, lexeme, shape, case = c.upos.codes, c.lexeme, c.shape, c.case
        side, above = np.sign(head - c.index), upos[head]
        distance = side * (1 + np.digitize(np.abs(head - c.index), [2, 3, 5, 9]))
        subject, complement, copula = (
            c.count_dependents(*group)[head] > (c.relation.among(*group) & (c.head == head))
            for group in (("nsubj", "csubj"), ("obj", "ccomp"), ("cop",))
        )
        voice = hashed(c.features("Voice"), c.of_dependent(c.deprel.codes, "aux"))
        conjunction, conjunct = (c.count_dependents(name) > 0 for name in ("cc", "conj"))
        agrees = hashed(c.feats.codes == c.feats.codes[head], case == case[head])
        templates = [
            (upos,),
            (shape,),
            (upos, self._dependents),
            (upos, lexeme),
            (upos, above, side),
            (upos, above, distance, shape),
            (upos, above, side, shape),
            (upos, above, side, shape, subject, complement, copula),
            (upos, above, side, c.relation.codes[head], copula),
            (upos, above, side, c.cue[c.first]),
            (upos, above, side, agrees, conjunction),
            (upos, above, c.marker),
            (upos, lexeme[head], c.marker),
            (upos, lexeme[head], side, shape),
            (upos, side, shape, c.at(c.cue, c.first - c.index - 1)),
            (upos, side, shape, c.at(c.cue, c.last - c.index + 1)),
            (upos, side, shape, c.feats.codes),
            (upos, side, shape, voice[head], case),
            (upos, side, upos == above, conjunction, conjunction[head], conjunct[head]),
            (lexeme, above, side),
            (lexeme, lexeme[head], c.marker),
            (c.word_class, case, side, c.word_class[head]),
            (c.word_class, case, side, shape, subject, complement),
            (c.xpos.codes, c.xpos.codes[head], side, shape),
            (above, side, shape, copula),
        ]
        if opinion := self._opinion:
            parsed = opinion.deprel.codes * (opinion.head == head)
            templates += _parser_templates(parsed, opinion.deprel_lead, lexeme, hashed(upos, above))
        return encode(templates)[:, None]

    @cached_property
    def _dependents(self) -> Codes:
        """The set of relations that hang from each word."""
        c = self._columns
        bits = np.zeros(len(c.index), np.int64)
        counted = c.has_head & ~c.relation.among("punct")
        np.bitwise_or.at(bits, c.head[counted], 1 << c.relation.codes[counted])
        return bits

    @cached_property
    def _passage(self) -> Codes:
        return hashed(*(self._columns.at(self._columns.form.codes, step) for step in (-1, 0, 1)))

    def _tags(self) -> Rivals:
        c, opinion = self._columns, self._opinion
        form, deprel, above = c.form.codes, c.deprel.codes, c.upos.codes[c.head]
        endings = (c.form.mapped(name[-n:] for name in c.form.names).codes for n in (2, 4))
        is_capital = np.array([word.form[:1].isupper() for word in c.words]) * (1 + (c.id > 1))
        templates = [
            *((ending, is_capital) for ending in endings),
            (form,),
            (form, deprel),
            (c.lemma.codes,),
            (c.xpos.codes, c.feats.codes),
            (c.xpos.codes, c.feats.codes, deprel),
            (deprel, is_capital),
            (deprel, c.shape),
            (deprel, above, np.sign(c.head - c.index)),
            (self._dependents,),
            (deprel, c.at(c.cue, -1)),
        ]
        tags = c.upos._replace(names=opinion.upos.names) if opinion else c.upos
        parsed = (opinion.upos.codes, opinion.upos_lead) if opinion else None
        if parsed:
            templates += _parser_templates(*parsed, c.lexeme, deprel)
        model = _classify(encode(templates)[:, None], tags, parsed)
        contexts = {
            "passage": ("the same passage has", self._passage),
            "pair": ("“{form}” as {label} has", hashed(form, deprel)),
            "word": ("“{form}” has", form),
            "class": ("a word with the same FEATS as {label} has", hashed(deprel, c.feats.codes)),
        }
        rival, signals = _best_rival(model.probabilities, tags.codes, parsed)
        signals["frequency"] = _log_frequency(tags.codes)
        is_open = ~tags.among("_") & ~tags._replace(codes=rival).among("_", "")
        rival = np.where(is_open, rival, tags.codes)
        return Rivals("UPOS", tags, rival, _contexts(contexts), signals)

    def _heads(self) -> Rivals:
        c, opinion = self._columns, self._opinion
        options, crosses = _possible_heads(c)
        parsed = None
        if opinion:
            is_new = (options != opinion.head[:, None]).all(1)
            options = np.column_stack([options, np.where(is_new, opinion.head, -1)])
            parsed = (options == opinion.head[:, None]).argmax(1), opinion.head_lead
        present = np.zeros(len(options), np.int64)
        prior = _prior(options.shape, parsed)
        prior[options < 0] = _BARRED
        model = LeaveOneOut(self._head_features(options), present, prior)
        place, signals = _best_rival(model.probabilities, present, parsed)
        relation, deprel, upos = c.relation.codes, c.deprel.codes, c.upos.codes
        crossing_rate = (np.bincount(relation, crosses) + 0.1) / (np.bincount(relation) + 1)
        signals["crosses"] = crosses * -np.log(crossing_rate[relation])
        signals["punctuation"] = c.relation.among("punct")

        def passage(head: Codes) -> Codes:
            return hashed(self._passage, c.form.codes[head], head - c.index)

        def pair(head: Codes) -> Codes:
            return hashed(c.lexeme, c.marker, deprel, c.lexeme[head], np.sign(head - c.index))

        def word(head: Codes) -> Codes:
            lexeme = np.where(c.marker > 0, c.marker, c.lexeme)
            return hashed(lexeme, deprel, upos[head], np.clip(head - c.index, -3, 3))

        def word_class(head: Codes) -> Codes:
            return hashed(upos, deprel, upos[head], relation[head], np.sign(head - c.index))

        contexts = [
            _Context("passage", "the same passage has", passage),
            _Context("pair", "“{form}” as {label} hangs from the lemma of", pair),
            _Context("word", "{label} with this word or marker hangs from a word like", word),
            _Context("class", "a similar {tag} as {label} hangs from a word like", word_class),
        ]
        return Rivals("HEAD", CodedColumn(c.head, []), options[c.index, place], contexts, signals)

    def _head_features(self, options: Codes) -> NDArray[np.int32]:
        c, head = self._columns, np.maximum(options, 0)
        # What belongs to the word is [words, 1], and what belongs to a head is [words, options].
        index, first, last = c.index[:, None], c.first[:, None], c.last[:, None]
        deprel, relation = c.deprel.codes[:, None], c.relation.codes[:, None]
        upos = c.upos.codes[:, None]
        tag = np.where(c.upos.among("PUNCT"), c.cue, c.upos.codes)[:, None]
        lexeme = np.where(c.marker > 0, c.marker, c.lexeme)[:, None]
        side, above, role = np.sign(head - index), c.upos.codes[head], c.relation.codes[head]
        gap = np.where(side < 0, first - head, head - last)
        distance = side * (1 + np.digitize(gap, [2, 3, 5, 9]))
        like = np.where(options < 0, 0, side * above)
        rank = ((like[:, None] == like[..., None]) & (gap[:, None] < gap[..., None])).sum(2)
        width = len(c.relation.names)
        siblings = np.bincount(c.head * width + c.relation.codes, minlength=len(head) * width)
        has_twin = siblings[head * width + relation] > (head == c.head[:, None])
        agrees = hashed(
            *(codes[index] == codes[head] for codes in (c.case, c.feats.codes, c.marker))
        )
        templates = [
            (side, above),
            (side, role),
            (side, has_twin),
            (side, above, c.shape[head]),
            (side, above, lexeme),
            (side, above, rank, c.cue[first]),
            (side, above == upos, agrees),
            (side, c.lexeme[head]),
            (side, tag, rank, c.word_class[head]),
            (side, tag, role, np.sign(c.head[head] - head)),
            (distance, rank),
            (distance, tag, role),
            (lexeme, c.lexeme[head]),
        ]
        templates = [(deprel, *template) for template in templates]
        if opinion := self._opinion:
            is_parsed, lead = head == opinion.head[:, None], opinion.head_lead[:, None]
            bucket = np.digitize(lead, _LEADS)
            templates += [(is_parsed, *more) for more in ((bucket,), (deprel,), (deprel, lexeme))]
        return encode(templates)


def _possible_heads(c: Columns) -> tuple[Codes, Mask]:
    """[words, options]: the present head, then those that cross no edge; -1 fills the rest.

    Those are the words beside the phrase, and their ancestors on the same side. The mask marks
    the words whose present head is not among them.
    """
    options, crosses = np.full((len(c.head), _OPTIONS), -1), c.has_head.copy()
    options[:, 0], filled = c.head, np.ones(len(c.head), np.int64)
    sides = [(-1, c.first - 1), (1, c.last + 1)]
    chains = [(np.flatnonzero(c.is_inside(start - c.index)), start) for _, start in sides]
    chains = [(words, start[words]) for words, start in chains]
    for _ in range(_DEEPEST):
        for place, (side, start) in enumerate(sides):
            words, option = chains[place]
            crosses[words[option == c.head[words]]] = False
            is_new = (option != c.head[words]) & (filled[words] < _OPTIONS)
            options[words[is_new], filled[words[is_new]]] = option[is_new]
            filled[words[is_new]] += 1
            goes_on = c.has_head[option] & ((c.head[option] - start[words]) * side >= 0)
            chains[place] = words[goes_on], c.head[option[goes_on]]
    return options, crosses


def _parser_templates(choice: Codes, lead: Numbers, *others: Codes) -> list[tuple[Codes, ...]]:
    """With these the classifier learns where the treebank's conventions are not the parser's."""
    return [(choice, other) for other in (np.digitize(lead, _LEADS), *others)]


def _prior(shape: tuple[int, ...], parsed: _Parsed) -> Scores:
    prior = np.zeros(shape, np.float32)
    if parsed:
        choice, lead = parsed
        prior[np.arange(len(choice)), choice] = _PARSER_PRIOR * np.minimum(lead, _LEADS[-1])
    return prior


def _classify(features: NDArray[np.int32], column: CodedColumn, parsed: _Parsed) -> LeaveOneOut:
    return LeaveOneOut(features, column.codes, _prior((len(features), len(column.names)), parsed))


def _best_rival(probabilities: Scores, found: Codes, parsed: _Parsed) -> tuple[Codes, Signals]:
    words = np.arange(len(found))
    others = probabilities.copy()
    others[words, found] = 0
    rival = np.where(others.max(1) >= _LEAST_PROBABILITY, others.argmax(1), found)
    choice, lead = parsed or (found, np.zeros(len(found)))
    return rival, {
        "found": np.log(probabilities[words, found]),
        "rival": np.log(probabilities[words, rival]),
        "parser found": np.log1p(lead) * (choice == found),
        "parser rival": np.log1p(lead) * (choice == rival),
    }


def _majority(name: str, column: CodedColumn, context: Codes) -> Rivals:
    """For a column with too many values to classify."""
    rival = commonest(context, column.codes)
    index = KeyIndex(hashed(context, column.codes))
    is_open = index.count(hashed(context, rival)) > index.count(hashed(context, column.codes))
    is_open &= ~column._replace(codes=rival).among("_")
    rival = np.where(is_open, rival, column.codes)
    contexts = _contexts({"word": ("“{form}”, used in this way, has", context)})
    return Rivals(name, column, rival, contexts, {})


def _log_frequency(codes: Codes) -> Numbers:
    """Nobody slips into a rare value, so such a one is mostly meant."""
    return np.log(np.bincount(codes)[codes] / len(codes))


def _contexts(contexts: dict[str, tuple[str, Codes]]) -> list[_Context]:
    return [
        _Context(name, text, partial(hashed, codes)) for name, (text, codes) in contexts.items()
    ]
