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
        self._arcs: dict[int, tuple[Word, Word]] = {}
        """Dependent and head, by the dependent's `id`, which stays its own while it is here."""
        self._tokens: list[tuple[list[Word], str]] = []

    def copies(self, sentence: Sentence, words: Iterable[Word]) -> dict[int, Word]:
        """By their old ids, and not yet placed. They keep their arcs, spaces and shared tokens."""
        new = {word.id: replace(word, deps="_", misc="_", extra=()) for word in words}
        for word in new.values():
            if word.head in new:
                self.attach(word, new[word.head], word.deprel)
        for token, parts in sentence.tokens():
            kept = [new[part.id] for part in parts if part.id in new]
            if len(kept) == len(parts) > 1:
                self._tokens.append((kept, token.form))
            if kept and parts[-1].id + 1 in new and not has_space_after(token):
                kept[-1].misc = _NO_SPACE
        return new

    def attach(self, word: Word, head: Word, relation: str) -> Word:
        self._arcs[id(word)], word.deprel = (word, head), relation
        return word

    def head_of(self, word: Word) -> Word | None:
        return self._arcs.get(id(word), (word, None))[1]

    def root(self) -> Word:
        return next(word for word in self.words if not self.head_of(word))

    def dependents(self, head: Word) -> list[Word]:
        return [word for word in self.words if self.head_of(word) is head]

    def phrase(self, head: Word) -> list[Word]:
        """A word and all that depends on it, in their order."""
        inside = {id(word) for child in self.dependents(head) for word in self.phrase(child)}
        return [word for word in self.words if word is head or id(word) in inside]

    def is_free(self, words: list[Word]) -> bool:
        """Whether no multiword token binds one of the words to a word that is not among them."""
        inside = set(map(id, words))
        return all(len({id(part) in inside for part in parts}) == 1 for parts, _ in self._tokens)

    def swap_ending(self, old: Word, new: Word) -> None:
        """Put a new word for one with which a multiword token ends, letter for letter."""
        for parts, form in self._tokens:
            if parts[-1] is old and form.endswith(old.form):
                self.attach(new, self.head_of(old), old.deprel).misc = old.misc
                self.replace([old], [new])
                self.join([*parts[:-1], new], form.removesuffix(old.form) + new.form)
                return

    def join(self, words: list[Word], form: str) -> None:
        """Make the words one multiword token."""
        self._tokens.append((words, form))

    def replace(self, old: list[Word], new: list[Word]) -> None:
        """Put new words where the first of the old ones was."""
        gone = set(map(id, old))
        place = next(at for at, word in enumerate(self.words) if id(word) in gone)
        self.words = [word for word in self.words if id(word) not in gone]
        self.words[place:place] = new
        self._tokens = [token for token in self._tokens if gone.isdisjoint(map(id, token[0]))]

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
            head = self.head_of(word)
            word.head, word.deprel = (head.id, word.deprel) if head else (0, "root")
        sentence = Sentence(self.words)
        for words, form in sorted(self._tokens, key=lambda token: token[0][0].id):
            if form.lower() == (spelled := "".join(word.form for word in words)).lower():
                form = spelled  # A word's capital may have changed.
            elif words[0].form[0].isupper() != form[0].isupper():
                form = form[0].swapcase() + form[1:]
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
