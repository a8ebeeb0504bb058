"""The words of a proper name: all of "Bank of England", and "Eva Novak" in "minister Eva Novak"."""

from udgraph.framing.roles import ANIMATE
from udgraph.framing.syntax import BY_ID, SyntaxNode, phrase

NAMING_TAGS = frozenset({"PROPN", "NOUN", "X", "ADJ", "PART"})
"""Those of a word that may be a name, or have one in apposition."""

_PARTS = ("flat", "compound", "fixed", "goeswith")
_TITLES = ANIMATE | {"honorifics"}


def name_words(head: SyntaxNode) -> list[SyntaxNode]:
    """The name that a phrase is or has in apposition, in the order of the sentence."""
    if head.upos not in NAMING_TAGS:
        return []
    words = _whole_name(head) if is_name(head) else []
    is_honorific = "honorifics" in head.lists
    has_neighbour = "appos" in head.below or "flat" in head.below or is_honorific
    if has_neighbour and (not words or is_title(head)):
        words = _name_beside(head) or words
    # An office is no part of a name, but "Mrs" tells two people apart.
    while len(words) > 1 and words[0].id < head.id and is_title(words[0]):
        if is_honorific or "honorifics" in words[0].lists:
            break
        del words[0]
    return words


def _name_beside(head: SyntaxNode) -> list[SyntaxNode]:
    beside, words = head.dependents("appos", "flat"), []
    if "honorifics" in head.lists:  # As in 田中さん, whose head is the suffix.
        beside += head.dependents("compound")
        words.append(head)
    named = next(filter(is_name, beside), None)
    if named is None:
        return []
    is_flat = named.relation == "flat"
    for part in [word for word in beside if word.deprel == named.deprel] if is_flat else [named]:
        words += _whole_name(part)
    return sorted(words, key=BY_ID)


def is_name(word: SyntaxNode) -> bool:
    """Whether a word is a proper noun, or a noun that is written as one."""
    if word.upos == "PROPN":
        return True
    if word.upos == "X":
        return not word.form.islower() and word.form[0].isalpha() and not word.features.foreign
    if word.upos != "NOUN" or not word.form[0].isupper() or word.form.isupper():
        return False
    if "institutions" in word.lists:  # "Банк России" may open a sentence.
        modifiers = word.dependents("nmod")
        if any(other.upos == "PROPN" and other.id <= word.id + 2 for other in modifiers):
            return True
    if word.syntax.vocabulary.capitalises_nouns:
        return any(map(_is_capitalised, word.dependents("amod")))  # "die Deutsche Bank"
    return _is_capitalised(word)


def is_title(word: SyntaxNode) -> bool:
    return not _TITLES.isdisjoint(word.lists)


def is_linked_name(word: SyntaxNode) -> bool:
    """Whether this is the "England" of "Bank of England", unlike the "Paris" of "Ann in Paris"."""
    above = word.parent
    if word.relation != "nmod" or word.id < above.id or not is_name(word):
        return False
    if not (is_name(above) or (above.upos == "NOUN" and above.form[0].isupper())):
        return False
    # A parser may hang the "of" before a list of names on a later one.
    strays = (m for c in word.dependents("conj") for m in c.markers("case") if m.id < word.id)
    if markers := word.markers("case") or list(strays):
        return "name_links" in word.syntax.vocabulary.lists_with(phrase(markers))
    return is_name(above) and word.features.case == "Gen"


def _is_capitalised(word: SyntaxNode) -> bool:
    """Whether it has a capital that its place in the sentence does not explain."""
    before = word.syntax.words[word.id - 2]
    return word.form[0].isupper() and word.id > 1 and (before.upos != "PUNCT" or before.form == ",")


def _whole_name(head: SyntaxNode) -> list[SyntaxNode]:
    """In the order of the sentence."""
    words = [head]
    for word in words:
        for child in word.children:
            if _is_part(child, head):
                words.append(child)
    if len(words) == 1:
        return words
    words.sort(key=BY_ID)
    # The words between the parts, such as "of" and "-", belong to the name too.
    inside = head.syntax.words[words[0].id - 1 : words[-1].id]
    return words if len(inside) == len(words) else [w for w in inside if w.is_within(head)]


def _is_part(word: SyntaxNode, head: SyntaxNode) -> bool:
    relation, above = word.relation, word.parent
    if relation in _PARTS:
        is_description = word.id < head.id and word.form.islower() and word.upos != "PROPN"
        return not is_description
    if relation == "amod":
        is_opening = word.id == 1 and word.features.degree in ("", "Pos") and word.upos != "VERB"
        return word.form[0].isupper() and (word.id > 1 or (is_opening and not is_person(above)))
    if relation == "nummod":
        return word.id == above.id + 1
    if relation == "conj":  # "Department of Health and Human Services"
        return word.is_partner or (above is not head and above.relation != "flat" and is_name(word))
    if word.deprel == "nmod:desc":
        return "honorifics" in word.lists or word.id > above.id  # "Jr.", "Inc."
    # "Eva Novak of Reuters" names the person without her employer.
    return relation == "nmod" and is_linked_name(word) and not is_person(above)


def is_person(head: SyntaxNode) -> bool:
    """By the shape of the name, as "Eva Novak" is."""
    return "flat" in head.below and any(word.upos == "PROPN" for word in head.below["flat"])
