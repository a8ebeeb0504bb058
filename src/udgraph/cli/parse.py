import gc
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

_ALLOCATIONS_OF_A_MODEL = 1_000_000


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
    keep_fields: Annotated[
        str,
        Option(
            metavar="NAME,…",
            help="Other columns or keys, which every sentence gets as comments.",
            show_default=False,
        ),
    ] = "",
    encoding: Annotated[
        str, Option(metavar="NAME", help="That of text files, such as cp1252 or utf-16.")
    ] = "utf-8",
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Parse a corpus on this Ray cluster.")
    ] = None,
) -> None:
    """Parse text into Enhanced UD graphs.

    It reads text, documents (.html, .md, .docx, .pdf, .srt, .vtt), tables (.csv, .tsv, .xlsx,
    .parquet), JSON, and folders of them. With -o FOLDER/, the same command resumes a stopped run.
    """
    from udgraph.conllu.writer import write_output
    from udgraph.corpus.cluster import cluster_map
    from udgraph.corpus.parsing import ParseJob
    from udgraph.corpus.read.corpus import InputCorpus
    from udgraph.corpus.read.source import ReadOptions
    from udgraph.parallel import parallel_map
    from udgraph.parse.pipeline import ParseOptions, Pipeline

    paths = inputs(files)
    if ranges and mode is Input.CONLLU:
        raise BadParameter("--ranges needs text to count in. CoNLL-U keeps the ranges that it has.")
    folder = Path(output) if names_folder(output) else None
    if folder and STANDARD_STREAM in paths:
        raise UdgraphError(
            f"{output}: a folder gets the output of files. Name them, or a file for -o."
        )
    kept = _field_names(keep_fields)
    reading = ReadOptions(text_field, id_field, kept, _encoding(encoding), mode, verbatim=ranges)
    corpus = InputCorpus(paths, reading, folder)
    out = None
    if not folder:
        read = [source.path for source in corpus.sources]
        out = destination(output, Format.CONLLU, inputs=read, in_place=mode is Input.CONLLU)
    models = (model,) if model else ()
    options = ParseOptions(models, language, profile, not no_enhance, ranges=ranges)
    pipeline = Pipeline(options, partial(note_parser, profile=profile, enhance=not no_enhance))
    pipeline.prepare()
    corpus.check_tables()
    is_plain = corpus.is_plain()
    if ray and is_plain and not folder:
        raise BadParameter("--ray takes a corpus: a folder, documents, JSON or a table.")
    if is_plain and (text_field or id_field or kept) and mode is not Input.CONLLU:
        warn(
            "--text-field, --id-field and --keep-fields do nothing here: the input is parsed as "
            "plain text. Give a file whose name ends in .csv, .tsv, .xlsx, .parquet or .jsonl."
        )
    if is_plain and mode is not Input.CONLLU:
        # Plain text leaves no cycles, so a collection would only walk the model's lexicons.
        gc.set_threshold(_ALLOCATIONS_OF_A_MODEL)
    mapper = partial(cluster_map, address=ray) if ray else partial(parallel_map, workers=jobs)
    job, progress = ParseJob(pipeline, mode, mapper, skip_invalid), Progress(out, skip_invalid)
    if out:
        stream = job.files(corpus.sources) if is_plain else job.corpus(corpus.parts())
        write_output(progress.follow(stream), out, replace)
    else:
        from udgraph.corpus.resuming import parse_corpus_into

        for _ in progress.follow(parse_corpus_into(Path(output), corpus, job)):
            pass
    if progress.faults:
        say(f"bad documents skipped: {progress.faults}. The rest is done.")
        raise Exit(1)


def _field_names(listed: str) -> tuple[str, ...]:
    if "=" in listed:
        message = "a comment of CoNLL-U cannot have = in its name. Rename the column."
        raise BadParameter(message, param_hint="--keep-fields")
    names = (" ".join(name.split()) for name in listed.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _encoding(name: str) -> str:
    from udgraph.corpus.read.source import encoding_named

    try:
        return encoding_named(name)
    except UdgraphError as error:
        raise BadParameter(str(error), param_hint="--encoding") from None
