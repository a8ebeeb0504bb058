"""What a model remembers of each treebank: its words, their tags and lemmas, and its tokens."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from udgraph.models.networks.word_pieces import fold_typography

STRESS_MARKS = "\N{COMBINING ACUTE ACCENT}", "\N{COMBINING GRAVE ACCENT}"
"""In composed text, these stand apart only on letters that have no accented form, such as "и"."""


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
            # Twice as fast as calling `Entry`, which a model does for most of its words.
            yield tuple.__new__(Entry, (form, lemma or form, upos, feats, xpos, count))

    def spelled(self, key: str) -> Iterable[Entry]:
        """The entries whose form has this `form_key`."""
        return self.entries(self._by_key[key]) if key in self._by_key else ()

    def tagged(self, kinds: Collection[str]) -> Iterator[Entry]:
        return self.entries(row for kind in kinds for row in self._by_upos.get(kind, ()))

    @cached_property
    def _by_upos(self) -> dict[str, list[list[Any]]]:
        rows: dict[str, list[list[Any]]] = {upos: [] for upos, _, _ in self.tags}
        places = [rows[upos] for upos, _, _ in self.tags]
        for row in self.words:
            places[row[2]].append(row)
        return rows

    @cached_property
    def _by_key(self) -> dict[str, list[list[Any]]]:
        rows = defaultdict(list)
        keys = form_key("\t".join([row[0] for row in self.words])).split("\t")
        for key, row in zip(keys, self.words, strict=False):
            rows[key].append(row)
        return rows


def form_key(form: str) -> str:
    return fold_typography(form).lower()


def without_stress(form: str) -> str:
    acute, grave = STRESS_MARKS
    if acute not in form and grave not in form:
        return form
    return normalize("NFC", form).replace(acute, "").replace(grave, "") or form


Lexicons = dict[str, Lexicon]
"""Those of one language, by treebank."""


def with_kin(lexicons: Lexicons, treebank: str, aspect: str) -> list[Lexicon]:
    """A treebank's lexicon, and then those that agree with it."""
    return [lexicons[name] for name in (treebank, *lexicons[treebank].kin.get(aspect, ()))]
