"""Makes the short sentences that people write to each other, by rule, from a treebank's trees.

A main clause is cut down to its core. It may then be put in the first or second person, become an
order or a question, or take a clitic for its object. It ends with a usual mark, a run of marks, a
foreign one or none, and may be in lower case. everyday.toml has the rules of each language.
"""

import random
import re
import tomllib
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import udgraph
from recipes.drafts import Draft, glued
from udgraph.conllu import Word, universal
from udgraph.conllu.nodes import feature_map
from udgraph.conllu.tree import children_of, subtree
from udgraph.parse.tree.validity import violations
from udgraph.train.data.corpus import Corpus
from udgraph.train.segmenter.passages import has_spaces

LANGUAGES = tomllib.loads(Path(__file__).with_name("everyday.toml").read_text("utf-8"))

INFORMAL = """be_hse cs_fictree el_gud en_ewt en_gum et_ewt fi_ftb fi_ood fr_fqb it_twittiro
ru_taiga sk_snk ta_mwtt""".split()  # noqa: SIM905
SHARE, INFORMAL_SHARE, MAIN_SHARE = 0.08, 0.25, 0.25
"""How many words are made for each of a treebank's words. A language's main one gets more."""
MOST_WORDS = 25_000

FUNCTION_WORDS = {"det", "case", "aux", "cop", "expl", "clf", "fixed", "flat", "compound", "nummod"}
CORE = {"nsubj", "obj", "iobj", "xcomp"}
OPTIONAL = {"advmod": 0.6, "obl": 0.4, "amod": 0.3, "nmod": 0.3}
"""The chance that a dependent with each relation is kept."""
UNFIT = {"ccomp", "csubj", "orphan", "goeswith", "reparandum", "dep"}
"""A word with such a dependent makes no sense without it."""
LONGEST = 10
PLAIN_SHARE = 0.25
"""Of the sentences that stay in the third person, how many are kept."""
QUESTION_SHARE, PERSON_SHARE, CLITIC_SHARE = 0.3, 0.7, 0.7
RUN_SHARE, FOREIGN_SHARE, UNMARKED_SHARE, LOWER_SHARE = 0.08, 0.25, 0.07, 0.08


def write_everyday(arguments, parent, folder):
    """Write a file for each treebank, from none of its held-out sentences. Returns its argument."""
    done = folder / "arguments.txt"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        corpus, written = Corpus.read(arguments, []), []
        for language in corpus.languages:
            dictionary, names = parent.dictionary(language), corpus.of_language(language)
            for name in names:
                share = INFORMAL_SHARE if name in INFORMAL else SHARE
                words = corpus.words[name] * (MAIN_SHARE if name == names[0] else share)
                maker = SentenceMaker(corpus.sentences(name), name, dictionary)
                if made := list(maker.sentences(min(words, MOST_WORDS))):
                    udgraph.write(made, path := folder / f"{name}-everyday.conllu")
                    written.append(f"{name}={path}")
        done.write_text("\n".join(written), "utf-8")
    return done.read_text("utf-8").splitlines()


class SentenceMaker:
    def __init__(self, sentences, treebank, dictionary):
        language = treebank.partition("_")[0]
        self.rules = (
            LANGUAGES["default"] | LANGUAGES.get(language, {}) | LANGUAGES.get(treebank, {})
        )
        self.dictionary, self.random = dictionary, random.Random(treebank)
        self.sources = [s for s in sentences if s.words[-1].form in self.rules["stops"]]
        self.is_spaced = has_spaces(sentences)
        self.analyses, self.bundles = defaultdict(Counter), Counter()
        self.of_people, runs = set(), Counter()
        for sentence in sentences:
            is_question = sentence.words[-1].form in self.rules["question_marks"]
            for word in sentence.words:
                tags = word.lemma, word.upos, word.xpos, word.feats, word.deprel
                self.analyses[word.form.lower()][tags] += 1 + 20 * is_question
                self.bundles[word.upos, word.xpos, word.feats] += 1
                if word.deprel == "nsubj" and (word.upos == "PROPN" or is_personal(word)):
                    self.of_people.add(sentence.words[word.head - 1].lemma)
                elif is_personal(word) and word.upos == "VERB":
                    self.of_people.add(word.lemma)
                runs["joined"] += bool(re.fullmatch("[?!？！]{2,}", word.form))
            runs["apart"] += any(
                {a.form, b.form} <= set("?!？！") for a, b in pairwise(sentence.words)
            )
        self.joins_runs = runs["joined"] > runs["apart"]

    def sentences(self, words):
        """About so many words, in paragraphs, so that the segmenter sees where sentences end."""
        seen, opens_paragraph = set(), True
        for source in self.random.choices(self.sources, k=12 * len(self.sources)):
            if words <= 0:
                return
            if not (draft := self.clause(source)):
                continue
            is_marked = self.vary(draft)
            comments = ["# newpar"] * opens_paragraph + [f"# sent_id = everyday-{len(seen) + 1}"]
            sentence = draft.finish(*comments)
            is_plain = self.rules["persons"] and not any(map(is_personal, sentence.words))
            if is_plain and not self.chance(PLAIN_SHARE):
                continue
            if sentence.text not in seen and not violations(sentence.words):
                seen.add(sentence.text)
                words -= len(sentence.words)
                opens_paragraph = not is_marked or self.chance(0.25)
                yield sentence

    def clause(self, sentence):
        """The core of a sentence's main clause, or None where it cannot stand alone."""
        children = children_of(sentence)
        (root,) = children[0]
        relations = {universal(word.deprel) for word in children[root.id]}
        if root.upos != "VERB" and "cop" not in relations:
            return None
        words = sorted(self.core(root, children), key=lambda word: word.id)
        kept = {word.id for word in words}
        verb = finite_verb(words, root, lambda word: word.head == root.id)
        is_torn = any(
            len({place in kept for place in range(token.first, token.last + 1)}) > 1
            for token in sentence.multiword_tokens
        )
        # Without its first phrase, a clause may open with a clitic, or as a German question does.
        is_weak = universal(words[0].deprel) in ("aux", "cop", "expl", "obj", "iobj")
        is_beheaded = words[0].id > 1 and (is_weak or (words[0] is verb and self.rules["inverts"]))
        is_unfit = any(universal(w.deprel) in UNFIT for place in kept for w in children[place])
        if is_torn or is_beheaded or is_unfit or len(words) > LONGEST:
            return None
        draft = Draft()
        draft.words += draft.copies(sentence, words).values()
        if (first := draft.words[0]).lemma.islower():
            first.form = first.form[0].lower() + first.form[1:]
        return draft

    def core(self, head, children):
        yield head
        for word in children[head.id]:
            relation = universal(word.deprel)
            is_needed = relation in FUNCTION_WORDS | CORE or word.feature("Polarity") == "Neg"
            is_needed |= relation == "mark" and (head.deprel == "xcomp" or word.id > head.id)
            is_needed |= word.deprel in ("nmod:poss", "obl:arg") or word.upos == "PART"
            # Leaving out what precedes a noun would upset elision, agreement or a measure word.
            is_needed |= (
                word.id < head.id and head.upos != "VERB" and relation in ("amod", "nmod", "acl")
            )
            is_short = len(list(subtree(word, children))) < LONGEST
            if is_needed or (is_short and self.chance(OPTIONAL.get(relation, 0))):
                yield from self.core(word, children)

    def vary(self, draft):
        """Returns whether the sentence has a final mark."""
        root = draft.root()
        verb = finite_verb(draft.words, root, lambda word: draft.head_of(word) is root)
        if self.rules["persons"] and self.chance(PERSON_SHARE):
            self.change_person(draft, root, verb)
        if self.chance(CLITIC_SHARE):
            self.attach_clitics(draft)
        if verb.feature("Mood") == "Imp":
            kind = self.random.choice(["exclamation_marks", "stops"])
        elif self.chance(QUESTION_SHARE):
            kind = "question_marks"
            self.ask(draft, root, verb)
        else:
            kind = "exclamation_marks" if self.chance(0.1) else "stops"
        marks = [] if self.chance(UNMARKED_SHARE) else self.final_marks(kind)
        draft.words[-1].misc = "_"
        for mark in marks:
            is_apart = kind != "stops" and draft.words[-1].upos != "PUNCT"
            if not (is_apart and self.chance(self.rules["space_before_marks"])):
                glued(draft.words[-1])
            draft.words.append(draft.attach(self.mark(mark), root, "punct"))
        self.spell(draft)
        return bool(marks)

    def change_person(self, draft, root, verb):
        feats, subjects, rules = self.random.choice(self.rules["persons"])
        third = {"Person": "3", "Number": "Sing", "Tense": "Pres", "Mood": "Ind", "Voice": "Act"}
        old = [w for w in draft.dependents(root) if w.deprel == "nsubj"]
        is_bound = any(w.feature("Reflex") or "expl" in w.deprel for w in draft.words)
        is_order, agrees = "Mood=Imp" in feats, "Plur" in feats and verb is not root
        if any((verb.feature(name) or value) != value for name, value in third.items()):
            return
        if len(old) != 1 or is_bound or agrees or draft.is_in_token(verb):
            return
        if root.lemma not in self.of_people and root.upos != "ADJ":
            return
        phrase = draft.phrase(old[0])
        rest = [word for word in draft.words if not any(word is part for part in phrase)]
        is_negated = any(word.feature("Polarity") == "Neg" for word in draft.words)
        if is_order and (verb is not root or is_negated or phrase[0] is not draft.words[0]):
            return
        form, pronoun = self.inflected(verb, rules), self.random.choice(subjects.split())
        subject = self.known(pronoun, "PRON") if pronoun != "-" else None
        if not form or (pronoun != "-" and not subject) or (is_order and rest[0].upos == "PRON"):
            return
        verb.form = form
        self.retag(verb, feats)
        draft.replace(phrase, [draft.attach(subject, root, "nsubj")] if subject else [])

    def attach_clitics(self, draft):
        options = [
            (host, word, *rules)
            for word in draft.words
            if word.deprel == "obj" and word.upos != "PRON"
            for host in [draft.head_of(word)]
            for feats, *rules in self.rules["clitics"]
            if feats in host.feats and not draft.is_in_token(host)
        ]
        if not options:
            return
        host, old, word_rules, token_rules, choices = self.random.choice(options)
        forms = self.random.choice(choices.split()).split("+")
        clitics = [self.known(form, "PRON") for form in forms]
        word, token = (next(edits(host, rules), None) for rules in (word_rules, token_rules))
        if word and token and all(clitics):
            for clitic in clitics[:-1]:
                draft.attach(clitic, host, "obl:arg" if clitic.deprel == "obl:arg" else "iobj")
            draft.attach(clitics[-1], host, "obj")
            draft.replace(draft.phrase(old), [])
            host.form = word
            draft.replace([host], [host, *clitics])
            draft.join([host, *clitics], token + "".join(forms))

    def ask(self, draft, root, verb):
        subjects = [word for word in draft.dependents(root) if universal(word.deprel) == "nsubj"]
        if subjects and verb.upos in self.rules["inverts"]:
            phrase, subject = draft.phrase(subjects[0]), subjects[0]
            is_first = phrase[0] is draft.words[0] and draft.words[len(phrase)] is verb
            form = next(edits(subject, self.rules["inverted"]), "")
            if is_first and form and not draft.is_in_token(verb) and phrase[-1].misc == "_":
                draft.words.insert(0, draft.words.pop(len(phrase)))
                if form.startswith("-"):
                    subject.form = form
                    glued(verb)
        for pattern in self.random.sample(self.rules["questions"], len(self.rules["questions"])):
            form = pattern.strip("_ ")
            if not form:
                return
            if particle := self.known(form) if form[0].isalpha() else glued(self.mark(form)):
                draft.attach(particle, root, particle.deprel.replace("root", "discourse"))
                draft.words.insert(len(draft.words) if pattern[0] == "_" else 0, particle)
                return

    def final_marks(self, kind):
        place = self.random.randrange(len(self.rules[kind])) if self.chance(FOREIGN_SHARE) else 0
        mark, cry = self.rules[kind][place], self.rules["exclamation_marks"][0]
        if kind == "stops" or mark in self.rules["stops"] or not self.chance(3 * RUN_SHARE):
            return ["..."] if mark == "." and self.chance(RUN_SHARE) else [mark]
        run = self.random.choice([mark + cry, mark + cry, cry + mark, mark * 2, mark * 3])
        return [run] if self.joins_runs else list(run)

    def spell(self, draft):
        is_lower, apostrophe = self.chance(LOWER_SHARE), self.random.choice("'’")
        for word in draft.words:
            word.form = re.sub("['’]", apostrophe, word.form.lower() if is_lower else word.form)
            if not self.is_spaced and word is not draft.words[-1]:
                glued(word)
        first = next((word for word in draft.words if word.upos != "PUNCT"), draft.words[0])
        if not is_lower:
            first.form = first.form[0].upper() + first.form[1:]

    def inflected(self, verb, rules):
        """Without a dictionary, the first rule that fits is trusted."""
        for form in edits(verb, rules):
            lemmas = self.dictionary.lemmas(form)
            if not self.dictionary or re.sub("[#_=]", "", verb.lemma.lower()) in lemmas:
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

    def known(self, form, upos=None):
        """A word as the treebank has it most often, or None."""
        for (lemma, kind, xpos, feats, relation), _ in self.analyses[form].most_common():
            if upos in (None, kind):
                return Word(0, form, lemma, kind, xpos, feats, deprel=relation)
        return None

    def mark(self, form):
        stop = self.known(self.rules["stops"][0], "PUNCT") or Word(0, form, upos="PUNCT")
        return replace(self.known(form, "PUNCT") or stop, form=form, lemma=form, deprel="punct")

    def chance(self, share):
        return self.random.random() < share


def is_personal(word):
    return word.feature("Person") in ("1", "2") or word.feature("Mood") == "Imp"


def finite_verb(words, root, is_dependent):
    """The auxiliary or copula that agrees with the subject, or else the root."""
    auxiliaries = [w for w in words if universal(w.deprel) in ("aux", "cop") and is_dependent(w)]
    return next((w for w in auxiliaries if w.feature("Mood") or "=Fin" in w.feats), root)


def edits(word, rules):
    """The result of each of everyday.toml's rules that fits the word."""
    for rule in rules.split():
        source = word.lemma if rule.startswith("lemma:") else word.form
        pattern, replacement = rule.removeprefix("lemma:").rsplit(">", 1)
        result, count = re.subn(pattern, replacement, source.lower(), count=1)
        if count and result:
            yield result
