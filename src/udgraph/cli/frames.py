from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from udgraph import outputs
from udgraph.cli.console import inputs, read_trees
from udgraph.cli.licences import note_profile
from udgraph.cli.options import Files, OutputOption, ProfileOption, SkipInvalid
from udgraph.files import STANDARD_STREAM, open_output, plain_name


class FrameFormat(StrEnum):
    TEXT = "text"
    TSV = "tsv"
    CSV = "csv"
    JSON = "jsonl"
    PARQUET = "parquet"


def frames(
    files: Files = None,
    chosen: Annotated[
        FrameFormat | None, Option("--format", help="By default from -o's extension, or else text.")
    ] = None,
    profile: ProfileOption = "universal",
    output: OutputOption = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Print each predicate with its arguments.

    Basic trees are first enhanced with the profile. A folder stands for its CoNLL-U files.
    """
    from udgraph.conllu.sentence import in_documents
    from udgraph.conllu.treebanks import find_files
    from udgraph.enhancement.enhancer import with_graphs
    from udgraph.framing.frames import frames as frames_of
    from udgraph.report.tables.frames import CSV_HEADER, FORMATS, TSV_HEADER, rows_of, write_parquet

    chosen = chosen or _named_by(output)
    if chosen is FrameFormat.PARQUET and (
        output == STANDARD_STREAM or plain_name(output) != Path(output).name
    ):
        raise BadParameter("Parquet needs a file, and compresses itself. Give -o NAME.parquet.")
    outputs.prepare_file(output, outputs.Format[chosen.name])
    note_profile(profile)
    paths = [str(file) for path in files or () for file in find_files(path)]
    trees = (
        sentence
        for path in inputs(paths)
        for sentence in in_documents(read_trees([path], skip_invalid, with_graphs=True))
    )
    found = (
        (sentence.sent_id or str(number), sentence, frames_of(sentence, profile))
        for number, sentence in enumerate(with_graphs(trees, profile), 1)
    )
    if chosen is FrameFormat.PARQUET:
        write_parquet((row for name, _, own in found for row in rows_of(own, name)), output)
        return
    with open_output(output) as stream:
        stream.write(CSV_HEADER if chosen is FrameFormat.CSV else "")
        for number, (name, sentence, own) in enumerate(found):
            if not number and chosen is FrameFormat.TSV:
                stream.write(TSV_HEADER)
            stream.writelines(FORMATS[chosen](name, sentence, own))


def _named_by(output: str) -> FrameFormat:
    extension = plain_name(output).rpartition(".")[2].lower()
    return FrameFormat(extension) if extension in list(FrameFormat) else FrameFormat.TEXT
