"""The names, pronouns and nouns of a sentence, with what it says of whom they may stand for."""

from collections.abc import Iterable
from typing import NamedTuple

from udgraph.framing.names import NAMING_TAGS, is_person, is_title, name_words
from udgraph.framing.roles import is_animate
from udgraph.framing.spelling import Speller
from udgraph.framing.syntax import Syntax, SyntaxNode, lists_of, phrase
from udgraph.framing.vocabulary import Lists, given_names

PERSON, INSTITUTION = 3, -3
"""The personhood of names such as "Mrs Novak" and "Bank of England"."""

_DESCRIPTIONS = ("nmod:desc", "appos")
_GENDERS = ("Masc", "Fem")

# These were tuned with `benchmarks.frames_referents train`.
_WEIGHTS = {"nsubj": 1.0, "obj": 0.4, "iobj": 0.4, "root": 0.4, "vocative": 0.0}
_OTHER_WEIGHT = 0.25
_PRONOUN_WEIGHT = 1.0
_SUBORDINATE = 0.5
"""The share of its weight that counts for a subject outside the main clause."""
_MAIN = ("root", "conj", "parataxis")

Key = tuple[str, ...]


class Mention(NamedTuple):
    """A name, a pronoun, or a noun that a pronoun might stand for."""

    id: int
    """Of its head, or of the verb of a dropped subject."""
    weight: float
    gender: str = ""
    is_pronoun: bool = False
    name: str = ""
    key: Key = ()
    """The lemmas of the name, without honorifics and legal forms."""
    personhood: int = 0
    """Above 0 if the words around it suit a person, and below 0 if they suit a place or a thing."""
    is_nominative: bool = True
    excluded: int = 0
    """The subject that a pronoun cannot stand for, as in "Ann saw her"."""
    antecedent: int = 0
    """The subject that it stands for if the two agree, as in "Ann said that she had paid"."""
    is_quoted: bool = False
    is_speaker: bool = False
    """Whether it is the source of a quotation, in which "he" or "she" is someone else."""


def mentions_of(syntax: Syntax, speller: Speller, dropped: Iterable[SyntaxNode]) -> list[Mention]:
    """In the order of the sentence. `dropped` are the verbs whose subjects are not spoken."""
    found, named = [*filter(None, map(_dropped_pronoun, dropped))], set[SyntaxNode]()
    for word in syntax.top_down:
        if word.upos in ("PRON", "DET"):
            may_refer = word.features.person == "3" or is_animate(word)
            if may_refer and (pronoun := _pronoun(word)):
                found.append(pronoun)
        elif word.upos in NAMING_TAGS and word not in named:
            if (words := name_words(word)) and _is_personal(word, words):
                named.update(words)
                found.append(_name(word, words, speller.spell(words)[0]))
            elif (word.features.gender in _GENDERS or is_animate(word)) and _is_referring(word):
                personhood = int(is_animate(word))
                found.append(Mention(word.id, _weight(word), _gender(word), personhood=personhood))
    return sorted(found)


def _is_personal(head: SyntaxNode, name: list[SyntaxNode]) -> bool:
    """Unlike an office alone, as "the Secretary" is, or a day or a month."""
    if name != [head]:
        return True
    is_office = "det" in head.below and is_title(head)
    is_no_name = "times" in head.lists or "negative_words" in head.lists
    return not is_office and (not is_no_name or head.plain in given_names())


def _is_referring(word: SyntaxNode) -> bool:
    """Whether a noun brings in someone new, unlike "a poet" in "She was a poet"."""
    is_singular = word.upos in ("NOUN", "PROPN") and word.features.number != "Plur"
    if not is_singular or word.deprel in _DESCRIPTIONS or "cop" in word.first.below:
        return False
    return word.first.relation not in ("appos", "xcomp", "compound")


def _dropped_pronoun(verb: SyntaxNode) -> Mention | None:
    features = verb.features
    if features.subject_person not in ("3", "") or features.subject_number != "Sing":
        return None
    return Mention(verb.id, 1, features.gender if features.gender in _GENDERS else "", True)


def _pronoun(word: SyntaxNode) -> Mention | None:
    features, relation, clause = word.features, word.relation, word.parent
    if features.number == "Plur" or features.reflex or features.person in ("1", "2"):
        return None
    is_listed = bool(_listed_gender(word.syntax.vocabulary.lists_with(word.plain)))
    is_third = features.pron_type == "Prs" and features.person == "3"
    if features.gender == "Neut" and not is_listed:
        # In "Acme said that it had rained" or "that it was late", "it" is not Acme.
        is_active = clause.upos == "VERB" and "subjectless" not in clause.lists
        speaker = _speaker(clause) if is_third and is_active and word.deprel == "nsubj" else 0
        return Mention(word.id, 0, "Neut", True, antecedent=speaker) if speaker else None
    if not (is_listed or (is_third and relation == "nsubj") or "animates" in word.lists):
        return None
    subjects = clause.dependents("nsubj") if relation in ("obj", "iobj") else []
    return Mention(
        *(word.id, _PRONOUN_WEIGHT, _gender(word), True),
        excluded=subjects[0].id if subjects else 0,
        antecedent=_speaker(clause) if relation == "nsubj" else 0,
    )


def _speaker(clause: SyntaxNode) -> int:
    """The subject of a verb of saying, if `clause` is its complement."""
    verb = clause.parent
    if clause.deprel != "ccomp" or verb.id > clause.id or "nsubj" not in verb.below:
        return 0
    return verb.below["nsubj"][0].id if verb.lists & {"claiming", "denying"} else 0


def _name(head: SyntaxNode, words: list[SyntaxNode], text: str) -> Mention:
    titles, bare = _titles(head, words), [word for word in words if "honorifics" not in word.lists]
    parts = [word for word in bare if word.upos != "PUNCT"]
    parts[1:] = [word for word in parts[1:] if "legal_forms" not in word.lists]
    key = tuple([w.plain if w.word.lemma == "_" else w.plain_lemma for w in parts or words])
    personhood = _personhood(head, bare) if head in words else 0
    given = given_names().get(key[0], "") if personhood >= 0 else ""
    if given and any(word.upos == "NOUN" or word.deprel == "compound" for word in words):
        given = ""
    # A first name says more than a title's grammatical gender, and a lone surname says less.
    inflected = (words[0], *titles) if len(words) > 1 else (*titles, words[0])
    genders = *map(_gender_by_lists, titles), given, *map(_gender, inflected)
    return Mention(
        head.id,
        _weight(head),
        next(filter(None, genders), ""),
        name=text,
        key=key,
        personhood=PERSON if given or (titles and personhood >= 0) else personhood,
        is_nominative=words[0].features.case in ("", "Nom"),
    )


def _titles(head: SyntaxNode, name: list[SyntaxNode]) -> list[SyntaxNode]:
    words = [head, name[0]]
    for word in head.children:
        if word.deprel in _DESCRIPTIONS:
            words.append(word)
    if "compound" in head.below and head in name:
        words += [word for word in head.below["compound"] if word.id < name[0].id]
    return [*filter(is_title, words)]


def _personhood(head: SyntaxNode, words: list[SyntaxNode]) -> int:
    if animacy := head.features.animacy:
        return 2 if animacy in ("Anim", "Hum") else -2
    if "institutions" in lists_of(words):
        return INSTITUTION
    is_thing = (
        (head.upos != "PROPN" and "honorifics" not in head.lists)
        or head.features.number == "Plur"
        or "det" in head.below
        or any(w.relation in ("amod", "nmod") or w.upos == "NUM" for w in words if w is not head)
        or ("case" in head.below and _is_place(head))
    )
    if is_thing:
        return -1
    speaks = head.deprel == "nsubj" and "reporting" in head.parent.lists
    return int(speaks or is_person(head))


def _is_place(head: SyntaxNode) -> bool:
    return "place_markers" in head.syntax.vocabulary.lists_with(phrase(head.markers("case")))


def _gender(word: SyntaxNode) -> str:
    gender = _gender_by_lists(word) or word.features.gender
    return gender if gender in _GENDERS else ""


def _gender_by_lists(word: SyntaxNode) -> str:
    """The lemma of "ella" is "él", so the form comes first."""
    gender = _listed_gender(word.lists)
    return gender and (_listed_gender(word.syntax.vocabulary.lists_with(word.plain)) or gender)


def _listed_gender(lists: Lists) -> str:
    return "Fem" if "feminine" in lists else "Masc" if "masculine" in lists else ""


def _weight(word: SyntaxNode) -> float:
    if word.first is not word or "conj" in word.below:
        return _OTHER_WEIGHT
    is_subordinate = word.relation == "nsubj" and word.parent.relation not in _MAIN
    return _WEIGHTS.get(word.relation, _OTHER_WEIGHT) * (_SUBORDINATE if is_subordinate else 1)
