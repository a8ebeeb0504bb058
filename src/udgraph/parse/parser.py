"""The pipeline as the library offers it: strings in, lists of sentences out."""

from collections.abc import Iterable, Iterator

from udgraph.conllu import Sentence
from udgraph.conllu.reader import sentences_in
from udgraph.errors import InputError, UdgraphError, accepted, expect, wrong_type
from udgraph.files import PATH_TYPES, StrPath
from udgraph.parse.pipeline import ParseOptions, Pipeline, numbered
from udgraph.parse.text.passages import Document, Input


class Parser:
    """Call it on text. Get one from `udgraph.load`.

    Threads may share it. A pickle holds only the arguments of `load`, so the process that opens
    it needs the same model.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def __call__(self, text: str, input: str = "text") -> list[Sentence]:
        """Parse running `text`, sentences as `lines`, lines of `words`, or `conllu`."""
        expect(text, str, "text", "a string")
        return self._parse_one(Document("", text, "the text"), _mode(input))

    def pipe(self, texts: Iterable[str], input: str = "text") -> Iterator[list[Sentence]]:
        """What a call gives for each text, in order. Short texts share a batch, which is faster.

        It reads one batch ahead. A bad text raises its error after those before it are given.
        """
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise wrong_type(texts, "texts", "a list or stream of strings")
        return self._parse_many(texts, _mode(input))

    def reparse(self, sentences: StrPath | Iterable[Sentence]) -> list[Sentence]:
        """Copies that keep their words, comments and MISC, and are annotated afresh."""
        copies = [sentence.copy() for sentence in sentences_in(sentences, "sentences")]
        return self._parse_one(Document("", "", "the text", sentences=copies), Input.CONLLU)

    def _parse_one(self, document: Document, mode: Input) -> list[Sentence]:
        _, sentences = next(self._pipeline.run([document], mode, self._pipeline.parse))
        return _finished(sentences)

    def _parse_many(self, texts: Iterable[str], mode: Input) -> Iterator[list[Sentence]]:
        mistyped: list[UdgraphError] = []

        def documents() -> Iterator[Document]:
            for number, text in enumerate(texts, 1):
                if not isinstance(text, str):
                    mistyped.append(wrong_type(text, f"text {number:,}", "a string"))
                    return
                yield Document("", text, f"text {number:,}")

        for document, sentences in self._pipeline.run(documents(), mode, self._pipeline.parse):
            try:
                yield _finished(sentences)
            except UdgraphError as error:
                raise type(error)(f"{document.place}: {error}") from None
        if mistyped:
            raise mistyped[0]


def load(
    model: StrPath | None = None,
    *,
    language: str | None = None,
    profile: StrPath | None = None,
    enhance: bool = True,
) -> Parser:
    """Load an installed model, a folder, a Hugging Face repository or a `.udpipe` file.

    Without `language`, which may also name a treebank, the parser tells each paragraph's. Without
    `model`, it uses the most accurate installed model for each language, and `en` for English.
    """
    expect(model, (*PATH_TYPES, type(None)), "model", "a name or a path")
    expect(language, str | None, "language", "a language's code, such as 'en'")
    pipeline = Pipeline(ParseOptions((model,) if model else (), language, profile, enhance))
    pipeline.open()
    return Parser(pipeline)


def _mode(input: str) -> Input:
    expect(input, str, "input", "a string")
    if input not in list(Input):
        raise InputError(f"there is no input {input!r}. Choose from: {', '.join(Input)}.")
    return Input(input)


def _finished(sentences: Iterable[Sentence | UdgraphError]) -> list[Sentence]:
    return [sentence.linked() for sentence in accepted(numbered(sentences))]
