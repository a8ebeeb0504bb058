"""The words and phrases of a treebank from which new sentences are made, and their inflection."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from recipes.everyday.clauses import is_wh_word
from udgraph.conllu import Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import children_of, subtree
from udgraph.parse.segment.multiword import lower_case

THIRD_PERSON = {"Person": "3", "Number": "Sing", "Mood": "Ind", "Voice": "Act", "VerbForm": "Fin"}
COMPLEMENTS = {"obj", "iobj", "xcomp", "ccomp", "csubj", "expl", "compound", "aux", "cop"}
INTRANSITIVE, TRANSITIVE = frozenset(), frozenset({"obj"})
QUESTION_FAVOUR = 20
"""A word's analysis in a question counts so many times more, since treebanks have few."""
CRIES = "?!？！"
NOTATION = re.compile(r"[#_=\u064b-\u0652]|-\(\w+\)")
"""What a treebank adds to a lemma, and a dictionary does not."""


class Stock:
    def __init__(self, sentences, rules, dictionary, kin=()):
        """The sentences of `kin` give the pronouns that news lacks, such as French "tu"."""
        self.dictionary, self.stop = dictionary, rules["stops"][0]
        self.analyses, self.bundles = defaultdict(Counter), Counter()
        self.of_people = set()
        """The lemmas of predicates that had a person for their subject."""
        self.subjects, self.names = defaultdict(list), []
        self.all_verbs = defaultdict(list)
        """By valency."""
        verbs, runs = defaultdict(dict), Counter()
        for sentence in sentences:
            is_question = sentence.words[-1].form in rules["question_marks"]
            children = children_of(sentence)
            for word in sentence.words:
                tags = word.lemma, word.upos, word.xpos, word.feats, word.deprel
                self.analyses[word.form.lower()][tags] += 1 + QUESTION_FAVOUR * is_question
                self.bundles[word.upos, word.xpos, word.feats] += 1
                if word.upos == "VERB" and word.feature("Voice") != "Pass":
                    self.all_verbs[valency(children[word.id])].append(word)
                if word.deprel == "nsubj":
                    self.add_subject(sentence, word, children)
                elif word.upos == "VERB" and is_personal(word):
                    self.of_people.add(word.lemma)
                elif word.upos == "VERB" and word.feats != "_" and is_third_person(word):
                    verbs[valency(children[word.id])][word.form.lower()] = word
                runs["joined"] += len(word.form) > 1 and not word.form.strip(CRIES)
            pairs = pairwise(sentence.words)
            runs["apart"] += any(a.form in CRIES and b.form in CRIES for a, b in pairs)
        pronouns = (w for sentence in kin for w in sentence.words if w.upos == "PRON")
        for word in [w for w in pronouns if not self.known(w.form.lower(), "PRON")]:
            self.analyses[word.form.lower()][word.lemma, "PRON", "_", word.feats, "nsubj"] += 1
        self.joins_runs = runs["joined"] > runs["apart"]
        self.verbs = {
            kind: [verb for verb in verbs[kind].values() if verb.lemma in self.of_people]
            for kind in (INTRANSITIVE, TRANSITIVE)
        }
        """Verbs of the third person singular that people do, without an object and with one."""

    def add_subject(self, sentence, subject, children):
        phrase = sorted(subtree(subject, children), key=lambda word: word.id)
        is_name = subject.upos in ("PROPN", "X")
        if is_name or is_personal(subject) or subject.feature("PronType") == "Prs":
            self.of_people.add(sentence.words[subject.head - 1].lemma)
        if subject.upos == "PROPN" and len(phrase) == 1:
            self.names.append(subject)
        bounds = range(phrase[0].id, phrase[-1].id + 1)
        is_torn = any((t.first in bounds) != (t.last in bounds) for t in sentence.multiword_tokens)
        is_plain = all(word.form.isprintable() and word.form[-1].isalpha() for word in phrase)
        if len(bounds) == len(phrase) <= 2 and is_plain and not (is_torn or is_wh_word(subject)):
            self.subjects[agreement(subject)] += [(sentence, phrase)] * (
                3 if len(phrase) == 1 else 1
            )

    def known(self, form, upos=None):
        """A word as the treebank has it most often, or None."""
        for (lemma, kind, xpos, feats, relation), _ in self.analyses[form].most_common():
            if upos in (None, kind):
                return Word(0, form, lemma, kind, xpos, feats, deprel=relation)
        return None

    def mark(self, form):
        stop = self.known(self.stop, "PUNCT") or Word(0, form, upos="PUNCT")
        return replace(self.known(form, "PUNCT") or stop, form=form, lemma=form, deprel="punct")

    def interjection(self, form):
        kinds = [bundle for bundle, _ in self.bundles.most_common() if bundle[0] == "INTJ"]
        xpos = kinds[0][1] if kinds else "_"
        return self.known(form, "INTJ") or self.known(form) or Word(0, form, form, "INTJ", xpos)

    def inflected(self, verb, rules):
        """Without a dictionary, the first rule that fits is trusted."""
        lemma = NOTATION.sub("", verb.lemma.lower())
        for form in edits(verb.form, rules, verb.lemma):
            if not self.dictionary or lemma in self.dictionary.lemmas(form):
                return form
        return None

    def retag(self, verb, feats):
        """Give a verb these features, in the way of the treebank's nearest bundle of tags."""
        old, wanted = feature_map(verb.feats), feature_map(feats)
        is_order = "Mood" in wanted
        wanted = {name: value for name, value in wanted.items() if is_order or name in old}
        fitting = [
            bundle
            for bundle in self.bundles
            if bundle[0] == verb.upos and wanted.items() <= feature_map(bundle[2]).items()
            if is_order or feature_map(bundle[2]) == old | wanted
        ]
        if fitting:
            _, verb.xpos, verb.feats = max(
                fitting,
                key=lambda b: (-len(feature_map(b[2]).items() ^ old.items()), self.bundles[b]),
            )
        else:
            values = {name: old[name] for name in old if not is_order or name != "Tense"} | wanted
            pairs = (f"{name}={value}" for name, value in values.items())
            verb.xpos, verb.feats = "_", "|".join(sorted(pairs, key=str.lower))


def is_personal(word):
    return word.feature("Person") in ("1", "2") or word.feature("Mood") == "Imp"


def is_third_person(verb):
    """Singular, indicative and active, as far as the treebank says."""
    return all((verb.feature(name) or value) == value for name, value in THIRD_PERSON.items())


def valency(dependents):
    relations = {universal(word.deprel) for word in dependents} & COMPLEMENTS
    return frozenset(relations | {"expl" for word in dependents if word.feature("Reflex")})


def agreement(subject):
    """What a subject must share with one that takes its place."""
    names = ("Number", "Gender", "Case")
    return subject.feature("Person") or "3", *(subject.feature(name) for name in names)


def edits(form, rules, lemma=""):
    """The result of each of languages.toml's rules that fits. Some rules need a lemma."""
    for rule in rules.split():
        source = lemma if rule.startswith("lemma:") else form
        pattern, replacement = rule.removeprefix("lemma:").rsplit(">", 1)
        result, count = re.subn(pattern, replacement, lower_case(source), count=1)
        if count and result:
            yield result
