"""Kinds of clause that prose has too seldom for a small network to learn them."""

import random

from recipes.drafts import Draft, glued, punctuation
from recipes.english.gaps import phrases_of
from recipes.english.variety import NAMES
from udgraph.conllu import Word
from udgraph.conllu.tree import children_of

OF_PEOPLE = ("say", "tell", "ask", "marry", "think", "decide", "smile", "agree")
KEPT_FOR_TESTS = {"Ann", "Bob", "invite"}
LONGEST_PHRASE, LONGEST_HOST = 4, 20


def finite_verbs(sentences):
    """Each with its sentence's children and its subject."""
    for sentence in sentences:
        children = children_of(sentence)
        for verb in sentence.words:
            subjects = [word for word in children[verb.id] if word.deprel == "nsubj"]
            if verb.upos == "VERB" and verb.xpos in ("VBD", "VBZ") and subjects:
                yield sentence, children, verb, subjects[0]


def bare_clauses(sentences, seed=1):
    """A subject, a verb and a short phrase: a gap in such a clause has few other signs."""
    choices, verbs = random.Random(seed), list(finite_verbs(sentences))
    names = {
        subject.form
        for _, children, verb, subject in verbs
        if verb.lemma in OF_PEOPLE and subject.upos == "PROPN" and not children[subject.id]
    }
    names = sorted(name for name in names - KEPT_FOR_TESTS if name.istitle()) or NAMES
    for sentence, children, verb, subject in verbs:
        if any(w.deprel in ("compound:prt", "xcomp", "ccomp", "iobj") for w in children[verb.id]):
            continue
        short = [p for p in phrases_of(verb, sentence, children) if len(p.words) <= LONGEST_PHRASE]
        after = [p for p in short if p.words[0].id == verb.id + 1 and p.relation in ("obj", "obl")]
        if not after or choices.random() * len(after[0].words) > 1.3:
            continue
        phrases = [p.words for p in short if p.head is subject and subject.upos == "NOUN"]
        draft = Draft()
        copies = draft.copies(sentence, [*(phrases[0] if phrases else ()), verb, *after[0].words])
        if not phrases:
            name = choices.choice(names)
            word = Word(0, name, name, "PROPN", "NNP", "Number=Sing")
            draft.words.append(draft.attach(word, copies[verb.id], "nsubj"))
        draft.words += copies.values()
        draft.words[0].form = draft.words[0].form[0].upper() + draft.words[0].form[1:]
        yield draft.finish()


def after_passive_relatives(sentences, seed=1):
    """A past tense straight after a participle: "The men who were hired refused to work"."""
    choices = random.Random(seed)
    people, participles = set(), []
    for sentence in sentences:
        for word in sentence.words:
            head = sentence.words[word.head - 1]
            if word.lemma == "who" and head.deprel == "acl:relcl":
                people.add(sentence.words[head.head - 1].lemma)
            elif word.deprel == "aux:pass" and head.xpos == "VBN":
                participles += [head] * (head.lemma not in KEPT_FOR_TESTS)
    hosts = [
        (sentence, subject)
        for sentence, _, verb, subject in finite_verbs(sentences)
        if verb.form.endswith("ed") and not verb.head and len(sentence.words) <= LONGEST_HOST
        if subject.upos == "NOUN" and subject.id == verb.id - 1
    ]
    for number, (sentence, subject) in enumerate(choices.sample(hosts, len(hosts)), 1):
        draft = Draft()
        copies = draft.copies(sentence, sentence.words)
        draft.words += copies.values()
        pronoun = "who" if subject.lemma in people else choices.choice(["that", "which"])
        clause = relative_clause(draft, copies[subject.id], pronoun, participles, choices)
        draft.insert(subject.id, clause, after_space=clause[0].upos != "PUNCT")
        yield draft.finish(f"# sent_id = relative-{number}", "# synthetic = yes")


def relative_clause(draft, noun, pronoun, participles, choices):
    model = choices.choice(participles)
    verb = Word(0, model.form.lower(), model.lemma, "VERB", "VBN", model.feats)
    form, number = ("were", "Plur") if noun.xpos == "NNS" else ("was", "Sing")
    feats = f"Mood=Ind|Number={number}|Person=3|Tense=Past|VerbForm=Fin"
    xpos = "WP" if pronoun == "who" else "WDT"
    words = [
        draft.attach(Word(0, pronoun, pronoun, "PRON", xpos, "PronType=Rel"), verb, "nsubj:pass"),
        draft.attach(Word(0, form, "be", "AUX", "VBD", feats), verb, "aux:pass"),
        draft.attach(verb, noun, "acl:relcl"),
    ]
    if choices.random() < 0.3:
        negation = Word(0, "not", "not", "PART", "RB", "Polarity=Neg")
        words.insert(2, draft.attach(negation, verb, "advmod"))
    if pronoun != "that" and choices.random() < 0.1:
        opening, closing = (draft.attach(punctuation(","), verb, "punct") for _ in range(2))
        words = [opening, *words[:-1], glued(verb), closing]
    return words
