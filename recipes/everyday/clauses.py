"""Cuts a treebank's clauses down to their cores, so that each can stand as a short sentence."""

from recipes.drafts import Draft
from udgraph.conllu import universal
from udgraph.conllu.tree import children_of, subtree
from udgraph.parse.segment.multiword import lower_case

FUNCTION_WORDS = {"det", "case", "aux", "cop", "expl", "clf", "fixed", "flat", "compound", "nummod"}
CORE = {"nsubj", "obj", "iobj", "xcomp"}
OPTIONAL = {"advmod": 0.5, "obl": 0.35, "amod": 0.3, "nmod": 0.2}
"""The chance that a dependent with each relation is kept."""
UNFIT = {"ccomp", "csubj", "orphan", "goeswith", "reparandum", "dep"}
"""A word with such a dependent makes no sense without it."""
EMBEDDED = {"ccomp", "conj", "parataxis", "advcl"}
DASHES = {"-", "–", "—"}
"""One may stand for a missing copula."""
LONGEST = 10


def clause_heads(sentence, rules):
    """The predicates of a sentence that could be those of a statement."""
    children = children_of(sentence)
    for word in sentence.words:
        relations = {universal(child.deprel) for child in children[word.id]}
        if word.upos != "VERB" and relations.isdisjoint({"cop", "nsubj"}):
            continue
        if not word.head:
            if sentence.words[-1].form in rules["stops"]:
                yield word
        elif rules["embedded"] and universal(word.deprel) in EMBEDDED:
            verb = finite_verb(word, children[word.id])
            has_subject = "nsubj" in relations or (
                rules["drops_subjects"] and verb.feature("Person")
            )
            if has_subject and is_indicative(verb, word.deprel):
                yield word


def is_indicative(verb, relation):
    """Where verbs have no such features, a reported clause is trusted."""
    if mood := verb.feature("Mood"):
        return mood == "Ind"
    return bool(verb.feature("Person")) or (relation == "ccomp" and not verb.feature("VerbForm"))


def finite_verb(predicate, dependents):
    """The auxiliary or copula that agrees with the subject, or else the predicate."""
    auxiliaries = (word for word in dependents if universal(word.deprel) in ("aux", "cop"))
    return next((w for w in auxiliaries if w.feature("Mood") or "=Fin" in w.feats), predicate)


def cut_clause(sentence, head, rules, generator):
    """A draft of the clause's core, or None where that cannot stand alone."""
    children = children_of(sentence)
    tokens = {word.id: token for token, words in sentence.tokens() for word in words}
    words = sorted(core(head, children, tokens, generator), key=lambda word: word.id)
    kept, first = {word.id for word in words}, words[0]
    # The first word may have lost a conjunction that was written as its prefix.
    is_freed = tokens[first.id].form.endswith(first.form) and first.upos in ("VERB", "NOUN")
    is_torn = any(
        len({place in kept for place in range(token.first, token.last + 1)}) > 1
        for token in sentence.multiword_tokens
        if not (is_freed and token.last == first.id)
    )
    # Without its first phrase, a clause may open with a clitic, or as a German question does.
    is_weak = universal(first.deprel) in ("aux", "cop", "expl", "obj", "iobj", "punct")
    is_inverted = rules["inverts"] and first is finite_verb(head, children[head.id])
    is_beheaded = first.id > 1 and (is_weak or is_inverted)
    is_unfit = any(universal(w.deprel) in UNFIT for place in kept for w in children[place])
    is_unfit |= any(c.deprel == "conj" for w in words if "subj" in w.deprel for c in children[w.id])
    if is_torn or is_beheaded or is_unfit or len(words) > LONGEST or any(map(is_wh_word, words)):
        return None
    draft = Draft()
    draft.words += uncapitalised(draft.copies(sentence, words).values())
    return draft


def core(head, children, tokens, generator):
    yield head
    for word in children[head.id]:
        relation = universal(word.deprel)
        is_needed = relation in FUNCTION_WORDS | CORE or word.feature("Polarity") == "Neg"
        is_needed |= relation == "mark" and (head.deprel == "xcomp" or word.id > head.id)
        is_needed |= word.deprel in ("nmod:poss", "obl:arg")
        is_needed |= word.upos == "PART" and relation not in ("mark", "cc")
        is_needed |= word.id > head.id and tokens[word.id] is tokens[head.id]
        is_needed |= relation == "nmod" and head.feature("Definite") == "Cons"
        is_needed |= word.form in DASHES and word.id < head.id and is_verbless(head, children)
        # Leaving out what precedes a noun would upset elision, agreement or a measure word.
        is_needed |= (
            word.id < head.id and head.upos != "VERB" and relation in ("amod", "nmod", "acl")
        )
        is_short = len(list(subtree(word, children))) < LONGEST
        if is_needed or (is_short and generator.random() < OPTIONAL.get(relation, 0)):
            yield from core(word, children, tokens, generator)


def is_verbless(predicate, children):
    relations = {universal(word.deprel) for word in children[predicate.id]}
    return predicate.upos != "VERB" and "nsubj" in relations and "cop" not in relations


def is_wh_word(word):
    return any(kind in word.feature("PronType") for kind in ("Rel", "Int"))


def uncapitalised(words):
    """Without the capital that the first has only because it opened a sentence."""
    first, *others = words
    if first.lemma.islower() and first.form != "I":
        first.form = lower_case(first.form[0]) + first.form[1:]
    return [first, *others]
