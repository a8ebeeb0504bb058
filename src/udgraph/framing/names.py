"""The words of a proper name: all of "Bank of England", and "Eva Novak" in "minister Eva Novak"."""

from udgraph.conllu import Word, universal
from udgraph.framing.syntax import Syntax, feature, node_of, phrase

_PARTS = ("flat", "compound", "fixed", "goeswith")
_BESIDE = ("appos", "flat")


def name_words(syntax: Syntax, head: Word) -> list[Word]:
    """The name that a phrase is or has in apposition, in the order of the sentence."""
    if head.upos not in ("PROPN", "NOUN", "X", "ADJ", "PART"):
        return []
    words = _whole_name(syntax, head) if is_name(syntax, head) else []
    if not words or is_title(syntax, head):
        beside = syntax.children(node_of(head), *_BESIDE)
        if head in syntax.vocabulary.honorifics:  # As in 田中さん, whose head is the suffix.
            beside += syntax.children(node_of(head), "compound")
        if named := next((word for word in beside if is_name(syntax, word)), None):
            is_flat = universal(named.deprel) == "flat"
            parts = [word for word in beside if word.deprel == named.deprel] if is_flat else [named]
            others = [w for part in parts for w in _whole_name(syntax, part)]
            words = [head, *others] if head in syntax.vocabulary.honorifics else others
    words.sort(key=lambda word: word.id)
    # An office is no part of a name, but "Mrs" tells two people apart.
    while len(words) > 1 and is_title(syntax, words[0]) and words[0].id < head.id:
        if any(word in syntax.vocabulary.honorifics for word in (words[0], head)):
            break
        del words[0]
    return words


def is_name(syntax: Syntax, word: Word) -> bool:
    """Whether a word is a proper noun, or a noun that is written as one."""
    if word.upos == "PROPN":
        return True
    if word.upos == "X":
        return not word.form.islower() and word.form[0].isalpha() and not feature(word, "Foreign")
    if word.upos != "NOUN" or not word.form[0].isupper() or word.form.isupper():
        return False
    if word in syntax.vocabulary.institutions:  # "Банк России" may open a sentence.
        modifiers = syntax.children(node_of(word), "nmod")
        if any(other.upos == "PROPN" and other.id <= word.id + 2 for other in modifiers):
            return True
    if syntax.vocabulary.capitalises_nouns:
        adjectives = syntax.children(node_of(word), "amod")  # "die Deutsche Bank"
        return any(_is_capitalised(syntax, adjective) for adjective in adjectives)
    return _is_capitalised(syntax, word)


def is_title(syntax: Syntax, word: Word) -> bool:
    lists = syntax.vocabulary
    is_listed = any(word in nouns for nouns in (lists.honorifics, lists.animates))
    return is_listed or word in lists.masculine or word in lists.feminine


def is_linked_name(syntax: Syntax, word: Word) -> bool:
    """Whether this is the "England" of "Bank of England", unlike the "Paris" of "Ann in Paris"."""
    if universal(word.deprel) != "nmod" or word.id < word.head or not is_name(syntax, word):
        return False
    above, markers = syntax.words[word.head - 1], syntax.markers(node_of(word), "case")
    if not (is_name(syntax, above) or (above.upos == "NOUN" and above.form[0].isupper())):
        return False
    return phrase(markers) in syntax.vocabulary.name_links or (
        not markers and is_name(syntax, above) and feature(word, "Case") == "Gen"
    )


def _is_capitalised(syntax: Syntax, word: Word) -> bool:
    """Whether it has a capital that its place in the sentence does not explain."""
    before = syntax.words[word.id - 2]
    return word.form[0].isupper() and word.id > 1 and (before.upos != "PUNCT" or before.form == ",")


def _whole_name(syntax: Syntax, head: Word) -> list[Word]:
    words = [head]
    for word in words:
        words += [child for child in syntax.all_children[word.id] if _is_part(syntax, child, head)]
    first, last = min(word.id for word in words), max(word.id for word in words)
    inside = syntax.words[first - 1 : last]
    # The words between the parts, such as "of" and "-", belong to the name too.
    return [word for word in inside if syntax.is_within(node_of(word), node_of(head))]


def _is_part(syntax: Syntax, word: Word, head: Word) -> bool:
    relation, above = universal(word.deprel), syntax.words[word.head - 1]
    if relation in _PARTS:
        is_description = word.id < head.id and word.form.islower() and word.upos != "PROPN"
        return not is_description
    if relation == "amod":
        is_opening = word.id == 1 and feature(word, "Degree") in ("", "Pos") and word.upos != "VERB"
        return word.form[0].isupper() and (
            word.id > 1 or (is_opening and not _is_person(syntax, above))
        )
    if relation == "nummod":
        return word.id == above.id + 1
    if syntax.is_partner(word):
        return True
    if relation == "conj":  # "Department of Health and Human Services"
        return above is not head and universal(above.deprel) != "flat" and is_name(syntax, word)
    if word.deprel == "nmod:desc":
        return word in syntax.vocabulary.honorifics or word.id > above.id  # "Jr.", "Inc."
    # "Eva Novak of Reuters" names the person without her employer.
    return is_linked_name(syntax, word) and not _is_person(syntax, above)


def _is_person(syntax: Syntax, head: Word) -> bool:
    return any(word.upos == "PROPN" for word in syntax.children(node_of(head), "flat"))
