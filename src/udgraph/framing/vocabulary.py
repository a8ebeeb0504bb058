"""What frames need to know of a language's words, where UD's features do not say it.

Each language has a file in `vocabularies/`, and a profile may replace some of its lists.
docs/frames.md explains every list and the notation of an entry.
"""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache
from operator import itemgetter
from os.path import isdir
from pathlib import Path
from typing import Any

from udgraph.conllu import EmptyNode, Sentence, Word
from udgraph.conllu.nodes import feature_map
from udgraph.errors import expect
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import UNIVERSAL, profile_folder, profile_language, profile_names
from udgraph.models.manifest import reading

FILES = "frames*.json"
"""The files in a profile's folder that hold word lists."""
GAP = "…"

_BUNDLED = Path(__file__).parent / "vocabularies"
_DEFAULT_LANGUAGE, _HEAD_START = "en", 0.2
"""It wins a tie, since the parser leaves English without `# lang`."""
_COLUMNS = ("form", "lemma", "upos", "xpos", "deprel")
_OPTIONAL_MARKS = re.compile("[\u0307\u0591-\u05c7\u064b-\u0652\u0670]")
"""Hebrew and Arabic vowels, which lemmas have and texts lack, and the dot that "İ" leaves."""
_MEMORY = 0.8
"""How much of the votes for a language is carried over to the next sentence."""


@lru_cache(maxsize=50_000)
def plain(text: str) -> str:
    """A form or a lemma as the lists spell it."""
    return _OPTIONAL_MARKS.sub("", text.lower().replace("’", "'").replace("ٱ", "ا"))


class WordSet:
    """Words, phrases, patterns with `*`, and tests such as `*me|upos=VERB`."""

    def __init__(self, text: str = "") -> None:
        entries = [" ".join(entry.split()) for entry in text.split(",") if entry.strip()]
        self._tests = [entry.split("|") for entry in entries if "=" in entry]
        self.entries = frozenset(plain(entry) for entry in entries if "=" not in entry)
        patterns = [translate(entry) for entry in self.entries if "*" in entry]
        self._pattern = re.compile("|".join(patterns)).match if patterns else None
        self.phrases: dict[str, list[list[str]]] = {}
        """By its first word, the rest of each entry."""
        for first, *rest in map(str.split, sorted(self.entries)):
            self.phrases.setdefault(first, []).append(rest)

    def __bool__(self) -> bool:
        return bool(self.entries or self._tests)

    def __contains__(self, item: Word | EmptyNode | str) -> bool:
        """A word is listed by its form or its lemma. A string must be `plain` already."""
        if isinstance(item, str):
            return item in self.entries or bool(self._pattern and self._pattern(item))
        form, lemma = plain(item.form), plain(item.lemma)
        if form in self.entries or lemma in self.entries:
            return True
        if self._pattern and (self._pattern(form) or self._pattern(lemma)):
            return True
        return bool(self._tests) and any(
            all(_passes(item, part) for part in test) for test in self._tests
        )


def _passes(word: Word | EmptyNode, test: str) -> bool:
    name, _, value = test.partition("=")
    if not value:
        return is_spelled(word, plain(name))
    if name in _COLUMNS:
        return fnmatchcase(plain(getattr(word, name)), plain(value))
    return feature_map(word.feats).get(name) == value


def is_spelled(word: Word | EmptyNode, pattern: str) -> bool:
    return fnmatchcase(plain(word.form), pattern) or fnmatchcase(plain(word.lemma), pattern)


_EMPTY = WordSet()


@dataclass(frozen=True)
class Vocabulary:
    common: WordSet = _EMPTY
    drops_subjects: bool = True
    capitalises_nouns: bool = False

    # Denial
    negators: WordSet = _EMPTY
    negative_predicates: WordSet = _EMPTY
    negative_words: WordSet = _EMPTY
    denials: WordSet = _EMPTY
    not_denials: WordSet = _EMPTY
    denying_markers: WordSet = _EMPTY
    contrasts: WordSet = _EMPTY
    alternatives: WordSet = _EMPTY

    # Modality, conditions and questions
    modals: WordSet = _EMPTY
    trailing_modals: WordSet = _EMPTY
    denying_modals: WordSet = _EMPTY
    contractions: WordSet = _EMPTY
    hedges: WordSet = _EMPTY
    unrealised: WordSet = _EMPTY
    avowals: WordSet = _EMPTY
    conditionals: WordSet = _EMPTY
    concessives: WordSet = _EMPTY
    conditional_forms: WordSet = _EMPTY
    inverting: WordSet = _EMPTY
    open_markers: WordSet = _EMPTY
    limit_markers: WordSet = _EMPTY
    factive_markers: WordSet = _EMPTY
    inflections: WordSet = _EMPTY
    complementisers: WordSet = _EMPTY
    whether: WordSet = _EMPTY
    question_words: WordSet = _EMPTY
    question_openers: WordSet = _EMPTY
    question_marks: WordSet = _EMPTY

    # What a verb implies about its complement
    claiming: WordSet = _EMPTY
    believing: WordSet = _EMPTY
    denying: WordSet = _EMPTY
    factives: WordSet = _EMPTY
    implicatives: WordSet = _EMPTY
    causatives: WordSet = _EMPTY
    enabling: WordSet = _EMPTY
    failing: WordSet = _EMPTY
    preventing: WordSet = _EMPTY
    non_implicatives: WordSet = _EMPTY
    nominalisers: WordSet = _EMPTY
    hearsay: WordSet = _EMPTY
    attributions: WordSet = _EMPTY
    reporting: WordSet = _EMPTY

    # Voice and roles
    passives: WordSet = _EMPTY
    active_auxiliaries: WordSet = _EMPTY
    deponents: WordSet = _EMPTY
    middles: WordSet = _EMPTY
    ambiguous_participles: WordSet = _EMPTY
    agent_markers: WordSet = _EMPTY
    animate_agent_markers: WordSet = _EMPTY
    datives: WordSet = _EMPTY
    recipient_markers: WordSet = _EMPTY
    giving: WordSet = _EMPTY
    addressing: WordSet = _EMPTY

    # Understood arguments
    object_control: WordSet = _EMPTY
    subject_control: WordSet = _EMPTY
    impersonal: WordSet = _EMPTY
    subjectless: WordSet = _EMPTY
    expletives: WordSet = _EMPTY
    circumstances: WordSet = _EMPTY
    times: WordSet = _EMPTY
    things: WordSet = _EMPTY
    indefinites: WordSet = _EMPTY
    clause_adverbs: WordSet = _EMPTY

    # Names and pronouns
    name_links: WordSet = _EMPTY
    place_markers: WordSet = _EMPTY
    institutions: WordSet = _EMPTY
    legal_forms: WordSet = _EMPTY
    honorifics: WordSet = _EMPTY
    masculine: WordSet = _EMPTY
    feminine: WordSet = _EMPTY
    animates: WordSet = _EMPTY


class VocabularyChooser:
    """Gives each sentence of a stream the lists of its language.

    That is the profile's language, or else the one that the sentence names, or else the one whose
    lists have most of the words of this sentence and of those just before it.
    """

    def __init__(self, profile: StrPath) -> None:
        expect(profile, PATH_TYPES, "profile", "a name or a path")
        is_name = isinstance(profile, str) and (profile in profile_names() or not isdir(profile))
        self._profile = str(profile) if is_name else Path(profile).resolve()
        self._language = _profile_language(self._profile)
        self._votes: dict[str, float] = {}

    def __call__(self, sentence: Sentence) -> Vocabulary:
        return _vocabulary(self.language(sentence), self._profile)

    def language(self, sentence: Sentence) -> str:
        if language := self._language or named_language(sentence):
            return language
        known = _languages_by_word()
        votes = {name: _MEMORY * count for name, count in self._votes.items() if count > 0.05}
        for word in sentence.words:
            form = plain(word.form)
            listed = known.get(plain(word.lemma)) or known.get(form) or known.get(_script(form), [])
            for language in listed:
                votes[language] = votes.get(language, 0) + len(listed) ** -0.5
        self._votes = votes
        ahead = {_DEFAULT_LANGUAGE: votes.get(_DEFAULT_LANGUAGE, 0) + _HEAD_START}
        return max((votes | ahead).items(), key=itemgetter(1))[0]


def named_language(sentence: Sentence) -> str | None:
    """By `# lang`, or as it was parsed."""
    language = sentence.comment("lang") or sentence.language
    return re.split("[-_]", language.lower())[0] if language else None


def language_of(sentence: Sentence) -> str:
    return VocabularyChooser(UNIVERSAL).language(sentence)


def _script(form: str) -> str:
    """A letter of a word that is not in ASCII, if it has one."""
    return "" if form.isascii() else max(form)


@lru_cache(maxsize=256)
def _profile_language(profile: str | Path) -> str | None:
    """A stored profile's one file of lists decides, since its manifest may name no language."""
    stored = _stored_lists(profile)
    return next(iter(stored)) if len(stored) == 1 else profile_language(profile)


@lru_cache(maxsize=256)
def _vocabulary(language: str, profile: str | Path) -> Vocabulary:
    lists = _bundled_lists(language) | _stored_lists(profile).get(language, {})
    with reading(profile_folder(profile)):
        values: dict[str, Any] = {
            name: value if isinstance(getattr(Vocabulary, name), bool) else WordSet(value)
            for name, value in lists.items()
        }
        return Vocabulary(**values)


@cache
def given_names() -> dict[str, str]:
    """UD's `Gender` for each common given name."""
    lists = tomllib.loads((_BUNDLED / "given-names.toml").read_text("utf-8"))
    return {name: gender for gender, text in lists.items() for name in WordSet(text).entries}


@cache
def _bundled_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_BUNDLED.glob("??.toml"))}


def _bundled_lists(language: str) -> dict[str, Any]:
    file = _bundled_files().get({"nb": "no", "nn": "no"}.get(language, language))
    return tomllib.loads(file.read_text("utf-8")) if file else {}


def _stored_lists(profile: StrPath) -> dict[str, dict[str, Any]]:
    """By language."""
    found = {}
    for file in sorted(profile_folder(profile).glob(FILES)):
        with reading(file):
            lists = json.loads(file.read_text("utf-8-sig"))
            found[lists.pop("language")] = lists
    return found


@cache
def _languages_by_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in _bundled_files():
        for word in _telling_words(_bundled_lists(language)):
            languages[word].append(language)
    return dict(languages)


def _telling_words(lists: dict[str, Any]) -> Iterable[str]:
    entries = ",".join(text for text in lists.values() if isinstance(text, str)).lower().split(",")
    words = set(map(str.strip, entries))
    # A word that no list has may still have a letter that shows its language.
    return (words - {""}) | {
        letter for word in words for letter in word if _script(letter).isalpha()
    }
