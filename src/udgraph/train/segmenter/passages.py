"""Treebank text as the segmenter learns it: each character with what happens there."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udgraph.conllu import Sentence
from udgraph.conllu.sentence import has_space_after
from udgraph.conllu.treebanks import is_synthetic, paragraphs
from udgraph.models.networks.runtime import Array
from udgraph.parallel import batched
from udgraph.parse.segment.multiword import BREAK, Edit, edit_of, lower_case, outputs
from udgraph.train.layers import IGNORED

TOKEN_END, SENTENCE_END = 0, 2

_LONGEST = 4000
_SAMPLE_SENTENCES = 1000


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
        for run in batched(paragraph, lambda s: sum(len(w.form) for w in s.words), _LONGEST)
    ]


def one_by_one(sentences: list[Sentence]) -> list[LabelledPassage]:
    return [_passage([sentence], True) for sentence in sentences if not is_synthetic(sentence)]


def joined(parts: Sequence[LabelledPassage], gap: str) -> LabelledPassage:
    between = np.full((len(gap), 3), (0, Edit.COPY, IGNORED), np.int8)
    targets = [own for part in parts for own in (between, part.targets)][1:]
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
                own = map(edit_of, lower, outputs(lower, lower_case(expansion)))
                edits.update(enumerate(own, size))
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
