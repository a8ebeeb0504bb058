"""Who a pronoun or a short name stands for, within a document.

A short name stands for the one fuller name that has all its words. A pronoun stands for the most
salient person that agrees with it, as in Lappin and Leass's algorithm: each mention adds to a
person's salience, a subject most, and salience fades with each sentence. Where a rival comes close,
the pronoun gets no referent.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

from udgraph.conllu import Word, universal
from udgraph.framing.arguments import agreement
from udgraph.framing.names import is_title, name_words
from udgraph.framing.phrases import Speller
from udgraph.framing.roles import is_animate
from udgraph.framing.syntax import Syntax, feature, node_of, phrase
from udgraph.framing.vocabulary import given_names, plain

_MOST_NAMES = 5000
"""How many names of a document are remembered. This keeps memory flat on an endless one."""
_MOST_RIVALS = 30
_DESCRIPTIONS = ("nmod:desc", "appos")
_PERSON, _INSTITUTION = 3, -3
"""The personhood of names such as "Mrs Novak" and "Bank of England"."""
_GENDERS = ("Masc", "Fem")

# These were tuned with `benchmarks.frames_referents train`.
_WEIGHTS = {"nsubj": 1.0, "obj": 0.4, "iobj": 0.4, "root": 0.4, "vocative": 0.0}
_OTHER_WEIGHT = 0.25
_PRONOUN_WEIGHT = 1.0
_SUBORDINATE = 0.5
"""The share of its weight that counts for a subject outside the main clause."""
_MAIN = ("root", "conj", "parataxis")
_FADING, _MOST_RECENCY = 0.35, 1.3
_SLOW_FADING, _MOST_PROMINENCE, _PROMINENCE = 0.95, 2, 0.15
_UNKNOWN = 0.5
"""The share of its salience that counts for what may be no person, or for a noun of no gender."""
_LEAST_SALIENCE, _ENOUGH_SALIENCE = 0.02, 0.15
"""What it takes to stay a rival, and to be chosen."""
_LEAD = 1.5
"""How many times as salient as any rival a person must be."""
_CLEAR_LEAD = 3
"""The same, among people who share a name."""
_TIE_BREAK = 0.1
"""What the leader gains from a pronoun that gets no referent, so that a tie does not last."""

_Key = tuple[str, ...]


class Mention(NamedTuple):
    """A name, a pronoun, or a noun that a pronoun might stand for."""

    id: int
    """Of its head, or of the verb of a dropped subject."""
    weight: float
    gender: str = ""
    is_pronoun: bool = False
    name: str = ""
    key: _Key = ()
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


def mentions_of(syntax: Syntax, speller: Speller, dropped: Sequence[Word]) -> list[Mention]:
    """In the order of the sentence. `dropped` are the verbs whose subjects are not spoken."""
    found, named = [*_dropped_pronouns(dropped)], set[int]()
    for word in syntax.top_down:
        if word.upos in ("PRON", "DET"):
            found += _pronoun(syntax, word)
        elif word.id not in named and (words := _personal_name(syntax, word)):
            named.update(part.id for part in words)
            found.append(_name(syntax, word, words, speller.spell(words).text))
        elif word.id not in named and _is_referring_noun(syntax, word):
            gender = _gender(syntax, word)
            if gender or is_animate(syntax, word):
                personhood = 1 if is_animate(syntax, word) else 0
                found.append(Mention(word.id, _weight(syntax, word), gender, personhood=personhood))
    return sorted(found)


def _personal_name(syntax: Syntax, head: Word) -> list[Word]:
    """A name, unless it is an office alone, as "the Secretary" is, or a day or a month."""
    words = name_words(syntax, head)
    is_office = words == [head] and is_title(syntax, head) and syntax.children(node_of(head), "det")
    lists = syntax.vocabulary
    is_no_name = words == [head] and (head in lists.times or head in lists.negative_words)
    return [] if is_office or (is_no_name and plain(head.form) not in given_names()) else words


def _is_referring_noun(syntax: Syntax, word: Word) -> bool:
    """Whether a noun brings in someone new, unlike "a poet" in "She was a poet"."""
    is_singular = word.upos in ("NOUN", "PROPN") and feature(word, "Number") != "Plur"
    if not is_singular or word.deprel in _DESCRIPTIONS:
        return False
    first = syntax.first_conjunct(node_of(word))
    is_attribute = bool(syntax.children(first, "cop"))
    return not is_attribute and syntax.relation(first) not in ("appos", "xcomp", "compound")


def _dropped_pronouns(verbs: Sequence[Word]) -> Iterator[Mention]:
    for verb in verbs:
        if agreement(verb, "Person") in ("3", "") and agreement(verb, "Number") == "Sing":
            gender = feature(verb, "Gender")
            yield Mention(verb.id, 1, gender if gender in _GENDERS else "", is_pronoun=True)


def _pronoun(syntax: Syntax, word: Word) -> list[Mention]:
    lists, relation = syntax.vocabulary, universal(word.deprel)
    if feature(word, "Number") == "Plur" or feature(word, "Reflex"):
        return []
    is_listed = any(plain(word.form) in listed for listed in (lists.masculine, lists.feminine))
    is_third = (feature(word, "PronType"), feature(word, "Person")) == ("Prs", "3")
    if feature(word, "Gender") == "Neut" and not is_listed:
        # In "Acme said that it had rained" or "that it was late", "it" is not Acme.
        clause = syntax.words[word.head - 1]
        is_agent = (
            word.deprel == "nsubj" and clause.upos == "VERB" and clause not in lists.subjectless
        )
        speaker = _speaker(syntax, word) if is_third and is_agent else 0
        return [Mention(word.id, 0, "Neut", True, antecedent=speaker)] if speaker else []
    if not (is_listed or (is_third and relation == "nsubj") or word in lists.animates):
        return []
    if feature(word, "Person") in ("1", "2"):
        return []
    subjects = syntax.children((word.head, 0), "nsubj") if relation in ("obj", "iobj") else []
    excluded = subjects[0].id if subjects else 0
    pronoun = Mention(word.id, _PRONOUN_WEIGHT, _gender(syntax, word), True, excluded=excluded)
    return [pronoun._replace(antecedent=_speaker(syntax, word) if relation == "nsubj" else 0)]


def _speaker(syntax: Syntax, subject: Word) -> int:
    """The subject of a verb of saying, if `subject` is that of its complement."""
    clause = syntax.words[subject.head - 1]
    if clause.deprel != "ccomp":
        return 0
    verb, lists = syntax.words[clause.head - 1], syntax.vocabulary
    speakers = syntax.children(node_of(verb), "nsubj")
    is_reporting = verb in lists.claiming or verb in lists.denying
    return speakers[0].id if speakers and is_reporting and verb.id < clause.id else 0


def _name(syntax: Syntax, head: Word, words: list[Word], text: str) -> Mention:
    lists, node = syntax.vocabulary, node_of(head)
    beside = [w for w in syntax.children(node, "nmod", "appos") if w.deprel in _DESCRIPTIONS]
    if head in words:
        beside += [w for w in syntax.children(node, "compound") if w.id < words[0].id]
    titles = [word for word in (head, words[0], *beside) if is_title(syntax, word)]
    parts = [word for word in words if word not in lists.honorifics and word.upos != "PUNCT"]
    parts = [word for word in parts if word is parts[0] or word not in lists.legal_forms]
    key = tuple(plain(word.lemma if word.lemma != "_" else word.form) for word in parts or words)
    personhood = (
        _personhood(syntax, head, [w for w in words if w not in lists.honorifics])
        if head in words
        else 0
    )
    is_plain = all(word.upos != "NOUN" and word.deprel != "compound" for word in words)
    given = given_names().get(key[0], "") if is_plain and personhood >= 0 else ""
    # A first name says more than a title's grammatical gender, and a lone surname says less.
    inflected = (words[0], *titles) if len(words) > 1 else (*titles, words[0])
    listed = [_listed_gender(syntax, word) for word in titles]
    genders = *listed, given, *(_gender(syntax, word) for word in inflected)
    return Mention(
        head.id,
        _weight(syntax, head),
        next(filter(None, genders), ""),
        name=text,
        key=key,
        personhood=_PERSON if given or (titles and personhood >= 0) else personhood,
        is_nominative=feature(words[0], "Case") in ("", "Nom"),
    )


def _personhood(syntax: Syntax, head: Word, words: list[Word]) -> int:
    lists, node = syntax.vocabulary, node_of(head)
    if animacy := feature(head, "Animacy"):
        return 2 if animacy in ("Anim", "Hum") else -2
    if any(word in lists.institutions for word in words):
        return _INSTITUTION
    parts = [word for word in words if word is not head]
    is_thing = (
        (head.upos != "PROPN" and head not in lists.honorifics)
        or feature(head, "Number") == "Plur"
        or bool(syntax.children(node, "det"))
        or any(universal(word.deprel) in ("amod", "nmod") or word.upos == "NUM" for word in parts)
        or phrase(syntax.markers(node, "case")) in lists.place_markers
    )
    if is_thing:
        return -1
    speaks = head.deprel == "nsubj" and syntax.words[head.head - 1] in lists.reporting
    return int(speaks or any(word.upos == "PROPN" for word in syntax.children(node, "flat")))


def _gender(syntax: Syntax, word: Word) -> str:
    gender = _listed_gender(syntax, word) or feature(word, "Gender")
    return gender if gender in _GENDERS else ""


def _listed_gender(syntax: Syntax, word: Word) -> str:
    lists, form = syntax.vocabulary, plain(word.form)
    for item in (form, word):  # The lemma of "ella" is "él", so the form comes first.
        if item in lists.feminine:
            return "Fem"
        if item in lists.masculine:
            return "Masc"
    return ""


def _weight(syntax: Syntax, word: Word) -> float:
    first = syntax.nodes[syntax.first_conjunct(node_of(word))]
    is_joined = first is not word or bool(syntax.children(node_of(word), "conj"))
    if is_joined:
        return _OTHER_WEIGHT
    relation = universal(word.deprel)
    is_subordinate = relation == "nsubj" and syntax.relation((word.head, 0)) not in _MAIN
    return _WEIGHTS.get(relation, _OTHER_WEIGHT) * (_SUBORDINATE if is_subordinate else 1)


@dataclass(eq=False)
class _Entity:
    name: str = ""
    key: _Key = ()
    gender: str = ""
    personhood: int = 0
    is_nominative: bool = True
    bearers: "Sequence[_Entity]" = ()
    """For a short name that several people share, those people."""
    recency: float = 0
    prominence: float = 0
    """It fades more slowly, and so favours the person whom a text is about."""

    @property
    def salience(self) -> float:
        is_known = self.personhood > 1 if self.name else self.personhood > 0 and self.gender
        share = 1 if is_known else _UNKNOWN
        return share * (self.recency + _PROMINENCE * min(self.prominence, _MOST_PROMINENCE))


class Referents:
    """Follows the people of one document. Give it each sentence's mentions, in order."""

    def __init__(self) -> None:
        self._named: dict[tuple[_Key, str], _Entity] = {}
        self._by_word: dict[str, list[_Entity]] = defaultdict(list)
        self._recent: dict[_Entity, None] = {}
        self._speaker: _Entity | None = None

    def learn(self, mentions: Sequence[Mention]) -> None:
        """Note the names of the sentences to come, since a headline has only the short one."""
        if len(self._named) > _MOST_NAMES:
            self._named.clear()
            self._by_word.clear()
        for mention in sorted((m for m in mentions if m.name), key=_fullest_first):
            entity = self._entity(mention)
            entity.personhood += mention.personhood
            entity.gender = entity.gender or mention.gender
            is_better = mention.is_nominative and not entity.is_nominative
            if mention.key == entity.key and is_better:
                entity.name, entity.is_nominative = mention.name, True

    def resolve(self, mentions: Sequence[Mention]) -> dict[int, str]:
        """The referents of the next sentence's mentions, by their IDs."""
        self._fade()
        entities: dict[int, _Entity] = {}
        for mention in mentions:
            if mention.is_speaker and mention.name:
                self._speaker = self._entity(mention)
        for mention in mentions:
            speaker = None if mention.is_quoted else entities.get(mention.antecedent)
            if mention.gender == "Neut":
                entity = (
                    speaker
                    if speaker and not speaker.gender and speaker.personhood < _PERSON
                    else None
                )
            elif speaker and speaker.personhood > 0 and _agrees(speaker, mention):
                entity = speaker
            elif mention.is_pronoun:
                excluded = entities.get(mention.excluded), mention.is_quoted and self._speaker
                entity = self._antecedent(mention, excluded)
            elif mention.name:
                entity = _likeliest_bearer(self._entity(mention))
            else:
                entity = _Entity(gender=mention.gender, personhood=mention.personhood)
            if entity:
                entities[mention.id] = entity
                self._mention(entity, mention.weight)
                self._speaker = entity if mention.is_speaker else self._speaker
        return {number: entity.name for number, entity in entities.items() if entity.name}

    def _mention(self, entity: _Entity, weight: float) -> None:
        if entity.personhood >= 0:
            entity.recency = min(entity.recency + weight, _MOST_RECENCY)
            entity.prominence += weight
            self._recent[entity] = None

    def _fade(self) -> None:
        for entity in self._recent:
            entity.recency *= _FADING
            entity.prominence *= _SLOW_FADING
        ranked = sorted(self._recent, key=lambda entity: -entity.salience)[:_MOST_RIVALS]
        self._recent = dict.fromkeys(e for e in ranked if e.salience > _LEAST_SALIENCE)

    def _entity(self, mention: Mention) -> _Entity:
        """The one fuller name that fits, or else an entity for this name."""
        if (place := (mention.key, mention.gender)) not in self._named:
            known = self._by_word[mention.key[-1]][-_MOST_RIVALS:]
            fitting = [entity for entity in known if _contains(entity, mention)]
            fitting = [entity for entity in fitting if entity.key == mention.key] or fitting
            if len(fitting) == 1:
                self._named[place] = fitting[0]
            else:
                name = "" if fitting else mention.name
                entity = _Entity(name, mention.key, mention.gender, 0, mention.is_nominative)
                self._named[place], entity.bearers = entity, fitting
                if not fitting:
                    for word in {*mention.key, *_initials(entity)}:
                        self._by_word[word].append(entity)
        return self._named[place]

    def _antecedent(self, pronoun: Mention, excluded: Sequence[object]) -> _Entity | None:
        able = (e for e in self._recent if e not in excluded and _agrees(e, pronoun))
        rivals = nlargest(2, able, key=lambda entity: entity.salience)
        if not rivals or rivals[0].salience < _ENOUGH_SALIENCE:
            return _Entity(gender=pronoun.gender, personhood=1)  # It is someone without a name.
        entity = rivals[0]
        if rivals[1:] and entity.salience < _LEAD * rivals[1].salience:
            entity.recency += _TIE_BREAK
            return None
        entity.gender, entity.personhood = entity.gender or pronoun.gender, entity.personhood + 1
        return entity


def _fullest_first(mention: Mention) -> tuple[int, int]:
    return -len(mention.key), -len(mention.name) * mention.is_nominative


def _likeliest_bearer(entity: _Entity) -> _Entity:
    """In a life of Zaha Hadid that mentions her father, "Hadid" is she."""
    rivals = nlargest(2, entity.bearers, key=lambda bearer: bearer.prominence)
    is_clear = bool(rivals) and rivals[0].prominence > max(_CLEAR_LEAD * rivals[1].prominence, 1)
    return rivals[0] if is_clear else entity


def _initials(entity: _Entity) -> _Key:
    """Those of a long name that is no person's, such as "ECB"."""
    letters = [word[0].lower() for word in entity.name.split() if word[0].isupper()]
    return ("".join(letters),) if len(letters) > 2 and entity.personhood <= 0 else ()


def _agrees(entity: _Entity, mention: Mention) -> bool:
    return not entity.gender or not mention.gender or entity.gender == mention.gender


def _contains(entity: _Entity, mention: Mention) -> bool:
    """Whether a name may be short for the entity's. "England" is not for "Bank of England"."""
    # Only a title or a given name tells people apart. A tagger guesses the gender of a surname.
    if mention.personhood == _PERSON and not _agrees(entity, mention):
        return False
    if mention.key in (entity.key, _initials(entity)):
        return True
    words = iter(entity.key)
    is_person = entity.personhood > 0 and mention.personhood >= 0
    is_institution = mention.personhood == _INSTITUTION  # "the Bank"
    is_at_edge = mention.key[0] == entity.key[0] or mention.key[-1] == entity.key[-1]
    return (
        (is_person or is_institution) and is_at_edge and all(word in words for word in mention.key)
    )
