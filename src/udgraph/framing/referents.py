"""Who a pronoun or a short name stands for, within a document.

A short name stands for the one fuller name that has all its words. A pronoun stands for the most
salient person that agrees with it, as in Lappin and Leass's algorithm: each mention adds to a
person's salience, a subject most, and salience fades with each sentence. Where a rival comes close,
the pronoun gets no referent.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from udgraph.framing.mentions import INSTITUTION, PERSON, Key, Mention

_MOST_NAMES = 5000
"""How many names of a document are remembered. This keeps memory flat on an endless one."""
_MOST_RIVALS = 30

# These were tuned with `benchmarks.frames_referents train`.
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


@dataclass(eq=False, slots=True)
class _Entity:
    name: str = ""
    key: Key = ()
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
        prominence = self.prominence if self.prominence < _MOST_PROMINENCE else _MOST_PROMINENCE
        return share * (self.recency + _PROMINENCE * prominence)


class Referents:
    """Follows the people of one document. Give it each sentence's mentions, in order."""

    def __init__(self) -> None:
        self._named: dict[tuple[Key, str], _Entity] = {}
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
                    if speaker and not speaker.gender and speaker.personhood < PERSON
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
        rivals = {}
        for entity in self._recent:
            entity.recency *= _FADING
            entity.prominence *= _SLOW_FADING
            if (salience := entity.salience) > _LEAST_SALIENCE:
                rivals[entity] = salience
        ranked = sorted(rivals, key=rivals.__getitem__, reverse=True)
        self._recent = dict.fromkeys(ranked[:_MOST_RIVALS])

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


def _initials(entity: _Entity) -> Key:
    """Those of a long name that is no person's, such as "ECB"."""
    letters = [word[0].lower() for word in entity.name.split() if word[0].isupper()]
    return ("".join(letters),) if len(letters) > 2 and entity.personhood <= 0 else ()


def _agrees(entity: _Entity, mention: Mention) -> bool:
    return not entity.gender or not mention.gender or entity.gender == mention.gender


def _contains(entity: _Entity, mention: Mention) -> bool:
    """Whether a name may be short for the entity's. "England" is not for "Bank of England"."""
    # Only a title or a given name tells people apart. A tagger guesses the gender of a surname.
    if mention.personhood == PERSON and not _agrees(entity, mention):
        return False
    if mention.key in (entity.key, _initials(entity)):
        return True
    words = iter(entity.key)
    is_person = entity.personhood > 0 and mention.personhood >= 0
    is_institution = mention.personhood == INSTITUTION  # "the Bank"
    is_at_edge = mention.key[0] == entity.key[0] or mention.key[-1] == entity.key[-1]
    return (
        (is_person or is_institution) and is_at_edge and all(word in words for word in mention.key)
    )
