from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from udgraph.cli.console import Progress, inputs, say
from udgraph.cli.licences import note_parser
from udgraph.cli.options import Files, Jobs, Replace, SkipInvalid, destination
from udgraph.errors import UdgraphError, warn
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, names_folder
from udgraph.parse.text.passages import Input


def parse(
    files: Files = None,
    model: Annotated[
        str | None,
        Option(
            "-m",
            "--model",
            metavar="MODEL",
            help="One from `udgraph models`, a folder, a hub repository or a .udpipe file.",
        ),
    ] = None,
    language: Annotated[
        str | None,
        Option(
            "-l",
            "--language",
            metavar="LANG",
            help="Or a treebank. Without it, each paragraph's language is told from its text.",
        ),
    ] = None,
    profile: Annotated[
        str | None,
        Option("--profile", metavar="PROFILE", help="The enhancer's; the language's by default."),
    ] = None,
    mode: Annotated[
        Input,
        Option("--input", help="Running text, a sentence a line, a line of words, or CoNLL-U."),
    ] = Input.TEXT,
    no_enhance: Annotated[bool, Option("--no-enhance", help="Give basic trees only.")] = False,
    ranges: Annotated[
        bool, Option("--ranges", help="Write each token's offsets in its document into MISC.")
    ] = False,
    jobs: Jobs = 1,
    output: Annotated[
        str,
        Option(
            "-o",
            "--output",
            metavar="FILE.conllu|FOLDER/",
            help="In place of standard output.",
            show_default=False,
        ),
    ] = STANDARD_STREAM,
    replace: Replace = False,
    skip_invalid: SkipInvalid = False,
    text_field: Annotated[
        str | None,
        Option(metavar="NAME", help="A table's column, or a JSON key.", show_default="text"),
    ] = None,
    id_field: Annotated[
        str | None, Option(metavar="NAME", help="That of the documents' IDs.", show_default="id")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Parse a corpus on this Ray cluster.")
    ] = None,
) -> None:
    """Parse text into Enhanced UD graphs.

    A folder, or a .jsonl, .csv, .tsv or .parquet file, is a corpus.
    With -o FOLDER/, the same command resumes it.
    """
    from udgraph.conllu.writer import write_output
    from udgraph.corpus.cluster import cluster_map
    from udgraph.corpus.folders import parse_corpus_into
    from udgraph.corpus.parsing import ParseJob
    from udgraph.corpus.read import inventory
    from udgraph.corpus.read.documents import check_tables
    from udgraph.parallel import parallel_map
    from udgraph.parse.pipeline import ParseOptions, Pipeline

    paths = inputs(files)
    fields = inventory.Fields.of(paths, text_field, id_field, mode, ranges)
    if ranges and mode is Input.CONLLU:
        raise BadParameter("--ranges needs text to count in. CoNLL-U keeps the ranges that it has.")
    is_corpus = inventory.is_corpus(paths, fields)
    to_folder = names_folder(output)
    if to_folder and STANDARD_STREAM in paths:
        raise UdgraphError(
            f"{output}: a folder gets the output of files. Name them, or a file for -o."
        )
    if ray and not (is_corpus or to_folder):
        raise BadParameter("--ray takes a corpus: a folder, a .jsonl file or a table.")
    if not is_corpus and (text_field or id_field) and mode is not Input.CONLLU:
        warn(
            "--text-field and --id-field do nothing here: the input is parsed as plain text. "
            "Give a file whose name ends in .csv, .tsv, .parquet or .jsonl."
        )
    check_tables(fields)
    models = (model,) if model else ()
    options = ParseOptions(models, language, profile, not no_enhance, ranges=ranges)
    pipeline = Pipeline(options, partial(note_parser, profile=profile, enhance=not no_enhance))
    mapper = partial(cluster_map, address=ray) if ray else partial(parallel_map, workers=jobs)
    job = ParseJob(pipeline, mode, mapper, skip_invalid)
    if to_folder:
        pipeline.prepare()
        progress = Progress(None, skip_invalid)
        for _ in progress.follow(parse_corpus_into(Path(output), paths, fields, job)):
            pass
    else:
        sources = inventory.list_files(paths, None, fields).values() if is_corpus else paths
        out = destination(output, Format.CONLLU, inputs=[*sources], in_place=mode is Input.CONLLU)
        pipeline.prepare()
        progress = Progress(out, skip_invalid)
        stream = job.corpus(paths, fields) if is_corpus else job.files(paths)
        write_output(progress.follow(stream), out, replace)
    if progress.faults:
        say(f"bad documents skipped: {progress.faults}. The rest is done.")
        raise Exit(1)
