"""The text that the segmenter learns from, with what happens at each character.

Treebanks keep no line breaks, so a `Typesetter` also sets their sentences as documents have them:
wrapped, under headings, in lists and with note marks.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.treebanks import is_synthetic, paragraphs
from udgraph.models.networks.runtime import Array
from udgraph.parallel import batched
from udgraph.parse.segment.characters import feature_hashes
from udgraph.parse.segment.multiword import BREAK, Edit, edit_of, lower_case, outputs
from udgraph.parse.text.line_breaks import break_hashes
from udgraph.train.data.lexicons import commonest
from udgraph.train.layers import IGNORED

TOKEN_END, SENTENCE_END = 0, 2

_LONGEST_PASSAGE = 4000
_SAMPLE_SENTENCES = 1000

_LONGEST_HEADING = 70
_LONGEST_ITEM = 130
_BULLETS = "----***••+–◦▪‣"
_NUMBERS = ("{n}.", "{n}.", "{n}.", "{n})", "({n})", "{letter})", "({letter})", "{letter}.")
_NOTES = ("[|{n}|]", "[|{n}|]", "[|{n}|]", "[|{n}|]|[|{m}|]", "[|{letter}|]", "[|{word} |{n}|]")
_LONG_WORD = re.compile(r"(?<= )[^\W\d_]{6,}(?= [^\W_])")
_SAMPLE_CHARACTERS = 200_000
_MARKS = re.compile(r"^\W+(?= )|\W\[\d\]", re.MULTILINE)
_VOWELS = "aeiouy"


class LabelledPassage(NamedTuple):
    text: str
    targets: Array
    """[characters, 3]: whether a token ends, the `Edit`, and whether a sentence ends."""


def passages(sentences: list[Sentence]) -> list[LabelledPassage]:
    natural = [sentence for sentence in sentences if not is_synthetic(sentence)]
    is_spaced = has_spaces(natural)  # Chinese has none between its sentences either.
    return [
        _passage(run, is_spaced)
        for paragraph in paragraphs(natural)
        for run in batched(paragraph, lambda s: sum(len(w.form) for w in s.words), _LONGEST_PASSAGE)
    ]


def one_by_one(sentences: list[Sentence]) -> list[LabelledPassage]:
    return [_passage([sentence], True) for sentence in sentences if not is_synthetic(sentence)]


def _joined(parts: Sequence[LabelledPassage], gap: str) -> LabelledPassage:
    between = np.full((len(gap), 3), (0, Edit.COPY, IGNORED), np.int8)
    targets = [rows for part in parts for rows in (between, part.targets)][1:]
    return LabelledPassage(gap.join(part.text for part in parts), np.concatenate(targets))


def has_spaces(sentences: list[Sentence]) -> bool:
    spaces = [has_space_after(w) for s in sentences[:_SAMPLE_SENTENCES] for w in s.words]
    return 2 * sum(spaces) > len(spaces)


def difficulty(sentences: list[Sentence]) -> float:
    """The share of words that neither spaces, punctuation nor a short list would delimit."""
    chunks: Counter[tuple[str, ...]] = Counter()
    for sentence in sentences[:: len(sentences) // _SAMPLE_SENTENCES + 1]:
        chunk: list[str] = []
        for token, words in sentence.tokens():
            chunk += [word.form.lower() for word in words if any(map(str.isalpha, word.form))]
            if has_space_after(token) or not token.form[-1].isalpha():
                chunks[tuple(chunk)] += 1
                chunk = []
    rare = (chunk for chunk, count in chunks.items() if count == 1)
    hard = sum(len(chunk) for chunk in rare if len(chunk) > 1 or " " in "".join(chunk))
    return hard / max(sum(len(chunk) * count for chunk, count in chunks.items()), 1)


def _passage(sentences: list[Sentence], is_spaced: bool) -> LabelledPassage:
    parts: list[str] = []
    size = 0
    token_ends, sentence_ends = [], []
    edits: dict[int, Edit] = {}
    for sentence in sentences:
        for token, words in sentence.tokens():
            form = " ".join(token.form.split()) or "_"
            if len(words) > 1:
                lower, expansion = lower_case(form), BREAK.join(word.form for word in words)
                token_edits = map(edit_of, lower, outputs(lower, lower_case(expansion)))
                edits.update(enumerate(token_edits, size))
            token_ends.append(size + len(form) - 1)
            is_last = words[-1] is sentence.words[-1]
            parts.append(form + " " * (has_space_after(token) and (is_spaced or not is_last)))
            size += len(parts[-1])
        sentence_ends.append(token_ends[-1])
    targets = np.full((size, 3), (0, Edit.COPY, IGNORED), np.int8)
    targets[token_ends] = 1, Edit.COPY, 0
    targets[list(edits), 1] = list(edits.values())
    targets[sentence_ends, SENTENCE_END] = 1
    text = "".join(parts).removesuffix(" ")
    return LabelledPassage(text, targets[: len(text)])


class Typesetter:
    def __init__(self, sentences: Sequence[LabelledPassage]) -> None:
        """Each passage is one sentence, in the order of the treebank."""
        self._characters = sum(len(sentence.text) for sentence in sentences)
        self._sentences, self._random = sentences, random.Random()
        self._words = {word for s in sentences for word in re.findall(r"\w+", s.text.lower())}
        self._items = [s for s in sentences if 3 < len(s.text) < _LONGEST_ITEM] or sentences
        self._headings = [s for s in self._items if len(s.text) < _LONGEST_HEADING] or self._items

    def passages(self, characters: int, generator: random.Random) -> Iterator[LabelledPassage]:
        """Paragraphs, of about so many characters in all."""
        self._random = generator
        kinds = (self._wrapped_prose, self._headed_prose, self._list, self._short_lines)
        while characters > 0:
            (make,) = self._random.choices(kinds, (4, 4, 3, 1))
            passage = make(self._width())
            characters -= len(passage.text)
            yield passage

    def features(self) -> list[Array]:
        """The features of line breaks and of marks, which the treebank's text lacks."""
        sample = self.passages(min(self._characters, _SAMPLE_CHARACTERS), random.Random(0))
        texts = [passage.text for passage in sample]
        breaks = np.concatenate([break_hashes(text) for text in texts])
        marks = " ".join(mark for text in texts for mark in _MARKS.findall(text))
        return [commonest(hashes, hashes.size) for hashes in (breaks, feature_hashes(marks))]

    def _wrapped_prose(self, width: int) -> LabelledPassage:
        return self._wrapped(self._prose(self._random.randint(1, 4)), width or 72)

    def _headed_prose(self, width: int) -> LabelledPassage:
        headings = [self._heading() for _ in range(self._random.choice((1, 1, 2)))]
        prose = self._wrapped(self._prose(self._random.randint(1, 3)), width)
        before = [self._wrapped(self._prose(1), width)] if self._chance(0.25) else []
        return _joined([*before, *headings, prose], "\n")

    def _list(self, width: int) -> LabelledPassage:
        pick = self._random.choice
        style, has_stops = pick(_NUMBERS if self._chance(0.4) else _BULLETS), self._chance(0.3)
        lines = [self._heading()] if self._chance(0.3) else []
        for number in range(pick((1, 1, 1, 4, 8)), 99)[: self._random.randint(2, 4)]:
            marker = style.format(n=number, letter=chr(ord("a") + number - 1))
            item = pick(pick((self._items, self._headings)))
            item = _joined([_marker(marker), item if has_stops else _without_stop(item)], " ")
            lines.append(self._wrapped(item, width))
        after = [self._wrapped(self._prose(1), width)] if self._chance(0.3) else []
        return _joined([*lines, *after], "\n")

    def _short_lines(self, _: int) -> LabelledPassage:
        lines = self._random.choices(self._headings, k=self._random.randint(2, 4))
        return _joined([_capitalised(_without_stop(line)) for line in lines], "\n")

    def _heading(self) -> LabelledPassage:
        heading = _capitalised(_without_stop(self._random.choice(self._headings)))
        if self._chance(0.3):
            heading = _recased(heading, self._random.choice((str.title, str.title, str.upper)))
        if self._chance(0.35):
            return _joined([_marker("#" * self._random.randint(1, 4), is_whole=True), heading], " ")
        return heading

    def _prose(self, length: int) -> LabelledPassage:
        """Sentences that end in a stop, so that only a line break could be mistaken."""
        start = self._random.randrange(len(self._sentences))
        following = self._sentences[start : start + 4 * length]
        chosen = [s for s in following if not s.text[-1].isalnum()][:length] or following[:1]
        return _joined([self._noted(self._abbreviated(sentence)) for sentence in chosen], " ")

    def _noted(self, sentence: LabelledPassage) -> LabelledPassage:
        """With a note mark: "It fell in 1902.[3]"."""
        if not self._chance(0.08):
            return sentence
        commas = [match.end() for match in re.finditer(r"\w,(?= )", sentence.text)]
        pick, number = self._random.choice, self._random.randint(1, self._random.choice((9, 120)))
        word = pick(re.findall(r"\w+", sentence.text.lower()) or ["n"])
        note = pick(_NOTES).format(n=number, m=number + 1, letter=pick("abcd"), word=word)
        if self._chance(0.1):
            note = f"[|{word} |{pick(re.findall(r'[a-z]+', sentence.text) or [word])}|]"
        place = pick(commas) if commas and self._chance(0.3) else len(sentence.text)
        noted = _spliced(sentence, place, place, _tokens(note.split("|")))
        noted.targets[:, SENTENCE_END] = np.minimum(noted.targets[:, SENTENCE_END], 0)
        noted.targets[-1, SENTENCE_END] = 1
        return noted

    def _abbreviated(self, sentence: LabelledPassage) -> LabelledPassage:
        """With a word cut short before a small letter or a number: "the est. cost", "Fig. 2"."""
        matches = list(_LONG_WORD.finditer(sentence.text))
        if not (matches and self._chance(0.07)):
            return sentence
        start, end = self._random.choice(matches).span()
        short = sentence.text[start : start + self._random.choice((2, 3, 3, 4, 4, 5))].rstrip(
            _VOWELS
        )
        if len(short) < 2 or short.lower() in self._words:
            return sentence
        if sentence.text[end + 1].isupper() or self._chance(0.4):
            short = self._random.choice((short, short.capitalize()))
            tokens = [f"{short}. ", str(self._random.randint(1, 40))]
        else:
            tokens = [f"{short}."]
        return _spliced(sentence, start, end, _tokens(tokens))

    def _width(self) -> int:
        """0 for text that is not wrapped."""
        return self._random.choice((0, 0, 0, 72, 80, *self._random.sample(range(30, 105), 3)))

    def _wrapped(self, passage: LabelledPassage, width: int) -> LabelledPassage:
        """In a proportional font, as in a PDF, a line holds more letters or fewer."""
        slack = self._random.choice((0, 0, 0.12))
        letters, start = list(passage.text), 0
        while width and len(letters) - start > (room := self._room(width, slack)):
            end = passage.text.rfind(" ", start, start + room + 1)
            if end < 0 and (end := passage.text.find(" ", start)) < 0:
                break
            letters[end], start = "\n", end + 1
        return passage._replace(text="".join(letters))

    def _room(self, width: int, slack: float) -> int:
        return round(width * (1 - slack * self._random.random()))

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def _tokens(forms: list[str]) -> LabelledPassage:
    """Tokens that end no sentence. A form may end in the space that follows it."""
    text = "".join(forms)
    targets = np.full((len(text), 3), (0, Edit.COPY, IGNORED), np.int8)
    ends = np.cumsum([len(form) for form in forms]) - [1 + form.endswith(" ") for form in forms]
    targets[ends] = 1, Edit.COPY, 0
    return LabelledPassage(text, targets)


def _marker(text: str, is_whole: bool = False) -> LabelledPassage:
    """Whether "1." is one token or two is left to the treebank."""
    marker = _tokens([text])
    if not is_whole:
        marker.targets[:-1] = IGNORED, Edit.COPY, 0
    return marker


def _spliced(
    passage: LabelledPassage, start: int, end: int, new: LabelledPassage
) -> LabelledPassage:
    text, targets = passage
    parts = (
        LabelledPassage(text[:start], targets[:start]),
        new,
        LabelledPassage(text[end:], targets[end:]),
    )
    return _joined(parts, "")


def _without_stop(sentence: LabelledPassage) -> LabelledPassage:
    size = len(sentence.text.rstrip(" .!"))
    if not size or not sentence.targets[size - 1, TOKEN_END]:
        return sentence
    targets = sentence.targets[:size].copy()
    targets[-1, SENTENCE_END] = 1
    return LabelledPassage(sentence.text[:size], targets)


def _capitalised(passage: LabelledPassage) -> LabelledPassage:
    return _recased(passage, lambda text: text[0].upper() + text[1:])


def _recased(passage: LabelledPassage, change: Callable[[str], str]) -> LabelledPassage:
    text = change(passage.text)
    return passage._replace(text=text) if len(text) == len(passage.text) else passage
