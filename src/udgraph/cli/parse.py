from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from udgraph.cli.console import Progress, inputs, say
from udgraph.cli.options import Files, Jobs, Output, SkipInvalid
from udgraph.files import STANDARD_STREAM, plain_name
from udgraph.parse.passages import Input


def parse(
    files: Files = None,
    model: Annotated[
        str | None,
        Option(
            "-m",
            "--model",
            metavar="MODEL",
            help="en (the default), en-fast, multi, a folder, a hub repository or a .udpipe file.",
        ),
    ] = None,
    language: Annotated[
        str | None, Option("-l", "--language", metavar="LANG", help="Alone, it picks a model.")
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
    jobs: Jobs = 1,
    output: Output = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
    text_field: Annotated[str, Option(metavar="NAME", help="In JSON Lines.")] = "text",
    id_field: Annotated[str, Option(metavar="NAME", help="In JSON Lines.")] = "id",
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Parse a corpus on this Ray cluster.")
    ] = None,
) -> None:
    """Parse text into Enhanced UD graphs.

    A folder or a .jsonl file is a corpus. With -o FOLDER, the same command resumes it.
    """
    from udgraph.batch import cluster, corpus, documents, streams
    from udgraph.batch.jobs import ParseJob, numbered
    from udgraph.conllu.writer import write_rendered
    from udgraph.parallel import parallel_map

    paths, progress = inputs(files), Progress()
    job = ParseJob(model, language, profile, mode, not no_enhance, skip_invalid)
    if not documents.is_corpus(paths):
        if ray:
            raise BadParameter("--ray takes a corpus: a folder or a .jsonl file.")
        results = streams.parse_files(paths, job, jobs)
        write_rendered(numbered(progress.follow(results, output == STANDARD_STREAM)), output)
        return
    fields = documents.Fields(text_field, id_field)
    mapper = (
        partial(cluster.cluster_map, address=ray) if ray else partial(parallel_map, workers=jobs)
    )
    if output == STANDARD_STREAM or plain_name(output).endswith(".conllu"):
        results = corpus.parse_corpus(paths, fields, job, mapper)
        write_rendered(progress.follow(results, output == STANDARD_STREAM), output)
    else:
        results = corpus.parse_corpus_into(Path(output), paths, fields, job, mapper)
        for _ in progress.follow(results, prints_results=False):
            pass
    if progress.faults:
        say(f"bad documents skipped: {progress.faults}. The rest is done.")
        raise Exit(1)
