from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from udgraph.cli.console import inputs, put, read_trees, when_invalid
from udgraph.cli.options import Files, SkipInvalid, destination
from udgraph.errors import InputError, accepted, attempts, quote
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, unless_empty

if TYPE_CHECKING:
    from udgraph.conllu import Sentence


def show(
    files: Files = None,
    sent_id: Annotated[str | None, Option(metavar="ID", help="Only this sentence.")] = None,
    output: Annotated[
        str, Option("-o", "--output", metavar="OUT.svg|OUT.html|OUT.tex", show_default=False)
    ] = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Draw trees and enhanced graphs."""
    from rich.console import Console

    from udgraph.report.draw import svg, terminal, tikz
    from udgraph.report.draw.diagram import drawable
    from udgraph.report.pages import page as pages

    formats = [Format.TEXT] if output == STANDARD_STREAM else [Format.SVG, Format.HTML, Format.TIKZ]
    content = destination(output, *formats, inputs=inputs(files)).format
    sentences = read_trees(files, skip_invalid, with_graphs=True)
    if sent_id is not None:
        sentences = _with_id(sentences, sent_id)
    sentences = accepted(attempts(drawable, sentences), when_invalid(skip_invalid))
    sentences = unless_empty(sentences, output)
    if content is Format.SVG:
        put(svg.sentence_svg(*sentences), output)
    elif content is Format.HTML:
        put(pages.sentences_page(sentences), output)
    elif content is Format.TIKZ:
        put(tikz.tikz_document(sentences), output)
    else:
        console = Console(soft_wrap=True)
        for sentence in sentences:
            with console.capture() as drawing:
                console.print(terminal.sentence_text(sentence))
            put(drawing.get())


def _with_id(sentences: Iterable["Sentence"], sent_id: str) -> Iterator["Sentence"]:
    """A sentence without an ID answers to its number."""
    for number, sentence in enumerate(sentences, 1):
        if (sentence.sent_id or str(number)) == sent_id:
            yield sentence
            return
    raise InputError(f"no sentence has the ID {quote(sent_id)}. Copy one from a # sent_id line.")
