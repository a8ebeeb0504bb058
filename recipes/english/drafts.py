"""A new sentence, put together from other sentences' words and from new words."""

from collections.abc import Iterable
from dataclasses import replace

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.conllu.sentence import has_space_after

_NO_SPACE = "SpaceAfter=No"


class Draft:
    """Words may be inserted into `words` and removed from it. They get their ids at the end."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self._heads: dict[int, Word] = {}
        self._tokens: list[tuple[list[Word], str]] = []

    def copies(self, sentence: Sentence, words: Iterable[Word]) -> dict[int, Word]:
        """By their old ids, and not yet placed. They keep their arcs, spaces and shared tokens."""
        new = {word.id: replace(word, deps="_", misc="_", extra=()) for word in words}
        for word in new.values():
            if word.head in new:
                self._heads[id(word)] = new[word.head]
        for token, parts in sentence.tokens():
            kept = [new[part.id] for part in parts if part.id in new]
            if len(kept) == len(parts) > 1:
                self._tokens.append((kept, token.form))
            if kept and parts[-1].id + 1 in new and not has_space_after(token):
                kept[-1].misc = _NO_SPACE
        return new

    def attach(self, word: Word, head: Word, relation: str) -> Word:
        self._heads[id(word)], word.deprel = head, relation
        return word

    def insert(self, place: int, words: Iterable[Word], after_space: bool = True) -> None:
        """The last new word takes over the space that followed the word before them."""
        words = list(words)
        if place:
            before = self.words[place - 1]
            words[-1].misc, before.misc = before.misc, "_" if after_space else _NO_SPACE
        self.words[place:place] = words

    def finish(self, *comments: str) -> Sentence:
        for number, word in enumerate(self.words, 1):
            word.id = number
        for word in self.words:
            head = self._heads.get(id(word))
            word.head, word.deprel = (head.id, word.deprel) if head else (0, "root")
        sentence = Sentence(self.words)
        for words, form in sorted(self._tokens, key=lambda token: token[0][0].id):
            if form.lower() == (spelled := "".join(word.form for word in words)).lower():
                form = spelled  # A word's capital may have changed.
            token = MultiwordToken(words[0].id, words[-1].id, form, misc=words[-1].misc)
            sentence.multiword_tokens.append(token)
            words[-1].misc = "_"
        sentence.comments = [*comments, f"# text = {sentence.spelled_text()}"]
        return sentence


def glued(word: Word) -> Word:
    """The word, with no space after it."""
    word.misc = _NO_SPACE
    return word


def punctuation(form: str, xpos: str = "") -> Word:
    return Word(0, form, form, "PUNCT", xpos or form, deprel="punct")
