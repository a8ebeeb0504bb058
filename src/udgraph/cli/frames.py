from enum import StrEnum
from typing import Annotated

from typer import Option

from udgraph import outputs
from udgraph.cli.console import read_trees
from udgraph.cli.licences import note_profile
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
    from udgraph.report.frame_formats import FORMATS, TSV_HEADER, as_json, as_text, as_tsv
    from udgraph.structure.frames import frames as frames_of

    formatter = FORMATS.get(chosen or plain_name(output).rpartition(".")[2], as_text)
    contents: dict[object, outputs.Format] = {
        as_tsv: outputs.Format.TSV,
        as_json: outputs.Format.JSON,
    }
    outputs.prepare_file(output, contents.get(formatter, outputs.Format.TEXT))
    note_profile(profile)
    paths = [str(file) for path in files or () for file in find_files(path)]
    sentences = with_graphs(read_trees(paths, skip_invalid, with_graphs=True), profile)
    with open_output(output) as stream:
        for number, sentence in enumerate(sentences, 1):
            if number == 1 and formatter is as_tsv:
                stream.write(TSV_HEADER)
            name = sentence.sent_id or str(number)
            stream.writelines(formatter(name, sentence, frames_of(sentence)))
