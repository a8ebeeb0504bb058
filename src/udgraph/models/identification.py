"""Tells the language of each paragraph, with the rest of its document as the prior.

py3langid scores a paragraph against some 140 languages. It takes a second to load, so it is asked
only about a document that has a paragraph whose words are not plainly English.
"""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np

from udgraph.errors import warn
from udgraph.files import read_packed
from udgraph.models.catalogue import packaged_languages
from udgraph.models.choice import DEFAULT_LANGUAGE, Choice, Chooser
from udgraph.models.folder import LANGUAGES, LEXICON, Folder
from udgraph.models.languages import english_name
from udgraph.models.networks.runtime import Array

ENGLISH_WORDS = Path(__file__).with_name("english-words.txt.gz")

_SLICES, _SLICE = 4, 250
"""A long paragraph is judged by so many excerpts, of so many characters."""

# Log-odds, tuned by `benchmarks.languages dev`.
_PACKAGED_PRIOR = -3.0
"""Of a language that one of our models knows, against the default language."""
_OTHER_PRIOR = -6.0
_STAY = 0.7
"""The chance that a paragraph simply keeps the language of the one before."""
_FULL_VOTE = 200
"""In letters. A shorter paragraph says less about its document."""
_STRANGE, _VERY_STRANGE = 0.22, 0.51
"""The shares of unknown words from which a paragraph may be foreign: alone, and amid English."""
_MOSTLY = 0.9
_SHORTEST_ASIDE = 12
"""In characters. Amid English, fewer Latin letters seldom outweigh the paragraphs around them."""
_PLAIN_LETTERS = 60
"""Amid English, a paragraph of so many letters whose words are English needs no scoring."""
_LONGEST_NAME = 4
"""In words. From here on, a run of unknown capitalised words may be a foreign heading."""
_NAME_PARTICLES = frozenset(["al", "bin", "da", "de", "del", "der", "di", "la", "van", "von"])

_VARIETIES = {
    "ary": "ar", "arz": "ar", "bs": "hr", "ext": "es", "hbo": "he", "nn": "no", "pcm": "en",
    "wuu": "zh", "yue": "zh",
}  # fmt: skip
"""Where py3langid draws a finer line than our models do, and often draws it wrongly."""
_NO_LANGUAGE = "zxx"

_NOT_PROSE = re.compile(r"(?<![!-~])(?=[!-~]*?(?:[\d@/\\_=]|\w\.[a-z]))[!-~]+")
"""Addresses, file names, numbers and code."""
_WORD = re.compile(r"[^\W\d_]{2,}|[\u0900-\u0dff\u4e00-\u9fff]")
"""A lone letter is an initial or a symbol, except in scripts where it is a syllable."""
_LATIN = re.compile("[A-Za-z\xc0-\u024f\u1e00-\u1eff]")

OPENING = 4000
"""In characters: the part of a document that is checked against a language that was named."""
_FEWEST_LETTERS = 24
_SURE = 4.6
_FAMILIAR = 0.55
"""If a model's lexicon has this share of a text's words, the text is in its language."""
_MOST_FALSE_ALARMS = 200
"""A corpus that has raised so many is not asked again, which would slow it."""

_BUCKET_BITS = 15
_LONGEST_RUN = 4
_PRIME = np.uint32(0x9E3779B1)
_STEPS = 12
"""Of a byte, in a unit of log-probability."""
_SMOOTHING = 1e-7
_NOT_WORDS = re.compile(r"\S*(?:://|@)\S*|[\d\s!-&(-/:-@\[-`{-~]")


class LanguageIdentifier:
    def __init__(self, chooser: Chooser) -> None:
        """Text that gives no sign of its language is taken for the `chooser`'s default one."""
        self._chooser, self._default = chooser, chooser.default
        self._alarms = 0

    def languages(self, paragraphs: Sequence[str], expected: str = "") -> list[str]:
        """The language of each of a document's paragraphs. `expected` is that of those before."""
        expected = expected or self._default.language
        samples = list(map(_sample, paragraphs))
        strangeness = list(map(self._strangeness, samples))
        is_plain = [share < _STRANGE for share in strangeness]
        if sum(is_plain) > _MOSTLY * len(samples):
            is_in_doubt = any(map(_stands_out, samples, strangeness))
        else:
            is_in_doubt = not all(is_plain)
        if expected == DEFAULT_LANGUAGE and not is_in_doubt:
            return [expected] * len(samples)
        english = np.array(is_plain)
        scorer, lengths = self._scorer, np.array(list(map(len, samples)))
        scores = np.full((len(samples), len(scorer.languages)), -2 * _SURE)
        is_mostly_english = lengths[english].sum() > lengths[~english].sum()
        trusted = english & (is_mostly_english and DEFAULT_LANGUAGE in scorer.languages)
        for row in np.flatnonzero(~trusted | (lengths < _PLAIN_LETTERS)):
            scores[row] = scorer.scores(samples[row])
        if trusted.any():
            # Names and jargon look like many languages, which must not count in English text.
            scores[trusted, scorer.languages.index(DEFAULT_LANGUAGE)] = 0
        # A name, or a word or two that English has, says little about any language.
        scores[english] *= (lengths[english, None] / _FEWEST_LETTERS).clip(max=1) ** 2
        prior = self._prior.copy()
        prior[scorer.languages.index(expected)] = 0
        votes = (lengths / _FULL_VOTE).clip(max=1)
        return [scorer.languages[column] for column in _likeliest_path(scores, prior, votes)]

    def _strangeness(self, sample: str) -> float:
        return _strangeness(sample) if self._default.language == DEFAULT_LANGUAGE else 1

    @cached_property
    def _prior(self) -> Array:
        likely = packaged_languages().union(*(model.languages for model in self._chooser.named))
        codes = self._scorer.languages
        return np.array([_PACKAGED_PRIOR if code in likely else _OTHER_PRIOR for code in codes])

    @cached_property
    def _is_general(self) -> bool:
        """Whether py3langid knows the model's languages. A user may train one on any language."""
        languages = set(self._default.languages)
        return languages <= packaged_languages() or languages <= set(_py3langid().languages)

    @cached_property
    def can_tell(self) -> bool:
        """False if the user named the language, or the model's is one that cannot be recognised."""
        return not self._chooser.is_fixed and (self._is_general or _has_costs(self._default))

    @cached_property
    def _scorer(self) -> "_Py3langid | _ModelScorer":
        return _py3langid() if self._is_general else self._model_scorer

    def warn_of_another(self, texts: Sequence[str], place: str) -> None:
        """Warn, once, of a text that is plainly in another language than the one that was named."""
        sample, language = _sample(" ".join(texts)[:OPENING]), self._default.language
        if self._alarms >= _MOST_FALSE_ALARMS or len(sample) < _FEWEST_LETTERS:
            return
        if language not in packaged_languages() or self._seems_right(sample):
            return
        self._alarms += 1
        scores, codes = _py3langid().scores(sample), _py3langid().languages
        if scores[codes.index(language)] < -_SURE:
            self._alarms, other = _MOST_FALSE_ALARMS, codes[scores.argmax()]
            warn(
                f"{place} seems to be in {english_name(other)}, but is parsed as "
                f"{english_name(language)}. Give -l {other}, or leave out -l."
            )

    def _seems_right(self, sample: str) -> bool:
        """A quick test, which spares most runs with `-l` the time to load py3langid."""
        if _has_costs(self._default):
            scorer = self._model_scorer
            return scorer.languages[scorer.scores(sample).argmax()] == self._default.language
        if self._default.language == DEFAULT_LANGUAGE:
            return _strangeness(sample) < _STRANGE
        words = _WORD.findall(sample.lower())
        return sum(word in self._model_words for word in words) > _FAMILIAR * len(words)

    @cached_property
    def _model_words(self) -> frozenset[str]:
        """Whatever is spelled in the model's lexicon, which may be of any format."""
        model = self._default
        if not model.manifest or model.language not in model.languages:
            return frozenset()
        lexicon = Folder(model.path, model.manifest).text(LEXICON.format(model.language))
        return frozenset(_WORD.findall(lexicon.lower()))

    @cached_property
    def _model_scorer(self) -> "_ModelScorer":
        return _ModelScorer(self._default)


def _sample(text: str) -> str:
    """The prose of a paragraph, or of some excerpts that are spread over it."""
    if len(text) > _SLICES * _SLICE:
        step = len(text) // _SLICES
        text = " ".join(text[start : start + _SLICE] for start in range(0, _SLICES * step, step))
    return " ".join(_NOT_PROSE.sub(" ", text).split())


def _strangeness(sample: str) -> float:
    """The share of the words that English lacks, apart from those that may be names."""
    distinct, vocabulary = set(_WORD.findall(sample)), _english_words()
    if not sample.isascii():
        letters = "".join(distinct)
        if 2 * len(_LATIN.findall(letters)) < len(letters):
            return 1
    unknown = [word for word in distinct if word.lower() not in vocabulary]
    common = {word for word in distinct if word.islower()}
    if common - _NAME_PARTICLES:
        # The list has many nouns and verbs only as lemmas.
        strange = sum(w.islower() and w.removesuffix("s") not in vocabulary for w in unknown)
        return strange / (len(common) + 1) if len(unknown) > 1 else 0
    names = len(set(unknown) - common)
    return names / len(distinct) - _STRANGE if names >= _LONGEST_NAME else 0


def _stands_out(sample: str, strangeness: float) -> bool:
    """Whether a paragraph amid English may be foreign. A list of names is not."""
    if not _VERY_STRANGE <= strangeness < 1:
        return strangeness == 1
    is_prose = sample.isupper() or any(map(str.islower, sample.split()))
    return is_prose and len(sample) >= _SHORTEST_ASIDE


@cache
def _english_words() -> frozenset[str]:
    """In lower case, from `recipes.english_words`."""
    return frozenset(read_packed(ENGLISH_WORDS).split())


def _likeliest_path(scores: Array, prior: Array, votes: Array) -> list[int]:
    """Viterbi's algorithm over paragraphs. One that changes language draws from the document's."""
    alone = scores + prior
    posterior = np.exp(alone - alone.max(1, keepdims=True))
    posterior /= posterior.sum(1, keepdims=True)
    # What a paragraph says of the document must not count again for that paragraph.
    weighted = votes[:, None] * posterior
    shares = weighted.sum(0) - weighted + 0.2 * np.exp(prior)
    shares = shares.clip(1e-12) / shares.sum(1, keepdims=True)
    stay, change = np.log(_STAY + (1 - _STAY) * shares), np.log((1 - _STAY) * shares)
    best, steps = np.log(shares[0]) + scores[0], []
    for row in range(1, len(scores)):
        staying, changing = best + stay[row], best.max() + change[row]
        steps.append((staying >= changing, int(best.argmax())))
        best = np.maximum(staying, changing) + scores[row]
    path = [int(best.argmax())]
    for stays, leader in reversed(steps):
        path.append(path[-1] if stays[path[-1]] else leader)
    return path[::-1]


class _Py3langid:
    def __init__(self) -> None:
        from py3langid import langid

        self._model: Any = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
        self.languages = sorted(set(self._model.labels) - {_NO_LANGUAGE, *_VARIETIES})
        self._columns = {code: column for column, code in enumerate(self.languages)}

    def scores(self, sample: str) -> Array:
        """For each language, the log-odds against the likeliest. All are 0 if there is no sign."""
        scores = np.zeros(len(self.languages))
        ranked = self._model.rank(f" {sample.lower()} ") if _WORD.search(sample) else []
        # Overlapping runs of letters are far from independent, which py3langid corrects like this.
        temperature = sqrt(len(sample.encode()) + 2)
        for code, score in reversed(ranked):
            if code != _NO_LANGUAGE:
                column = self._columns[_VARIETIES.get(code, code)]
                scores[column] = (score - ranked[0][1]) / temperature
        return np.asarray(scores - scores.max())


_py3langid = cache(_Py3langid)


class _ModelScorer:
    """Naive Bayes over runs of letters, among the languages that a model was trained on."""

    def __init__(self, model: Choice) -> None:
        assert model.manifest
        self.languages = model.manifest.languages
        self._costs = Folder(model.path, model.manifest).array(LANGUAGES)

    def scores(self, sample: str) -> Array:
        costs = self._costs[_runs(sample)].sum(0) / _STEPS / sqrt(len(sample) + 2)
        return np.asarray(costs.min() - costs)


def learn_costs(texts: Sequence[str]) -> Array:
    """[buckets, languages], from a text in each language: how surprising each run is there."""
    counts = np.array([np.bincount(_runs(text), minlength=2**_BUCKET_BITS) for text in texts])
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    # A run that a small treebank lacks is not ruled out, if other languages have it.
    costs = -np.log(shares + 0.02 * shares.mean(0) + _SMOOTHING)
    return np.asarray(np.rint(_STEPS * costs.T).clip(0, 255), np.uint8)


def _has_costs(model: Choice) -> bool:
    return bool(model.manifest and model.manifest.format > 1 and len(model.languages) > 1)


def _runs(text: str) -> Array:
    words = " ".join(_NOT_WORDS.sub(" ", text.lower()).split())
    codes = np.frombuffer(f" {words} ".encode("utf-32-le"), np.uint32)
    runs = [codes * _PRIME]
    for length in range(1, _LONGEST_RUN):
        runs.append((runs[-1][:-1] + codes[length:]) * _PRIME)
    return np.concatenate(runs) >> (32 - _BUCKET_BITS)
