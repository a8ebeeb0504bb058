"""Looks at a document's language: to choose one, or to warn that it is not the one in use.

Tells which of a model's languages a text is in, by naive Bayes over runs of letters.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.errors import warn
from udgraph.models.catalogue import DEFAULT_MODEL, Choice, packages
from udgraph.models.folder import LANGUAGES, LEXICON, Folder
from udgraph.models.languages import english_name, understand
from udgraph.models.networks.runtime import Array
from udgraph.parse.text.passages import Passage

LONGEST_SAMPLE = 4000
"""In characters. More would hardly change the verdict."""

_BUCKET_BITS = 15
_LONGEST_RUN = 4
_PRIME = np.uint32(0x9E3779B1)
_STEPS = 12
"""Of a byte, in a unit of log-probability."""
_SMOOTHING = 1e-7
_NOT_WORDS = re.compile(r"\S*(?:://|@)\S*|[\d\s!-&(-/:-@\[-`{-~]")


def learn_costs(texts: Sequence[str]) -> Array:
    """[buckets, languages], from a text in each language: how surprising each run is there."""
    counts = np.array([np.bincount(_runs(text), minlength=2**_BUCKET_BITS) for text in texts])
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    # A run that a small treebank lacks is not ruled out, if other languages have it.
    costs = -np.log(shares + 0.02 * shares.mean(0) + _SMOOTHING)
    return np.asarray(np.rint(_STEPS * costs.T).clip(0, 255), np.uint8)


def identify(text: str, costs: Array) -> int | None:
    """The likeliest language's column, or None for a text with no letter."""
    sample = text.lstrip()[:LONGEST_SAMPLE]
    return int(costs[_runs(sample)].sum(0).argmin()) if any(map(str.isalpha, sample)) else None


def _runs(text: str) -> Array:
    words = " ".join(_NOT_WORDS.sub(" ", text.lower()).split())
    codes = np.frombuffer(f" {words} ".encode("utf-32-le"), np.uint32)
    runs = [codes * _PRIME]
    for length in range(1, _LONGEST_RUN):
        runs.append((runs[-1][:-1] + codes[length:]) * _PRIME)
    return np.concatenate(runs) >> (32 - _BUCKET_BITS)


_WORDS = re.compile(r"(?<![\w/@.#])[^\W\d_]+(?![\w/@])")
_FEWEST_LETTERS = 24
_FAMILIAR_SHARE = 0.55
_SURE = 0.5
_SURE_NOT = 0.01
_MOST_DOUBTS = 200
"""A corpus that has raised so many false doubts is not asked again, which would slow it."""


class LanguageCheck:
    """It opens no network, so a process that only hands out work can use it."""

    def __init__(self, choice: Choice) -> None:
        self._choice, self._doubts = choice, 0
        self._folder = Folder(choice.path, choice.manifest) if choice.manifest else None

    def tell(self, text: str) -> str:
        """The language of a text, where the model is left to find it; else the empty string."""
        if not (self._folder and self._choice.tells_languages):
            return ""
        known, column = self._folder.manifest.languages, identify(text, self._costs)
        if column is None:
            return DEFAULT_MODEL if DEFAULT_MODEL in known else known[0]
        return known[column]

    def marked(self, passages: Iterable[Passage], place: str = "") -> Iterator[Passage]:
        """One document's passages, with its language. With `place`, it is also watched."""
        passages, opening, size = iter(passages), [], 0
        if place or self._choice.tells_languages:
            while size < LONGEST_SAMPLE and (passage := next(passages, None)):
                opening.append(passage)
                size += len(passage.text)
        sample = " ".join(passage.text for passage in opening)
        if place:
            self.watch(sample, place)
        language = self.tell(sample)
        for passage in chain(opening, passages):
            yield passage._replace(language=language) if language else passage

    def watch(self, text: str, place: str) -> None:
        """Warn, once, of a text that is plainly in another language than the chosen one."""
        sample = text[:LONGEST_SAMPLE]
        words = _WORDS.findall(sample.lower())
        if self._doubts >= _MOST_DOUBTS or sum(map(len, words)) < _FEWEST_LETTERS:
            return
        if self._choice.language == UNKNOWN_LANGUAGE or self._seems_right(sample, words):
            return
        self._doubts += 1
        if other := _plainly_other(sample, self._choice.language):
            self._doubts = _MOST_DOUBTS
            is_offered = any(other in languages for languages in packages().values())
            warn(
                f"{place} seems to be in {english_name(other)}, but is parsed as "
                f"{english_name(self._choice.language)}. "
                + (f"Give -l {other}." if is_offered else f"That needs a model for -l {other}.")
            )

    def _seems_right(self, sample: str, words: list[str]) -> bool:
        """A quick test, which spares most runs the time to load a general identifier."""
        if self._folder is None:
            return False
        known, language = self._folder.manifest.languages, self._choice.language
        if language not in known:
            return True  # The model never said which language it learned.
        if self._folder.manifest.format > 1 and len(known) > 1:
            column = identify(sample, self._costs)
            return column is None or known[column] == language
        return sum(word in self._vocabulary for word in words) > _FAMILIAR_SHARE * len(words)

    @cached_property
    def _costs(self) -> Array:
        assert self._folder
        return self._folder.array(LANGUAGES)

    @cached_property
    def _vocabulary(self) -> set[str]:
        assert self._folder
        content = self._folder.json(LEXICON.format(self._choice.language))
        with self._folder.reading():
            if self._folder.manifest.format == 1:
                return {form.lower() for forms in content["lemmas"].values() for form in forms}
            return {word[0].lower() for own in content.values() for word in own["words"]}


def _plainly_other(sample: str, language: str) -> str | None:
    chances: dict[str, float] = {}
    for code, chance in _identifier().rank(sample):
        wish = understand(code, ["no"]) if code in ("nb", "nn") else None
        code = wish.language if wish else code
        chances[code] = chances.get(code, 0) + float(chance)
    best = max(chances, key=chances.__getitem__)
    return best if chances[best] > _SURE and chances.get(language, 1) < _SURE_NOT else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
