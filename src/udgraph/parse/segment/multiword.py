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

from udgraph.parse.lexicon import Lexicons, form_key
from udgraph.parse.word_list import Dictionary

BREAK = "\t"
"""Parts the words of a token, in an expansion or a rewrite."""

_SHORTEST_HOST = 3
_LONGEST_CLITIC = 4
_FEWEST_HOSTS, _FEWEST_PREFIXED = 2, 50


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
    """Gives the words of a token: as the network edits it, unless the lexicons know better."""

    def __init__(
        self, lexicons: Lexicons, treebank: str, dictionary: Dictionary, checks_words: bool
    ) -> None:
        """With `checks_words`, a known word is not split into what the language lacks."""
        self._main = lexicons[treebank]
        self._all = [self._main, *(lexicons[name] for name in lexicons if name != treebank)]
        self._dictionary, self._checks_words = dictionary, checks_words
        self.spaces_in_tokens = self._main.spaces_in_tokens
        self.unedited = lru_cache(maxsize=30_000)(lambda token: self.words(token, [0] * len(token)))

    def words(self, token: str, edits: Sequence[int]) -> list[str]:
        expansion = "" if " " in token else self._expansion(lower_case(token), edits)
        if BREAK not in expansion:
            return [token]
        words = [normalize("NFC", word.strip()) for word in _recased(expansion, token).split(BREAK)]
        words = [word for word in words if word]
        return words if len(words) > 1 else [token]

    def _expansion(self, token: str, edits: Sequence[int]) -> str:
        """The token, which is in lower case, with a `BREAK` between its words."""
        options = self._main.expansions.get(token)
        edited = self._edited(token, edits) if any(edits) else token
        attached = "" if options else self._with_clitics(token, edited)
        if not (options or attached or any(edits)):
            attached = self._prefixed(token)
        if not options and (not (attached or any(edits)) or token in self._plain_words):
            return token
        guess = attached or edited
        options = next(filter(None, (lexicon.expansions.get(token) for lexicon in self._all)), [])
        if options and guess not in options:
            return max(options, key=lambda option: (BREAK in option) == any(edits))
        is_sound = options or not self._checks_words or self._is_sound(token, guess.split(BREAK))
        return guess if is_sound else token

    def _edited(self, token: str, edits: Sequence[int]) -> str:
        return "".join(self._output(token, place, edit) for place, edit in enumerate(edits))

    def _output(self, token: str, place: int, edit: int) -> str:
        if edit == Edit.REWRITE:
            # Treebanks spread one change over the letters in different ways, which do not mix.
            for lexicons in ([self._main], self._all) if self._checks_words else [self._all]:
                for key, lexicon in product(contexts(token, place), lexicons):
                    if key in lexicon.rewrites:
                        return lexicon.rewrites[key]
        return token[place] + BREAK * (edit == Edit.SPLIT)

    def _is_sound(self, token: str, words: list[str]) -> bool:
        """A known word may be split only into parts of other tokens, and one further word.

        The languages of a model share one network, which would split German "du" as French "du".
        """
        if not self._is_word(token):
            return True
        new = [word for word in words if word and word not in self._parts]
        if len(new) != 1:
            return not new
        return self._is_word(new[0]) or (self._is_host(new[0]) and not self._is_seen(token))

    def _is_word(self, word: str) -> bool:
        return self._is_seen(word) or bool(self._dictionary.lemmas(word))

    def _is_seen(self, word: str) -> bool:
        return any(any(lexicon.spelled(form_key(word))) for lexicon in self._all)

    def _is_other_word(self, token: str, part: str) -> bool:
        """Whether the dictionary has the token, but not as a form of the same lemma as its part."""
        of_token, of_part = map(self._dictionary.lemmas, (token, part))
        return bool(of_token) and set(of_token).isdisjoint(of_part)

    def _is_verb_form(self, word: str) -> bool:
        entries = (entry for lexicon in self._all for entry in lexicon.spelled(form_key(word)))
        return len(word) >= _SHORTEST_HOST and any(entry.upos == "VERB" for entry in entries)

    def _is_host(self, word: str) -> bool:
        """Whether the word ends as a verb before a clitic does, as "buscá" and "scriver" do."""
        return len(word) >= _SHORTEST_HOST and self._host_endings[word[-2:]] >= _FEWEST_HOSTS

    def _with_clitics(self, token: str, edited: str) -> str:
        """A verb and its clitics, where treebanks have too few for the network to find them.

        Two clitics overrule the network, which gave `edited`. One is taken only where that holds
        something that is no word.
        """
        for start in range(max(len(token) - 2 * _LONGEST_CLITIC, _SHORTEST_HOST), len(token) - 1):
            if not (clitics := self._clitics.get(token[start:])):
                continue
            bare = _bare(token[:start])
            host = self._hosts.get(bare, bare)
            is_verb = any(lemma in self._verbs for lemma in self._dictionary.lemmas(host))
            if BREAK in clitics:
                fits = (bare in self._hosts or is_verb) and not self._is_other_word(token, host)
            else:
                is_cut = self._checks_words and edited.startswith(token[:start] + BREAK)
                is_found = is_cut and self._is_word(host)
                fits = (is_verb or is_found) and not all(map(self._is_word, edited.split(BREAK)))
            if fits:
                return host + BREAK + clitics
        return ""

    def _prefixed(self, token: str) -> str:
        """A word after a letter that is a separate word before many others, as in Hebrew."""
        first, rest = token[0], token[1:]
        is_likely = self._first_words[first] >= _FEWEST_PREFIXED and len(rest) >= _SHORTEST_HOST
        fits = is_likely and self._is_seen(rest) and not self._is_seen(token)
        fits = fits and not self._is_other_word(token, rest)
        return first + BREAK + rest if fits else ""

    @cached_property
    def _first_words(self) -> Counter[str]:
        return Counter(options[0].partition(BREAK)[0] for options in self._main.expansions.values())

    @cached_property
    def _splits(self) -> list[list[str]]:
        readings = (options[0] for lexicon in self._all for options in lexicon.expansions.values())
        return [reading.split(BREAK) for reading in readings if BREAK in reading]

    @cached_property
    def _parts(self) -> set[str]:
        return {word for words in self._splits for word in words}

    @cached_property
    def _host_endings(self) -> Counter[str]:
        return Counter(host[-2:] for host, *_ in self._splits if len(host) >= _SHORTEST_HOST)

    @cached_property
    def _hosts(self) -> dict[str, str]:
        """By their letters without accents, which clitics may add."""
        return {_bare(host): host for host, *_ in self._splits if len(host) >= _SHORTEST_HOST}

    @cached_property
    def _clitics(self) -> dict[str, str]:
        """Each clitic, and each pair of them, by its spelling."""
        tails = [tail for host, *tail in self._splits if self._is_verb_form(host)]
        short = [tail for tail in tails if all(1 < len(word) <= _LONGEST_CLITIC for word in tail)]
        counts = Counter(tail[-1] for tail in short)
        lasts = sorted(clitic for clitic in counts if counts[clitic] >= _FEWEST_HOSTS)
        # Before another clitic, one may take a form that has the same tags: "ti" becomes "te".
        pronouns = [entry for lexicon in self._all for entry in lexicon.tagged(["PRON"])]
        tags = {entry.feats for entry in pronouns if entry.form in lasts}
        alike = {entry.form for entry in pronouns if entry.feats in tags and len(entry.form) == 2}
        firsts = sorted(alike.union(*short))
        pairs = {one + two: one + BREAK + two for one, two in product(firsts, lasts) if one != two}
        return pairs | {clitic: clitic for clitic in lasts}

    @cached_property
    def _verbs(self) -> set[str]:
        verbs = (entry for lexicon in self._all for entry in lexicon.tagged(["VERB"]))
        return {verb.lemma for verb in verbs} if self._dictionary else set()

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
