"""Sentences with gapping: a clause, and then other arguments of its verb, without that verb."""

import random
from collections import defaultdict
from typing import NamedTuple

from recipes.drafts import Draft, glued, punctuation
from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.tree import children_of, subtree

PROMOTION = ["nsubj", "obj", "iobj", "obl", "advmod", "xcomp"]
"""The remnant that comes first here stands in for the verb."""
FIRST_REMNANT = {"nsubj": 12, "obj": 3, "iobj": 3, "obl": 1.2, "advmod": 0.2, "xcomp": 0.1}
LINKS = {", and": 8, "and": 7, ";": 2, ",": 2, ", but": 1, "but": 0.5, ", or": 0.2, "; and": 0.3}
CONTRASTING = {"he", "she", "i", "we", "you", "they", "someone", "everyone", "nobody"}
PRONOUN_SHARE = 0.15
"""Of the clauses that start with one, how many are used: a pronoun seldom stands in contrast."""
LONGEST_PHRASE, LONGEST_CLAUSE, CANDIDATES = 9, 22, 14


class Phrase(NamedTuple):
    sentence: Sentence
    head: Word
    words: list[Word]
    verb: str
    marker: str

    @property
    def relation(self):
        return universal(self.head.deprel)

    @property
    def text(self):
        return " ".join(word.form.lower() for word in self.words)


def phrases_of(verb, sentence, children):
    """What a gap could leave of a verb's dependents, or of those of its infinitive."""
    for head in children[verb.id]:
        if head.deprel == "xcomp" and head.upos == "VERB":
            yield from phrases_of(head, sentence, children)
        elif universal(head.deprel) in PROMOTION and can_contrast(head, verb):
            words = sorted(subtree(head, children), key=lambda word: word.id)
            is_whole = words[-1].id - words[0].id == len(words) - 1
            has_edge = "PUNCT" in (words[0].upos, words[-1].upos)
            if is_whole and not has_edge and len(words) <= LONGEST_PHRASE:
                marker = " ".join(w.lemma for w in children[head.id] if w.deprel == "case")
                yield Phrase(sentence, head, words, verb.lemma, marker)


def can_contrast(head, verb):
    if head.upos == "PRON":
        return head.lemma.lower() in CONTRASTING and head.deprel.startswith("nsubj")
    if head.deprel == "advmod":
        return head.id > verb.id and head.upos == "ADV" and len(head.form) > 4
    return head.upos in ("NOUN", "PROPN", "NUM", "ADJ", "SYM", "DET")


def likeness(one, other):
    """Remnants mirror their correlates: a name for a name, an amount for an amount."""
    if one.head.upos == "PRON":
        return 2 * (one.verb == other.verb) + 2 * (other.words[0].xpos == "PRP$")
    tags = [{word.upos for word in phrase.words} for phrase in (one, other)]
    score = 2 * (one.head.upos == other.head.upos) + (one.head.xpos == other.head.xpos)
    score += 2 * (one.verb == other.verb) + 2 * (("NUM" in tags[0]) == ("NUM" in tags[1]))
    return score - 0.4 * len(tags[0] ^ tags[1]) - 0.15 * abs(len(one.words) - len(other.words))


class Gapper:
    def __init__(self, sentences, seed):
        self.choices, self.clauses, self.stock = random.Random(seed), [], defaultdict(list)
        for sentence in sentences:
            children = children_of(sentence)
            for verb in (word for word in sentence.words if word.upos == "VERB"):
                phrases = list(phrases_of(verb, sentence, children))
                for phrase in phrases:
                    for key in self.keys(phrase):
                        self.stock[key].append(phrase)
                has_subject = any("subj" in word.deprel for word in children[verb.id])
                if has_subject and verb.deprel in ("root", "ccomp") and len(phrases) > 1:
                    self.clauses.append((verb, phrases))

    @staticmethod
    def keys(phrase):
        """A subject may come from any verb; the others need theirs, or their correlate's noun."""
        kind = phrase.head.deprel, phrase.marker
        loose = phrase.head.upos if phrase.relation == "nsubj" else phrase.head.lemma
        return (*kind, "verb", phrase.verb), (*kind, "head", loose)

    def remnant(self, correlate, used):
        pools = [self.stock[key] for key in self.keys(correlate)]
        drawn = [p for pool in pools for p in self.choices.choices(pool, k=CANDIDATES // 2)]
        drawn = [p for p in drawn if p.text not in used and p.sentence is not correlate.sentence]
        noisy = {id(p): likeness(correlate, p) + 2 * self.choices.random() for p in drawn}
        return max(drawn, key=lambda phrase: noisy[id(phrase)], default=None)

    def correlates(self, verb, phrases):
        """The last comes after the verb, and ends the first clause."""
        later = [
            place for place, phrase in enumerate(phrases) if place and phrase.head.id > verb.id
        ]
        if not later:
            return []
        last = self.choices.choice(later)
        weights = [FIRST_REMNANT[phrase.relation] for phrase in phrases[:last]]
        if self.choices.random() * 8 > sum(weights):  # Most gaps leave a subject.
            return []
        (first,) = self.choices.choices(range(last), weights)
        if phrases[first].head.upos == "PRON" and self.choices.random() > PRONOUN_SHARE:
            return []
        between = [p for p in phrases[first + 1 : last] if self.choices.random() < 0.7]
        return [phrases[first], *between[:1], phrases[last]]

    def gapped(self, verb, phrases):
        correlates = self.correlates(verb, phrases)
        if not correlates:
            return None
        source, end = correlates[0].sentence, correlates[-1].words[-1].id
        torn = any(token.first <= end < token.last for token in source.multiword_tokens)
        opening = source.words[:end]
        if torn or end > LONGEST_CLAUSE or any(w.head > end or w.form in '"“(' for w in opening):
            return None
        draft, used = Draft(), {phrase.text for phrase in correlates}
        copies = draft.copies(source, opening)
        draft.words += copies.values()
        (link,) = self.choices.choices(list(LINKS), list(LINKS.values()))
        links = self.choices.choices([[link], [",", link], [",", ",", ", and"]], [12, 2, 0.3])[0]
        has_commas = (
            link[0] == ";" and self.choices.random() < 0.6
        ) or self.choices.random() < 0.06
        for joint in links:
            remnants = [self.remnant(correlate, used) for correlate in correlates]
            if None in remnants:
                return None
            used.update(remnant.text for remnant in remnants)
            add_conjunct(draft, copies[verb.id], joint, remnants, has_commas)
        root = next(word for word in copies.values() if not word.head)
        if self.choices.random() < 0.97:
            draft.insert(len(draft.words), [draft.attach(punctuation("."), root, "punct")], False)
        return draft


def add_conjunct(draft, verb, link, remnants, has_comma):
    copies = [draft.copies(remnant.sentence, remnant.words) for remnant in remnants]
    heads = [copy[remnant.head.id] for copy, remnant in zip(copies, remnants, strict=True)]
    promoted = min(heads, key=lambda head: PROMOTION.index(universal(head.deprel)))
    for head in heads:
        draft.attach(head, promoted, "orphan")
    draft.attach(promoted, verb, "conj")
    for form in link.split():
        if form.isalpha():
            draft.words.append(draft.attach(Word(0, form, form, "CCONJ", "CC"), promoted, "cc"))
        else:
            add_mark(draft, form, promoted)
    for place, copy in enumerate(copies):
        if place == 1 and has_comma:
            add_mark(draft, ",", promoted)
        first = next(iter(copy.values()))
        if first.lemma.islower() and first.form.istitle() and first.upos != "PROPN":
            first.form = first.form.lower()
        draft.words += copy.values()


def add_mark(draft, form, head):
    glued(draft.words[-1])
    draft.words.append(draft.attach(punctuation(form, ","), head, "punct"))


def gapped(sentences, seed=1):
    gapper = Gapper(sentences, seed)
    clauses = gapper.choices.sample(gapper.clauses, len(gapper.clauses))
    drafts = filter(None, (gapper.gapped(*clause) for clause in clauses))
    for number, draft in enumerate(drafts, 1):
        yield draft.finish(f"# sent_id = gapped-{number}", "# synthetic = yes")
