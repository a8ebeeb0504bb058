"""Makes the short sentences that people write to each other, by rule, from a treebank's trees.

A clause is cut down to its core. It may then get a shorter subject or another verb, be put in the
first or second person, become an order or a question, take a clitic, or follow a greeting. It ends
with a usual mark, a run of marks, a foreign one or none, and may be in lower case. languages.toml
has the rules of each language.
"""

import random
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import udgraph
from recipes.drafts import Draft, glued
from recipes.everyday.clauses import (
    clause_heads,
    cut_clause,
    finite_verb,
    is_verbless,
    uncapitalised,
)
from recipes.everyday.stock import (
    INTRANSITIVE,
    TRANSITIVE,
    Stock,
    agreement,
    edits,
    is_personal,
    is_third_person,
    valency,
)
from support.corpora import DATA
from udgraph.conllu import Word, universal
from udgraph.conllu.tree import children_of
from udgraph.parse.segment.multiword import lower_case
from udgraph.parse.tree.validity import violations
from udgraph.train.data.corpus import Corpus
from udgraph.train.segmenter.passages import has_spaces

LANGUAGES = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))

INFORMAL = """be_hse cs_fictree el_gud en_gum et_ewt fi_ftb fi_ood fr_fqb it_twittiro ru_taiga
sk_snk ta_mwtt""".split()  # noqa: SIM905
INFORMAL_WORDS = 1200
"""How many words are made from each, unless it is its language's main treebank."""
TRIES_FOR_A_WORD, VERBLESS_FAVOUR = 8, 2

PERSON_SHARE, OTHER_VERB_SHARE, SUBJECT_SHARE, PLAIN_SHARE = 0.65, 0.4, 0.7, 0.4
"""The last is the share of the sentences in the third person that are kept."""
QUESTION_SHARE, WH_SHARE, CLITIC_SHARE, CRY_SHARE = 0.3, 0.3, 0.5, 0.12
ORDER_SHARE, VOCATIVE_SHARE, WHERE_SHARE = 0.15, 0.05, 0.02
RUN_SHARE, FOREIGN_SHARE, LOWER_SHARE = 0.08, 0.25, 0.06


def write_everyday(arguments, parent, folder, draw):
    """Write a file for each chosen treebank, from none of its held-out sentences.

    Each `draw` gives other sentences. Returns the files as arguments of `train parser`.
    """
    done = folder / "arguments.txt"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        corpus, written = Corpus.read(arguments, []), []
        for language in corpus.languages:
            main, *others = corpus.of_language(language)
            dictionary, tested = parent.dictionary(language), tested_sentences(language)
            kin = [sentence for name in others for sentence in corpus.sentences(name)]
            for name in (main, *(name for name in others if name in INFORMAL)):
                maker = SentenceMaker(corpus.sentences(name), name, dictionary, tested, kin, draw)
                words = maker.rules["words"] if name == main else INFORMAL_WORDS
                if made := list(maker.sentences(min(words, corpus.words[name]))):
                    udgraph.write(made, path := folder / f"{name}-everyday-{draw}.conllu")
                    written.append(f"{name}={path}")
        done.write_text("\n".join(written), "utf-8")
    return done.read_text("utf-8").splitlines()


def tested_sentences(language):
    """Those that the tests and the benchmark hold the models to. A rule could hit on one."""
    path = DATA / f"everyday/{language}.tsv"
    rows = path.read_text("utf-8").splitlines() if path.exists() else []
    return [*LANGUAGES["default"]["tested"], *(row.partition("\t")[0] for row in rows)]


def letters(text):
    return "".join(filter(str.isalpha, text.casefold()))


class SentenceMaker:
    def __init__(self, sentences, treebank, dictionary, withheld=(), kin=(), draw=1):
        language = treebank.partition("_")[0]
        rules = LANGUAGES["default"] | LANGUAGES.get(language, {}) | LANGUAGES.get(treebank, {})
        subjects = (subjects for feats, subjects, _ in rules["persons"] if "Imp" not in feats)
        self.rules = rules | {"drops_subjects": "-" in " ".join(subjects)}
        self.stock = Stock(sentences, rules, dictionary, kin)
        self.random = random.Random(f"{treebank} {draw}")
        self.orders = [(f, edit) for f, _, edit in rules["persons"] if "Mood=Imp" in f]
        self.clauses = [(s, head) for s in sentences for head in clause_heads(s, self.rules)]
        # Few clauses of news lack a verb, but many everyday ones do.
        verbless = [(s, head) for s, head in self.clauses if is_verbless(head, children_of(s))]
        self.clauses += verbless * VERBLESS_FAVOUR
        self.is_spaced, self.withheld = has_spaces(sentences), set(map(letters, withheld))

    def sentences(self, words):
        """About so many words, in paragraphs, so that the segmenter sees where sentences end."""
        seen, opens_paragraph = set(), True
        for _ in range(TRIES_FOR_A_WORD * words if self.clauses else 0):
            if words <= 0:
                return
            if not (draft := self.draft()):
                continue
            is_marked = draft.words[-1].upos == "PUNCT"
            comments = ["# newpar"] * opens_paragraph + [f"# sent_id = everyday-{len(seen) + 1}"]
            sentence = draft.finish(*comments)
            is_new = sentence.text not in seen and letters(sentence.text) not in self.withheld
            if is_new and not violations(sentence.words):
                seen.add(sentence.text)
                words -= len(sentence.words)
                opens_paragraph = not self.chance(0.75 if is_marked else self.rules["runs_on"])
                yield sentence

    def draft(self):
        if not (draft := cut_clause(*self.random.choice(self.clauses), self.rules, self.random)):
            return None
        if self.rules["greetings"] and self.chance(self.rules["greets"]):
            return self.greeting()
        if self.orders and self.chance(ORDER_SHARE):
            return self.bare_order()
        root = draft.root()
        if self.rules["where"] and self.chance(WHERE_SHARE):
            return self.whereabouts(draft, root)
        verb = finite_verb(root, draft.dependents(root))
        is_changed = self.chance(PERSON_SHARE) and self.change_person(draft, root, verb)
        if not is_changed and self.chance(SUBJECT_SHARE):
            self.shorten_subject(draft, root)
        if self.chance(CLITIC_SHARE):
            self.attach_clitics(draft)
            self.swap_suffixes(draft)
        is_plain = verb.upos in ("VERB", "AUX") and not any(map(is_personal, draft.words))
        if self.rules["persons"] and is_plain and not (is_changed or self.chance(PLAIN_SHARE)):
            return None
        if verb.feature("Mood") == "Imp":
            kind = self.random.choice(["exclamation_marks", "stops"])
        elif self.chance(QUESTION_SHARE):
            kind = "question_marks"
            self.ask(draft, root, verb)
        else:
            kind = "exclamation_marks" if self.chance(CRY_SHARE) else "stops"
        may_greet = kind != "question_marks" and self.rules["greetings"]
        if may_greet and self.chance(self.rules["greets"]):
            opener = draft.attach(self.any_greeting(), root, "discourse")
            draft.words[:0] = glued(opener), draft.attach(self.comma(), opener, "punct")
        if is_changed and self.chance(VOCATIVE_SHARE):
            self.address(draft, root)
        return self.ended(draft, root, kind)

    def greeting(self):
        draft = Draft()
        draft.words.append(root := self.any_greeting())
        if self.chance(0.3):
            self.address(draft, root)
        return self.ended(draft, root, self.random.choice(["exclamation_marks", "stops"]))

    def bare_order(self):
        """Any verb of the treebank, alone or with clitics."""
        is_transitive = self.chance(0.8 if self.rules["clitics"] else 0.4)
        if not (models := self.stock.all_verbs[TRANSITIVE if is_transitive else INTRANSITIVE]):
            return None
        model, (feats, rules) = self.random.choice(models), self.random.choice(self.orders)
        if not (is_third_person(model) and model.feature("Tense") == "Pres"):
            rules = " ".join(rule for rule in rules.split() if rule.startswith("lemma:"))
        form = self.rules["irregular_orders"].get(model.lemma) or self.stock.inflected(model, rules)
        if not form:
            return None
        kept = [pair for pair in model.feats.split("|") if pair.startswith("Aspect=")]
        kept += ["VerbForm=Fin"] * bool(model.feature("VerbForm"))
        verb = Word(0, form, model.lemma, "VERB", feats="|".join(kept) or "_")
        self.stock.retag(verb, feats)
        draft = Draft()
        draft.words.append(verb)
        if is_transitive:
            draft.words.append(stand_in := draft.attach(Word(0, "_"), verb, "obj"))
            self.attach_clitics(draft)
            draft.words = [word for word in draft.words if word is not stand_in]
        return self.ended(draft, verb, self.random.choice(["exclamation_marks", "stops"]))

    def whereabouts(self, draft, root):
        """A question with no verb, such as "Where [is] the key?", about a clause's subject."""
        subjects = [w for w in draft.dependents(root) if w.deprel == "nsubj" and w.upos != "PRON"]
        adverb = self.stock.known(self.rules["where"], "ADV")
        if not (subjects and adverb and draft.is_free(phrase := draft.phrase(subjects[0]))):
            return None
        draft.replace([w for w in draft.words if all(w is not part for part in phrase)], [])
        draft.words.insert(0, adverb)
        draft.attach(subjects[0], adverb, "nsubj")
        return self.ended(draft, adverb, "question_marks")

    def any_greeting(self):
        return self.stock.interjection(self.pick(self.rules["greetings"]))

    def address(self, draft, root):
        if self.stock.names and self.rules["addresses"]:
            name = replace(self.random.choice(self.stock.names), deps="_", misc="_", extra=())
            glued(draft.words[-1])
            comma = draft.attach(self.comma(), name, "punct")
            draft.words += comma, draft.attach(name, root, "vocative")

    def comma(self):
        return self.stock.mark(self.rules["comma"])

    def shorten_subject(self, draft, root):
        for old in draft.dependents(root):
            choices = self.stock.subjects.get(agreement(old))
            if old.deprel == "nsubj" and choices and draft.is_free(phrase := draft.phrase(old)):
                new = uncapitalised(draft.copies(*self.random.choice(choices)).values())
                draft.attach(next(word for word in new if not draft.head_of(word)), root, "nsubj")
                draft.replace(phrase, new)

    def change_person(self, draft, root, verb):
        """Returns whether the clause allows it."""
        if not self.rules["persons"]:
            return False
        feats, subjects, rules = self.random.choice(self.rules["persons"])
        old = [word for word in draft.dependents(root) if word.deprel == "nsubj"]
        is_bound = any(w.feature("Reflex") or "expl" in w.deprel for w in draft.words)
        is_order, agrees = "Mood=Imp" in feats, "Plur" in feats and verb is not root
        if len(old) != 1 or is_bound or agrees or not draft.is_free([verb]):
            return False
        phrase, model = draft.phrase(old[0]), self.model_verb(draft, root, verb)
        if not (model and draft.is_free(phrase)):
            return False
        rest = [word for word in draft.words if not any(word is part for part in phrase)]
        is_present = model.feature("Tense") in ("", "Pres")
        if is_order:
            is_negated = any(word.feature("Polarity") == "Neg" for word in draft.words)
            is_barred = is_negated and not self.rules["negates_orders"]
            is_first = phrase[0] is draft.words[0] or rest[0] is verb
            if verb is not root or is_barred or not is_first or rest[0].upos == "PRON":
                return False
        if not is_present:  # An order comes from the lemma, and any other person from the form.
            kept = (rule for rule in rules.split() if rule.startswith("lemma:") == is_order)
            rules = " ".join(kept)
        form, pronoun = self.stock.inflected(model, rules), self.pick(subjects)
        subject = self.stock.known(pronoun, "PRON") if pronoun != "-" else None
        if not form or (pronoun != "-" and not subject):
            return False
        verb.form, verb.lemma, verb.xpos, verb.feats = form, model.lemma, model.xpos, model.feats
        self.stock.retag(verb, feats)
        draft.replace(phrase, [draft.attach(subject, root, "nsubj")] if subject else [])
        return True

    def model_verb(self, draft, root, verb):
        """The third person to inflect: the clause's verb, or another with the same valency."""
        fits = is_third_person(verb) and (root.lemma in self.stock.of_people or root.upos == "ADJ")
        is_simple = verb is root and verb.upos == "VERB" and verb.feature("Voice") != "Pass"
        others = is_simple and self.stock.verbs.get(valency(draft.dependents(root)))
        if others and (not fits or self.chance(OTHER_VERB_SHARE)):
            return self.random.choice(others)
        return verb if fits and verb.upos in ("VERB", "AUX") else None

    def attach_clitics(self, draft):
        options = [
            (host, word, *rules)
            for word in draft.words
            if word.deprel == "obj" and word.upos != "PRON" and draft.is_free(draft.phrase(word))
            for host in [draft.head_of(word)]
            for feats, *rules in self.rules["clitics"]
            if host and feats in host.feats and draft.is_free([host])
        ]
        if not options:
            return
        host, old, word_rules, token_rules, choices = self.random.choice(options)
        forms = self.pick(choices).split("+")
        clitics = [self.pronoun(form) for form in forms]
        word, token = (next(edits(host.form, rules), None) for rules in (word_rules, token_rules))
        if word and token and all(clitics):
            for clitic in clitics[:-1]:
                draft.attach(clitic, host, "obl:arg" if clitic.deprel == "obl:arg" else "iobj")
            draft.attach(clitics[-1], host, "obj")
            draft.replace(draft.phrase(old), [])
            host.form = word
            draft.replace([host], [host, *clitics])
            if forms[0].startswith("-"):  # These treebanks make a token of each.
                for part in (host, *clitics[:-1]):
                    glued(part)
            else:
                draft.join([host, *clitics], token + "".join(forms))

    def pronoun(self, form):
        found = self.stock.known(form, "PRON") or self.stock.known(form.lstrip("-"), "PRON")
        return found and replace(found, form=form)

    def swap_suffixes(self, draft):
        for word in list(draft.words):
            for upos, old, new in self.rules["suffixes"]:
                host = draft.head_of(word)
                fits = word.form in old.split() and host and host.upos == upos
                if fits and not draft.dependents(word) and (suffix := self.pronoun(self.pick(new))):
                    draft.swap_ending(word, suffix)

    def ask(self, draft, root, verb):
        subjects = [word for word in draft.dependents(root) if universal(word.deprel) == "nsubj"]
        is_inverted = verb.upos in self.rules["inverts"] and subjects
        is_inverted = is_inverted and self.invert(draft, subjects[0], verb)
        may_ask_wh = self.rules["adverbs"] and (is_inverted or not self.rules["inverts"])
        adverb = may_ask_wh and self.stock.known(self.pick(self.rules["adverbs"]), "ADV")
        if is_wh := adverb and self.chance(WH_SHARE):
            draft.words.insert(0, draft.attach(adverb, root, "advmod"))
        for pattern in self.random.sample(self.rules["questions"], len(self.rules["questions"])):
            form = pattern.strip("_ ")
            if not form or (is_wh and form[0].isalpha()):
                return
            particle = self.stock.known(form) if form[0].isalpha() else glued(self.stock.mark(form))
            if particle:
                draft.attach(particle, root, particle.deprel.replace("root", "discourse"))
                draft.words.insert(len(draft.words) if pattern[0] == "_" else 0, particle)
                return

    def invert(self, draft, subject, verb):
        """Returns whether the verb now opens the clause."""
        phrase = draft.phrase(subject)
        is_first = phrase[0] is draft.words[0] and draft.words[len(phrase)] is verb
        pair = next(edits(f"{verb.form}_{subject.form}", self.rules["inverted"]), "")
        if not (is_first and pair and draft.is_free([verb]) and phrase[-1].misc == "_"):
            return False
        draft.words.insert(0, draft.words.pop(len(phrase)))
        if (form := pair.partition("_")[2]).startswith("-"):
            subject.form = form
            glued(verb)
        return True

    def ended(self, draft, root, kind):
        draft.words[-1].misc = "_"
        for mark in [] if self.chance(self.rules["unmarked"]) else self.final_marks(kind):
            is_apart = kind != "stops" and draft.words[-1].upos != "PUNCT"
            if not (is_apart and self.chance(self.rules["space_before_marks"])):
                glued(draft.words[-1])
            draft.words.append(draft.attach(self.stock.mark(mark), root, "punct"))
        self.spell(draft)
        return draft

    def final_marks(self, kind):
        place = self.random.randrange(len(self.rules[kind])) if self.chance(FOREIGN_SHARE) else 0
        mark = self.rules[kind][place]
        if kind == "stops" or mark in self.rules["stops"] or not self.chance(3 * RUN_SHARE):
            return ["..."] if mark == "." and self.chance(RUN_SHARE / 2) else [mark]
        cry = "!" if mark.isascii() else self.rules["exclamation_marks"][0]
        run = self.random.choice([mark + cry, mark + cry, cry + mark, mark * 2, mark * 3])
        return [run] if self.stock.joins_runs else list(run)

    def spell(self, draft):
        is_lower, apostrophe = self.chance(LOWER_SHARE), self.random.choice("'’")
        for word in draft.words:
            word.form = re.sub("['’]", apostrophe, lower_case(word.form) if is_lower else word.form)
            if not self.is_spaced and word is not draft.words[-1]:
                glued(word)
        first = next((word for word in draft.words if word.upos != "PUNCT"), draft.words[0])
        if not is_lower:
            initial = first.form[0]
            first.form = self.rules["capitals"].get(initial, initial.upper()) + first.form[1:]

    def pick(self, choices):
        return self.random.choice(choices.split())

    def chance(self, share):
        return self.random.random() < share
