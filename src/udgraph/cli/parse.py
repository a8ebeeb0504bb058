from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from udgraph.cli.console import Progress, inputs, say
from udgraph.cli.licences import note_parser
from udgraph.cli.options import Files, Jobs, SkipInvalid
from udgraph.errors import UdgraphError, warn
from udgraph.files import STANDARD_STREAM, plain_name
from udgraph.outputs import Format, format_named, names_folder, prepare_file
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
            help="Or a treebank. Alone, it picks a model.",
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
    from udgraph.conllu.writer import write_rendered
    from udgraph.corpus import cluster, corpus, folders, streams
    from udgraph.corpus.jobs import ParseJob
    from udgraph.corpus.read import inventory
    from udgraph.corpus.read.documents import check_tables
    from udgraph.parallel import parallel_map
    from udgraph.parse.numbering import numbered

    paths = inputs(files)
    fields = inventory.Fields.of(paths, text_field, id_field, mode, ranges)
    if ranges and mode is Input.CONLLU:
        raise BadParameter("--ranges needs text to count in. CoNLL-U keeps the ranges that it has.")
    is_corpus = inventory.is_corpus(paths, fields)
    to_folder = _prepare_output(output, paths, is_corpus)
    if ray and not (is_corpus or to_folder):
        raise BadParameter("--ray takes a corpus: a folder, a .jsonl file or a table.")
    if not is_corpus and (text_field or id_field) and mode is not Input.CONLLU:
        warn(
            "--text-field and --id-field do nothing here: the input is parsed as plain text. "
            "Give a file whose name ends in .csv, .tsv, .parquet or .jsonl."
        )
    check_tables(fields)
    note_parser(model, language, profile, not no_enhance)
    job = ParseJob(model, language, profile, mode, not no_enhance, skip_invalid, ranges)
    progress = Progress(paths, output)
    mapper = (
        partial(cluster.cluster_map, address=ray) if ray else partial(parallel_map, workers=jobs)
    )
    if to_folder:
        results = folders.parse_corpus_into(Path(output), paths, fields, job, mapper)
        for _ in progress.follow(results):
            pass
    elif is_corpus:
        write_rendered(progress.follow(corpus.parse_corpus(paths, fields, job, mapper)), output)
    else:
        results = streams.parse_files(paths, job, jobs, progress.skip if skip_invalid else None)
        write_rendered(numbered(progress.follow(results)), output)
    if progress.faults:
        say(f"bad documents skipped: {progress.faults}. The rest is done.")
        raise Exit(1)


def _prepare_output(output: str, paths: list[str], is_corpus: bool) -> bool:
    """Whether `-o` is a folder: if it is spelled as one or is one, or gets a corpus."""
    is_conllu = output == STANDARD_STREAM or plain_name(output).endswith(".conllu")
    if not names_folder(output) and (is_conllu or not is_corpus):
        prepare_file(output, Format.CONLLU)
        return False
    if STANDARD_STREAM in paths:
        raise UdgraphError(
            f"{output}: a folder gets the output of files. Name them, or a file for -o."
        )
    if not names_folder(output) and format_named(output):
        warn(f"{output}: this becomes a folder of CoNLL-U files. For one file, end it in .conllu.")
    return True
