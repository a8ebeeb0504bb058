"""Trims an encoder's vocabulary, which is most of a small model's size."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tokenizers import Tokenizer

from udgraph.parse.encoding import InputEncoder

_WORD_MARKS = "▁#Ġ"


def trim(
    inputs: InputEncoder, forms: Iterable[str], size: int, other_forms: Iterable[str] = ()
) -> tuple[InputEncoder, list[int]]:
    """A tokenizer of about `size` pieces, and the old id of each piece.

    It keeps the pieces of `forms`, so that they are cut as in training. Then come the single
    letters of their scripts, through which any word gets in, and then the commonest other pieces,
    first by `other_forms`.
    """
    vocabulary = inputs.tokenizer.get_vocab(with_added_tokens=False)
    pieces = {number: piece for piece, number in vocabulary.items()}
    settings = inputs.settings
    kept = {settings.start, settings.end, settings.padding, settings.unknown}
    kept.update(p for form in set(forms) for p in inputs.words([form])[0].pieces)
    alphabet = {letter for number in kept for letter in pieces[number]}
    blocks = {ord(letter) // 128 for letter in alphabet}
    for number, piece in pieces.items():
        if len(letter := piece.lstrip(_WORD_MARKS)) <= 1 and ord(letter or " ") // 128 in blocks:
            kept.add(number)
    uses: Counter[int] = Counter()
    for form, count in Counter(other_forms).items():
        uses.update(dict.fromkeys(inputs.words([form])[0].pieces, count))
    # Vocabularies list their commonest pieces first.
    for number in sorted(pieces, key=lambda number: (-uses[number], number)):
        if len(kept) < size and set(pieces[number]) <= alphabet and pieces[number][0] != "[":
            kept.add(number)
    content = json.loads(inputs.tokenizer.to_str())
    _keep_merged_parts(content["model"], vocabulary, kept)
    old_ids = sorted(kept)
    new_id = {old: new for new, old in enumerate(old_ids)}
    model = content["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [model["vocab"][old] for old in old_ids]
        model["unk_id"] = new_id[settings.unknown]
    else:
        model["vocab"] = {pieces[old]: new for old, new in new_id.items()}
    tokenizer = Tokenizer.from_str(
        json.dumps(content | {"added_tokens": [], "post_processor": None})
    )
    renumbered = {n: new_id[getattr(settings, n)] for n in ("start", "end", "padding", "unknown")}
    return InputEncoder(tokenizer, replace(settings, **renumbered)), old_ids


def _keep_merged_parts(model: dict[str, Any], vocabulary: dict[str, int], kept: set[int]) -> None:
    """Byte-pair encoding builds a piece from two others, which must stay with it."""
    if "merges" in model:
        for left, right in reversed(model["merges"]):
            if vocabulary[left + right] in kept:
                kept.update((vocabulary[left], vocabulary[right]))
        model["merges"] = [
            pair
            for pair in model["merges"]
            if {vocabulary[p] for p in (*pair, "".join(pair))} <= kept
        ]
