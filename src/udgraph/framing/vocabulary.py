"""What frames need to know of a language's words, where UD's features do not say it.

Each language has a file in `vocabularies/`, and a profile may replace some of its lists.
docs/frames.md explains every list and the notation of an entry. Long lists are literal strings,
which tomllib reads several times as fast as others.
"""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase, translate
from functools import cache, lru_cache
from operator import attrgetter
from os.path import isdir
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from udgraph.conllu import EmptyNode, Sentence, Word
from udgraph.conllu.nodes import feature_map
from udgraph.errors import expect, quote
from udgraph.files import PATH_TYPES, StrPath
from udgraph.models.catalogue import UNIVERSAL, profile_folder, profile_language, profile_names
from udgraph.models.manifest import reading

ListName = Literal[
    "common",
    # Denial
    "negators",
    "negative_predicates",
    "negative_words",
    "denials",
    "not_denials",
    "denying_markers",
    "contrasts",
    "alternatives",
    # Modality, conditions and questions
    "modals",
    "trailing_modals",
    "denying_modals",
    "contractions",
    "hedges",
    "unrealised",
    "avowals",
    "conditionals",
    "concessives",
    "conditional_forms",
    "inverting",
    "open_markers",
    "limit_markers",
    "factive_markers",
    "inflections",
    "complementisers",
    "whether",
    "question_words",
    "question_openers",
    "question_marks",
    # What a verb implies about its complement
    "claiming",
    "believing",
    "denying",
    "factives",
    "implicatives",
    "causatives",
    "enabling",
    "failing",
    "preventing",
    "non_implicatives",
    "nominalisers",
    "hearsay",
    "attributions",
    "reporting",
    # Voice and roles
    "passives",
    "active_auxiliaries",
    "deponents",
    "middles",
    "ambiguous_participles",
    "agent_markers",
    "animate_agent_markers",
    "datives",
    "recipient_markers",
    "giving",
    "addressing",
    # Understood arguments
    "object_control",
    "subject_control",
    "impersonal",
    "subjectless",
    "expletives",
    "circumstances",
    "times",
    "things",
    "indefinites",
    "clause_adverbs",
    # Names and pronouns
    "name_links",
    "place_markers",
    "institutions",
    "legal_forms",
    "honorifics",
    "masculine",
    "feminine",
    "animates",
]
Lists = frozenset[ListName]
"""The lists that have a word."""

SETTINGS = {"drops_subjects": True, "capitalises_nouns": False}
"""What a file may say besides its lists, with the defaults."""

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
_FORM, _LEMMA = attrgetter("form"), attrgetter("lemma")
_NO_LISTS: Lists = frozenset()


def plain(text: str) -> str:
    """A form or a lemma as the lists spell it."""
    if text.isascii():
        return text.lower()
    return _OPTIONAL_MARKS.sub("", text.lower().replace("’", "'").replace("ٱ", "ا"))


class _Test(NamedTuple):
    """An entry such as `*me|upos=VERB`."""

    name: ListName
    parts: list[str]
    spelling: str
    """A pattern that the form or the lemma must fit, which spares most words the test."""

    @classmethod
    def of(cls, name: ListName, entry: str) -> "_Test":
        parts = entry.split("|")
        patterns = (part.removeprefix("form=").removeprefix("lemma=") for part in parts)
        return cls(name, parts, next((plain(p) for p in patterns if p and "=" not in p), "*"))

    def passes(self, word: Word | EmptyNode) -> bool:
        return all(_passes(word, part) for part in self.parts)


def _passes(word: Word | EmptyNode, test: str) -> bool:
    name, _, value = test.partition("=")
    if not value:
        return is_spelled(plain(word.form), plain(word.lemma), plain(name))
    if name in _COLUMNS:
        return fnmatchcase(plain(getattr(word, name)), plain(value))
    return feature_map(word.feats).get(name) == value


def is_spelled(form: str, lemma: str, pattern: str) -> bool:
    """All three must be `plain` already."""
    if pattern.isalpha():
        return pattern in (form, lemma)
    return fnmatchcase(form, pattern) or fnmatchcase(lemma, pattern)


class Vocabulary:
    """A language's lists, indexed by entry, so that one look finds all the lists of a word."""

    def __init__(self, lists: Mapping[str, Any]) -> None:
        self.drops_subjects, self.capitalises_nouns = (
            bool(lists.get(name, default)) for name, default in SETTINGS.items()
        )
        self.entries: dict[ListName, frozenset[str]] = dict.fromkeys(
            get_args(ListName), frozenset()
        )
        """Each list's words, phrases and patterns with `*`."""
        self.filled: set[ListName] = set()
        """The lists that are not empty."""
        self._index: dict[str, Lists] = {}
        self._patterns: dict[ListName, re.Pattern[str]] = {}
        self._tests: list[_Test] = []
        self._phrases: dict[ListName, dict[str, list[list[str]]]] = {}
        for name, text in lists.items():
            if name in self.entries:
                self._add(name, _entries(text))
            elif name not in SETTINGS:
                raise ValueError(f"no list is called {quote(name)}")
        self._tested = _any_of([test.spelling for test in self._tests])

    def _add(self, name: ListName, entries: list[str]) -> None:
        self._tests += [_Test.of(name, entry) for entry in entries if "=" in entry]
        self.entries[name] = frozenset(plain(entry) for entry in entries if "=" not in entry)
        alone = frozenset([name])
        for entry in self.entries[name]:
            self._index[entry] = self._index[entry] | alone if entry in self._index else alone
        if patterns := [entry for entry in self.entries[name] if "*" in entry]:
            self._patterns[name] = _any_of(patterns)
        if entries:
            self.filled.add(name)

    @lru_cache(maxsize=2000)  # noqa: B019 - One bound holds for all languages together.
    def lists_with(self, text: str) -> Lists:
        """The lists that have a word or a phrase, which must be `plain` already."""
        return self._search(text)

    def _search(self, text: str) -> Lists:
        found = self._index.get(text, _NO_LISTS)
        for name, pattern in self._patterns.items():
            if pattern.match(text):
                found |= {name}
        return found

    @lru_cache(maxsize=10_000)  # noqa: B019
    def look_up(self, form: str, lemma: str) -> tuple[str, str, Lists, tuple[_Test, ...]]:
        """Both as `plain`, the lists that have either, and the tests that the word may pass."""
        form, lemma = plain(form), plain(lemma)
        lists, is_tested = self._search(form), self._tested.match(form)
        if lemma != form:
            others = self._search(lemma)
            lists = lists | others if lists and others else lists or others
            is_tested = is_tested or self._tested.match(lemma)
        tests = [t for t in self._tests if is_spelled(form, lemma, t.spelling)] if is_tested else ()
        return form, lemma, lists, tuple(tests)

    def phrases(self, name: ListName) -> dict[str, list[list[str]]]:
        """By its first word, the rest of each entry of a list."""
        if name not in self._phrases:
            found: dict[str, list[list[str]]] = {}
            for first, *rest in filter(None, map(str.split, sorted(self.entries[name]))):
                found.setdefault(first, []).append(rest)
            self._phrases[name] = found
        return self._phrases[name]


def _entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",") if entry.strip()]


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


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
        forms = _all_plain(map(_FORM, sentence.words))
        lemmas = _all_plain(map(_LEMMA, sentence.words))
        for form, listed in zip(forms, map(known.get, lemmas), strict=False):
            listed = listed or known.get(form)
            if not listed and not form.isascii():
                listed = known.get(max(form))  # One of its letters may show the language.
            if listed:
                vote = len(listed) ** -0.5
                for language in listed:
                    votes[language] = votes.get(language, 0.0) + vote
        self._votes = votes
        ahead = {_DEFAULT_LANGUAGE: votes.get(_DEFAULT_LANGUAGE, 0) + _HEAD_START}
        standing = votes | ahead
        return max(standing, key=standing.__getitem__)


def _all_plain(cells: Iterable[str]) -> list[str]:
    return plain("\t".join(cells)).split("\t")


def named_language(sentence: Sentence) -> str | None:
    """By `# lang`, or as it was parsed."""
    language = sentence.comment("lang") or sentence.language
    return re.split("[-_]", language.lower())[0] if language else None


def language_of(sentence: Sentence) -> str:
    return VocabularyChooser(UNIVERSAL).language(sentence)


@lru_cache(maxsize=256)
def _profile_language(profile: str | Path) -> str | None:
    """A stored profile's one file of lists decides, since its manifest may name no language."""
    stored = _stored_lists(profile)
    return next(iter(stored)) if len(stored) == 1 else profile_language(profile)


@lru_cache(maxsize=256)
def _vocabulary(language: str, profile: str | Path) -> Vocabulary:
    lists = _bundled_lists(language) | _stored_lists(profile).get(language, {})
    with reading(profile_folder(profile)):
        return Vocabulary(lists)


@cache
def given_names() -> dict[str, str]:
    """UD's `Gender` for each common given name."""
    lists = tomllib.loads((_BUNDLED / "given-names.toml").read_text("utf-8"))
    return {plain(name): gender for gender, text in lists.items() for name in _entries(text)}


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
    """The entries, and their letters that are not in ASCII."""
    text = ",".join(text for text in lists.values() if isinstance(text, str)).lower()
    letters = {letter for letter in set(text) if letter.isalpha() and not letter.isascii()}
    return {*map(str.strip, text.split(",")), *letters} - {""}
