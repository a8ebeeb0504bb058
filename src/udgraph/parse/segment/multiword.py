"""Multiword tokens as edits of their characters, so that unseen ones can be split too.

In "dármelo", the "á" is rewritten as "a", and a word ends with the "r" and with the "e".
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import product
from unicodedata import normalize

from udgraph.parse.lexicon import Lexicons

BREAK = "\t"
"""Parts the words of a token, in an expansion or a rewrite."""

_SHORTEST_HOST, _LONGEST_HOST = 3, 20
_LONGEST_CLITIC = 4
_MOST_CLITICS = 25
_FEWEST_HOSTS = 50


class Edit(IntEnum):
    COPY = 0
    SPLIT = 1
    """Copy the character, and end a word."""
    REWRITE = 2


def lower_case(text: str) -> str:
    """Text of the same length: Turkish "İ" alone would grow."""
    return text.replace("İ", "i").lower()


def outputs(token: str, expansion: str) -> list[str]:
    """What each character of a token becomes in its expansion. Both are in lower case."""
    if expansion.replace(BREAK, "") == token:
        pairs = zip(expansion, expansion[1:] + " ", strict=True)
        return [letter + BREAK * (after == BREAK) for letter, after in pairs if letter != BREAK]
    parts = list(token)
    edits = SequenceMatcher(None, token, expansion, False).get_opcodes()
    for kind, start, stop, new_start, new_stop in reversed(edits):
        new = expansion[new_start:new_stop]
        if kind == "insert" and not start:
            parts[0] = new + parts[0]
        elif kind == "insert":
            parts[start - 1] += new
        elif kind != "equal":
            parts[start:stop] = [new] + [""] * (stop - start - 1)
    return parts


def edit_of(character: str, output: str) -> Edit:
    return {character: Edit.COPY, character + BREAK: Edit.SPLIT}.get(output, Edit.REWRITE)


def contexts(token: str, place: int) -> list[str]:
    """Keys for a character among its neighbours, from the most telling to the least."""
    padded = f"  {token}  "
    spans = ((2, 2), (1, 2), (1, 1), (0, 2), (0, 1), (1, 0), (0, 0))
    return [f"{left}{padded[place + 2 - left : place + 3 + right]}" for left, right in spans]


class Splitter:
    def __init__(self, lexicons: Lexicons, treebank: str) -> None:
        self._main = lexicons[treebank]
        self._all = [
            self._main,
            *(lexicon for name, lexicon in lexicons.items() if name != treebank),
        ]
        self.spaces_in_tokens = self._main.spaces_in_tokens
        self.unedited = lru_cache(maxsize=30_000)(lambda token: self.words(token, [0] * len(token)))

    def words(self, token: str, edits: Sequence[int]) -> list[str]:
        """The words of a token: as the network edits it, unless the treebank knows better."""
        lower = lower_case(token)
        options = self._main.expansions.get(lower)
        chain = "" if options else self._chain(lower)
        if not (options or chain or any(edits)) and (prefixed := self._prefixed(lower)):
            chain = "" if lower in self._all_words else prefixed
        if " " in token or not (options or chain or any(edits)):
            return [token]
        guess = chain or "".join(self._output(lower, at, edit) for at, edit in enumerate(edits))
        if not options and lower in self._plain_words:
            return [token]
        options = options or next(
            (o for other in self._all if (o := other.expansions.get(lower))), []
        )
        if options and guess not in options:
            guess = max(options, key=lambda option: (BREAK in option) == any(edits))
        words = [normalize("NFC", word.strip()) for word in _recased(guess, token).split(BREAK)]
        words = [word for word in words if word]
        return words if len(words) > 1 else [token]

    def is_whole_word(self, run: str) -> bool:
        """Whether these letters are a word of the treebank, and never several."""
        lower = lower_case(run)
        return lower in self._plain_words and lower not in self._main.expansions

    def _chain(self, token: str) -> str:
        """A word that is known to take clitics, with two of them: too rare for the network."""
        hosts, pairs = self._clitics
        for start in range(_SHORTEST_HOST, min(len(token) - 3, _LONGEST_HOST)) if pairs else ():
            if (pair := pairs.get(token[start:])) and (host := hosts.get(_bare(token[:start]))):
                return host + BREAK + pair
        return ""

    @cached_property
    def _clitics(self) -> tuple[dict[str, str], dict[str, str]]:
        """Hosts, by their letters without accents; and pairs of clitics, by their spelling."""
        hosts, clitics = {}, Counter[str]()
        for lexicon in self._all:
            for token, (expansion, *_) in lexicon.expansions.items():
                host, *rest = expansion.split(BREAK)
                if rest and len(host) >= _SHORTEST_HOST and token.endswith("".join(rest)):
                    hosts[_bare(host)] = host
                    clitics.update(clitic for clitic in rest if 1 < len(clitic) <= _LONGEST_CLITIC)
        common = [clitic for clitic, _ in clitics.most_common(_MOST_CLITICS)]
        # Before another clitic, one may take a form that has the same tags: "ti" becomes "te".
        alike: set[str] = set()
        for lexicon in self._all if common else ():
            short = [(form, tags) for form, _, tags, _ in lexicon.words if len(form) == 2]
            of_clitics = {tags for form, tags in short if form in common}
            alike.update(form for form, tags in short if tags in of_clitics)
        pairs = product([*sorted(alike), *common], common)
        return hosts, {one + two: one + BREAK + two for one, two in pairs if one != two}

    def _prefixed(self, token: str) -> str:
        """A known word after a letter that is a word of its own before many, as in Hebrew."""
        first, rest = token[0], token[1:]
        is_likely = first in self._prefixes and len(rest) >= _SHORTEST_HOST
        return first + BREAK + rest if is_likely and rest in self._all_words else ""

    @cached_property
    def _prefixes(self) -> set[str]:
        firsts = Counter(
            readings[0].partition(BREAK)[0] for readings in self._main.expansions.values()
        )
        return {first for first, hosts in firsts.items() if hosts >= _FEWEST_HOSTS}

    @cached_property
    def _all_words(self) -> set[str]:
        return {lower_case(word[0]) for lexicon in self._all for word in lexicon.words}

    def _output(self, token: str, place: int, edit: int) -> str:
        if edit == Edit.REWRITE:
            for key in contexts(token, place):
                for lexicon in self._all:
                    if key in lexicon.rewrites:
                        return lexicon.rewrites[key]
        return token[place] + BREAK * (edit == Edit.SPLIT)

    @cached_property
    def _plain_words(self) -> set[str]:
        return {lower_case(form) for form, _, _, count in self._main.words if count > 1}


def _bare(word: str) -> str:
    return normalize("NFD", word).replace("\N{COMBINING ACUTE ACCENT}", "")


def _recased(expansion: str, token: str) -> str:
    lower = lower_case(token)
    if token == lower:
        return expansion
    recased = []
    for letter, plain, output in zip(token, lower, outputs(lower, expansion), strict=True):
        if output.startswith(plain):
            output = letter + output[1:]
        elif letter != plain:
            output = output[:1].upper() + output[1:]
        recased.append(output.upper() if len(token) > 1 and token.isupper() else output)
    return "".join(recased)
