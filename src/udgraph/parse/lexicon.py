"""What a model remembers of each treebank: its words, their tags and lemmas, and its tokens."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from udgraph.conllu.nodes import feature_map
from udgraph.models.networks.word_pieces import fold_typography


class Entry(NamedTuple):
    form: str
    lemma: str
    upos: str
    feats: str
    xpos: str
    times: int


@dataclass
class Lexicon:
    tags: list[list[str]] = field(default_factory=list)
    """Each UPOS, FEATS and XPOS that occur together."""
    words: list[list[Any]] = field(default_factory=list)
    """A form, its lemma (empty if that is the form), its place in `tags`, and a count."""
    relations: list[str] = field(default_factory=list)
    expansions: dict[str, list[str]] = field(default_factory=dict)
    """For a token that was ever split, each way that it was read, the commonest first."""
    rewrites: dict[str, str] = field(default_factory=dict)
    """What a character of a multiword token becomes, by the characters around it."""
    spaces_in_tokens: bool = False
    kin: dict[str, list[str]] = field(default_factory=dict)
    """For `tags`, `xpos` and `lemmas`, the language's other treebanks that agree with this one."""
    copulas: list[str] = field(default_factory=list)
    graph_labels: list[str] = field(default_factory=list)
    clashes: dict[str, dict[str, float]] = field(default_factory=dict)
    """By a word's place in the tree, the traits that it hardly ever has there, with log-odds."""
    listed_lemmas: dict[str, str] = field(default_factory=dict)
    """From a word list: by UPOS, its lemmas with tabs between them."""
    listed_forms: list[list[str]] = field(default_factory=list)
    """From a word list: each form that is no lemma, its lemma, its UPOS and some of its FEATS."""

    def entries(self, rows: Iterable[list[Any]] | None = None) -> Iterator[Entry]:
        """For these rows of `words`, or for all."""
        for form, lemma, tags, count in self.words if rows is None else rows:
            upos, feats, xpos = self.tags[tags]
            yield Entry(form, lemma or form, upos, feats, xpos, count)

    def spelled(self, key: str) -> Iterator[Entry]:
        """The entries whose form has this `form_key`."""
        return self.entries(self._by_key.get(key, ()))

    def tagged(self, kinds: Collection[str]) -> Iterator[Entry]:
        wanted = {place for place, tags in enumerate(self.tags) if tags[0] in kinds}
        return self.entries([row for row in self.words if row[2] in wanted])

    @cached_property
    def _by_key(self) -> dict[str, list[list[Any]]]:
        rows = defaultdict(list)
        keys = form_key("\t".join([row[0] for row in self.words])).split("\t")
        for key, row in zip(keys, self.words, strict=False):
            rows[key].append(row)
        return rows


def form_key(form: str) -> str:
    return fold_typography(form).lower()


Lexicons = dict[str, Lexicon]
"""Those of one language, by treebank."""


def with_kin(lexicons: Lexicons, treebank: str, aspect: str) -> list[Lexicon]:
    """A treebank's lexicon, and then those that agree with it."""
    return [lexicons[name] for name in (treebank, *lexicons[treebank].kin.get(aspect, ()))]


class WordList:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._lexicons = lexicons
        self._kinds = sorted({upos for lexicon in lexicons for upos in lexicon.listed_lemmas})
        self._forms: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for form, lemma, upos, feats in (
            row for lexicon in lexicons for row in lexicon.listed_forms
        ):
            self._forms[form, upos].append((lemma, feats))
        self.lemmas = cache(self._lemmas)

    def lemma(self, form: str, upos: str, feats: str, attested: str | None) -> str | None:
        """`attested` is the FEATS of the treebank's nearest entry, which wins if it fits as well.

        So the past tense "wound" is of "wind", though the treebank has only "to wound".
        """
        options = self._forms.get((form, upos), [])
        for lemma, listed in options:
            if _holds(feats, listed):
                return None if attested is not None and _holds(attested, listed) else lemma
        is_mistagged = options and attested is None and form not in self.lemmas(upos)
        return options[0][0] if is_mistagged else None

    def places(self, form: str, bundles: Sequence[tuple[str, str]]) -> list[int]:
        """Those of the bundles of UPOS and FEATS that fit a listed form, and no listed lemma."""
        kinds = [upos for upos in self._kinds if (form, upos) in self._forms]
        if not kinds:
            return []
        return [
            place
            for place, (upos, feats) in enumerate(bundles)
            if upos in kinds and form not in self.lemmas(upos)
            if any(_holds(feats, listed) for _, listed in self._forms[form, upos])
        ]

    def kinds(self, form: str, guess: Callable[[str], str]) -> set[str]:
        """Those with which the form is listed, or else the lemma that `guess` gives it."""
        return {
            upos
            for upos in self._kinds
            if (form, upos) in self._forms or not self.lemmas(upos).isdisjoint((form, guess(upos)))
        }

    def _lemmas(self, upos: str) -> frozenset[str]:
        joined = (
            lexicon.listed_lemmas[upos]
            for lexicon in self._lexicons
            if upos in lexicon.listed_lemmas
        )
        return frozenset(lemma for lemmas in joined for lemma in lemmas.split("\t"))


def _holds(feats: str, part: str) -> bool:
    return feature_map(part).items() <= feature_map(feats).items()
