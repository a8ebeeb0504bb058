"""Text in a language that no model knows, marked as UD marks foreign words."""

from collections.abc import Sequence
from unicodedata import category

from udgraph.conllu import Sentence, Word
from udgraph.conllu.graph import basic_edges, store_edges
from udgraph.parse.text.passages import LONGEST_RUNNING_SENTENCE, Passage

_FINAL_MARKS = frozenset(".!?…。！？؟۔।։።။។")


class ForeignBackend:
    """Words are what spaces and punctuation set apart, and each hangs from the first as `flat`."""

    graph_labels = frozenset[str]()

    def parse_running(self, passages: Sequence[Passage]) -> list[list[Sentence]]:
        parsed = [list(map(_sentence, _split_sentences(passage.text))) for passage in passages]
        self.annotate([sentence for sentences in parsed for sentence in sentences])
        return parsed

    def split(self, passage: Passage) -> list[Passage]:
        return [passage]

    def tokenize(self, lines: Sequence[str]) -> list[Sentence]:
        return [_sentence([t for chunk in line.split() for t in _tokens(chunk)]) for line in lines]

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        for sentence in sentences:
            words = sentence.words
            root = next((word for word in words if not _is_punctuation(word.form)), words[0])
            for word in words:
                word.lemma, word.xpos, word.head = word.form, "_", root.id
                if word is not root and _is_punctuation(word.form):
                    word.upos, word.feats, word.deprel = "PUNCT", "_", "punct"
                else:
                    word.upos, word.feats, word.deprel = "X", "Foreign=Yes", "flat"
            root.head, root.deprel = 0, "root"


def copy_trees(sentences: Sequence[Sentence]) -> None:
    """A foreign sentence's graph is its tree."""
    for sentence in sentences:
        store_edges(sentence, basic_edges(sentence))


def _split_sentences(text: str) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for chunk in text.split():
        latest = sentences[-1]
        has_ended = not _FINAL_MARKS.isdisjoint(_closing_marks(latest)) and not chunk[0].islower()
        if has_ended or len(latest) >= LONGEST_RUNNING_SENTENCE:
            sentences.append([])
        sentences[-1] += _tokens(chunk)
    return sentences


def _closing_marks(tokens: list[str]) -> str:
    marks = ""
    for token in reversed(tokens[-2:]):
        if not _is_punctuation(token):
            break
        marks += token
    return marks


def _tokens(chunk: str) -> list[str]:
    """The punctuation before a word, the word, and the punctuation after it."""
    start, end = 0, len(chunk)
    while start < end and _is_punctuation(chunk[start]):
        start += 1
    while end > start and _is_punctuation(chunk[end - 1]):
        end -= 1
    return [part for part in (chunk[:start], chunk[start:end], chunk[end:]) if part]


def _is_punctuation(form: str) -> bool:
    return all(category(character)[0] == "P" for character in form)


def _sentence(forms: list[str]) -> Sentence:
    return Sentence([Word(*word) for word in enumerate(forms, 1)])
