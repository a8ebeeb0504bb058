"""What frames need to know of a language's words, where UD's features do not say it."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path

from udgraph.conllu import Sentence
from udgraph.files import StrPath
from udgraph.models.catalogue import UNIVERSAL, profile_folder
from udgraph.models.manifest import Manifest, bundled, reading

FILES = "frames*.json"
GAP = "…"

Words = frozenset[str]


@dataclass(frozen=True)
class Vocabulary:
    """Lemmas in lower case. A phrase has spaces, and `…` for any words between two of its own."""

    common: Words = frozenset()
    """Frequent words, by which a sentence shows its language if nothing names it."""
    negators: Words = frozenset()
    negative_words: Words = frozenset()
    """Determiners and pronouns that deny their clause: "no", "nobody"."""
    denials: Words = frozenset()
    """Adverbial phrases that deny: "no longer"."""
    not_denials: Words = frozenset()
    """Phrases whose negative word denies nothing: "not only"."""
    denying_markers: Words = frozenset()
    contrasts: Words = frozenset()
    modals: Words = frozenset()
    contractions: Words = frozenset()
    """A short form of a modal, and its lemma, which a tagger may miss: "'d would"."""
    conditionals: Words = frozenset()
    inverting: Words = frozenset()
    """Auxiliaries that make a condition by standing before their subject: "had he known"."""
    reporting: Words = frozenset()
    addressing: Words = frozenset()
    """Verbs whose object is an indirect one before an infinitive: "ask Bob to sing"."""
    object_control: Words = frozenset()
    """A verb and a marker after which the object is the understood subject: "stop from"."""
    impersonal: Words = frozenset()
    """Verbs that comment on a sentence, and share no subject with it: "considering"."""
    expletives: Words = frozenset()
    circumstances: Words = frozenset()
    """Nouns that a clause modifies without their being its object: "the day I left"."""
    things: Words = frozenset()
    """Nouns that are the object of an infinitive after them: "work to do"."""
    clause_adverbs: Words = frozenset()
    """Adverbs that are no part of an attribute, even beside it: "is often late"."""
    ambiguous_participles: Words = frozenset()
    """XPOS tags of participles that look like a past tense, so that `Voice` may be wrong."""


_NONE = Vocabulary()


def vocabulary_for(sentence: Sentence, profile: StrPath) -> Vocabulary:
    """The profile's or, if that is for no language, the sentence's."""
    if profile != UNIVERSAL and (found := _of_profile(profile_folder(profile).resolve())):
        return found
    return _bundled().get(language_of(sentence) or "", _NONE)


def language_of(sentence: Sentence) -> str | None:
    """By `# lang`, or as it was parsed, or else by the vocabulary that has most of its words."""
    if language := sentence.comment("lang") or sentence.language:
        return language.lower().partition("-")[0]
    known = _languages_by_word()
    votes = Counter(
        language
        for word in sentence.words
        for language in {*known.get(word.lemma.lower(), ()), *known.get(word.form.lower(), ())}
    )
    return max(_bundled(), key=votes.__getitem__) if votes else None


@lru_cache(maxsize=8)
def _of_profile(folder: Path) -> Vocabulary | None:
    for language in Manifest.read(folder, "profile").languages:
        if found := _read(folder).get(language) or _bundled().get(language):
            return found
    return next(iter(_read(folder).values()), None)


@cache
def _bundled() -> dict[str, Vocabulary]:
    """By language. The fullest comes first, and so wins a tie."""
    found = [pair for folder in bundled("profile").values() for pair in _read(folder).items()]
    return dict(sorted(found, key=lambda pair: -len(_words(pair[1]))))


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language, vocabulary in _bundled().items():
        for word in _words(vocabulary):
            languages[word].append(language)
    return dict(languages)


def _words(vocabulary: Vocabulary) -> set[str]:
    entries = (entry for field in fields(Vocabulary) for entry in getattr(vocabulary, field.name))
    return {word for entry in entries for word in entry.split()} - {GAP}


def _read(folder: Path) -> dict[str, Vocabulary]:
    found = {}
    for file in sorted(folder.glob(FILES)):
        with reading(file):
            lists = json.loads(file.read_text("utf-8-sig"))
            language = lists.pop("language")
            found[language] = Vocabulary(
                **{name: Words(map(str.strip, text.split(","))) for name, text in lists.items()}
            )
    return found
