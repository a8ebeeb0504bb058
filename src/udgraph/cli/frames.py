from enum import StrEnum
from typing import Annotated

from typer import Option

from udgraph.cli.console import read_trees
from udgraph.cli.options import Files, Output, Profile, SkipInvalid
from udgraph.files import STANDARD_STREAM, open_output, plain_name


class Format(StrEnum):
    TEXT = "text"
    TSV = "tsv"
    JSONL = "jsonl"


def frames(
    files: Files = None,
    chosen: Annotated[
        Format | None, Option("--format", help="By default from -o's extension, or else text.")
    ] = None,
    profile: Profile = "universal",
    output: Output = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Print each predicate with its arguments.

    Basic trees are first enhanced with the profile. A folder stands for its CoNLL-U files.
    """
    from udgraph.conllu.treebanks import find_files
    from udgraph.enhancement.enhancer import with_graphs
    from udgraph.report.frame_formats import FORMATS, TSV_HEADER, as_text, as_tsv
    from udgraph.structure.frames import frames as frames_of

    formatter = FORMATS.get(chosen or plain_name(output).rpartition(".")[2], as_text)
    paths = [str(file) for path in files or () for file in find_files(path)]
    with open_output(output) as stream:
        for number, sentence in enumerate(with_graphs(read_trees(paths, skip_invalid), profile), 1):
            if number == 1 and formatter is as_tsv:
                stream.write(TSV_HEADER)
            name = sentence.sent_id or str(number)
            stream.writelines(formatter(name, sentence, frames_of(sentence)))
