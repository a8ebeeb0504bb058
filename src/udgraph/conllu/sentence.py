"""A sentence: its words, empty nodes, multiword tokens and comments."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter

from udgraph.conllu.nodes import EmptyNode, MultiwordToken, NodeId, Word, attribute, link
from udgraph.display import renderers
from udgraph.errors import InputError, UdgraphError, error_at, expect, quote

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
FIELD_PREFIX = "# field::"
"""Opens the comment for a column that `parse --keep-fields` carried over."""

_WORD_FIELDS = attrgetter(*(column.name for column in fields(Word)))


@dataclass(slots=True)
class Sentence:
    """One sentence. `words[i]` has the id `i + 1`, and comments are kept verbatim, with `#`."""

    words: list[Word]
    comments: list[str] = field(default_factory=list)
    multiword_tokens: list[MultiwordToken] = field(default_factory=list)
    empty_nodes: list[EmptyNode] = field(default_factory=list)
    columns: tuple[str, ...] | None = None
    """The `global.columns` of a CoNLL-U Plus file."""
    source: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    doc_id: str | None = field(default=None, compare=False)
    """The ID of its document, which a file gives only before that document's first sentence."""
    language: str | None = field(default=None, compare=False)
    """The one in which a parser took it to be. It is not written."""

    def __post_init__(self) -> None:
        if self.words == []:  # A stream makes many of these, and adds their words later.
            return
        expect(self.words, Sequence, "words", "a list of Words")
        for word in self.words:
            expect(word, Word, "each of words", "a Word")
        self.linked()

    @property
    def sent_id(self) -> str | None:
        """The value of `# sent_id`, if there is one."""
        return self.comment("sent_id")

    @property
    def text(self) -> str:
        """The `# text` comment or, without one, the text that the tokens spell."""
        return self.comment("text") or self.spelled_text()

    @property
    def start(self) -> int | None:
        """The offset of its first word in the text that was parsed. None if it is unknown."""
        return self.words[0].start if self.words else None

    @property
    def end(self) -> int | None:
        """The offset after its last word, so that `text[start:end]` is the sentence."""
        return self.words[-1].end if self.words else None

    @property
    def fields(self) -> dict[str, str]:
        """The columns that `parse --keep-fields` carried over from its document, by name."""
        kept = (line for line in self.comments if line.startswith(FIELD_PREFIX))
        pairs = (line.removeprefix(FIELD_PREFIX).partition("=") for line in kept)
        return {name.strip(): value.strip() for name, _, value in pairs}

    @property
    def starts_paragraph(self) -> bool:
        """Whether it has `# newpar` or `# newdoc`."""
        return any(line[1:].lstrip().startswith(("newpar", "newdoc")) for line in self.comments)

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        for line in self.comments:
            if key in line:
                name, _, value = line[1:].partition("=")
                if name.strip() == key:
                    return value.strip()
        return None

    def tokens(self) -> Iterator[tuple[Word | MultiwordToken, list[Word]]]:
        """Each token of the text, with the words that it stands for."""
        ranges = {token.first: token for token in self.multiword_tokens}
        covered = 0
        for word in self.words:
            if token := ranges.get(word.id):
                covered = token.last
                yield token, self.words[token.first - 1 : token.last]
            elif word.id > covered:
                yield word, [word]

    def spelled_text(self) -> str:
        """The tokens, with a space after each that has no `SpaceAfter=No`."""
        return "".join(
            token.form + " " * has_space_after(token) for token, _ in self.tokens()
        ).rstrip()

    def nodes(self) -> list[tuple[NodeId, Word | EmptyNode]]:
        """Words and empty nodes with their ids, in the order of the sentence."""
        nodes: list[tuple[NodeId, Word | EmptyNode]] = [((w.id, 0), w) for w in self.words]
        if self.empty_nodes:
            nodes += [(node.id, node) for node in self.empty_nodes]
            nodes.sort(key=lambda pair: pair[0])
        return nodes

    def copy(self) -> "Sentence":
        """A copy that shares nothing mutable with this sentence."""
        words = [Word(*_WORD_FIELDS(word)) for word in self.words]  # `copy` is much slower.
        for word, original in zip(words, self.words, strict=True):
            if hasattr(original, "_range"):
                word._put(*original._range)
        return replace(
            self,
            words=words,
            comments=list(self.comments),
            multiword_tokens=[copy(token) for token in self.multiword_tokens],
            empty_nodes=[copy(node) for node in self.empty_nodes],
        )

    def to_conllu(self) -> str:
        """Its lines of CoNLL-U, with the empty line that ends them."""
        from udgraph.conllu.writer import to_conllu

        return to_conllu(self)

    def linked(self) -> "Sentence":
        """This sentence, once each of its nodes can find its neighbours through it.

        Public functions do this last. Streams do without, since only the collector frees a cycle.
        """
        link([*self.words, *self.empty_nodes], self)
        return self

    def add_columns(self, *names: str) -> None:
        """Make sure that a CoNLL-U Plus sentence is written with these standard columns."""
        if self.columns:
            self.columns += tuple(name for name in names if name not in self.columns)

    def line_of(self, word: int) -> int:
        """The line of a word in the sentence's file; of the sentence itself for word 0."""
        line = self.line
        if line and word:
            line += len(self.comments) + word - 1
            line += sum(token.first <= word for token in self.multiword_tokens)
            line += sum(node.id[0] < word for node in self.empty_nodes)
        return line

    def error(
        self, message: str, word: int = 0, kind: type[UdgraphError] = InputError
    ) -> UdgraphError:
        """An error that names this sentence, at the line of one of its words if given."""
        name = self.sent_id or self.text
        return error_at(self.source, self.line_of(word), f"sentence {quote(name)}: {message}", kind)

    def _repr_svg_(self) -> str:
        return renderers["sentence"](self)


def in_documents(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A file's sentences, each with the `doc_id` of the latest `# newdoc`."""
    latest = None
    for sentence in sentences:
        for line in sentence.comments:
            if "newdoc" in line and line[1:].lstrip().startswith("newdoc"):
                latest = line.partition("=")[2].strip() or None
        sentence.doc_id = latest
        yield sentence


def has_space_after(token: Word | MultiwordToken) -> bool:
    return attribute(token.misc, "SpaceAfter") != "No"
