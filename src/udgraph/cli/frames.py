from enum import StrEnum
from typing import Annotated

from typer import Option

from udgraph.cli.console import inputs, read_trees
from udgraph.cli.licences import note_profile
from udgraph.cli.options import Files, OutputOption, ProfileOption, SkipInvalid, destination
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, unless_empty


class FrameFormat(StrEnum):
    TEXT = "text"
    TSV = "tsv"
    CSV = "csv"
    JSON = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"


def frames(
    files: Files = None,
    chosen: Annotated[
        FrameFormat | None, Option("--format", help="By default from -o's extension, or else text.")
    ] = None,
    profile: ProfileOption = "universal",
    output: OutputOption = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Print who did what to whom, whether it is affirmed, and who says so.

    Basic trees are first enhanced with the profile. A folder stands for its CoNLL-U files.
    """
    from udgraph.conllu.sentence import in_documents
    from udgraph.conllu.treebanks import find_files
    from udgraph.framing.frames import frames_of_trees
    from udgraph.report.tables.frames import write_frames

    paths = inputs([str(file) for path in files or () for file in find_files(path)])
    formats = [Format[choice.name] for choice in ([chosen] if chosen else FrameFormat)]
    out = destination(output, *formats, inputs=paths)
    note_profile(profile)
    trees = (
        sentence
        for path in paths
        for sentence in in_documents(read_trees([path], skip_invalid, with_graphs=True))
    )
    write_frames(frames_of_trees(unless_empty(trees, out.path), profile), out)
