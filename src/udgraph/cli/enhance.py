from typing import Annotated

from typer import BadParameter, Option

from udgraph.cli.console import Progress, inputs, say
from udgraph.cli.licences import note_profile
from udgraph.cli.options import (
    Files,
    Jobs,
    OutputOption,
    ProfileOption,
    Replace,
    SkipInvalid,
    destination,
)
from udgraph.errors import UdgraphError
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, is_among


def enhance(
    files: Files = None,
    profile: ProfileOption = "universal",
    keep: Annotated[
        bool, Option("--keep", help="Leave each sentence that has a graph exactly as it is.")
    ] = False,
    add: Annotated[
        str | None,
        Option(metavar="TYPES", help="Add these enhancements to the graphs that are there."),
    ] = None,
    replace: Replace = False,
    labels: Annotated[
        str | None,
        Option(metavar="FILE", help="Use only the labels of edeprels.json, or of a plain list."),
    ] = None,
    relativisers: Annotated[
        str,
        Option(metavar="LEMMA,…", help="Relativisers that lack PronType=Rel.", show_default=False),
    ] = "",
    rules_only: Annotated[
        bool, Option("--rules-only", help="Keep every candidate edge, with its commonest label.")
    ] = False,
    threshold: Annotated[
        float | None,
        Option(min=0, max=1, metavar="P", help="The least probability of an edge to keep."),
    ] = None,
    only: Annotated[
        str | None,
        Option(
            metavar="TYPES",
            help="With commas between: case, governors, dependents, control, relative, gapping.",
        ),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Note each edge's rule and probability in MISC.")
    ] = False,
    jobs: Jobs = 1,
    output: OutputOption = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Give basic trees their enhanced graphs."""
    from udgraph.conllu.writer import write_output
    from udgraph.corpus.enhancing import enhance_files
    from udgraph.enhancement.enhancer import EnhanceOptions, label_registry, listed
    from udgraph.enhancement.summary import EnhanceSummary
    from udgraph.models.choice import profile_meant

    made, added = _enhancements(only, "--only"), _enhancements(add, "--add")
    if add is not None and (keep or only is not None):
        raise BadParameter("--add changes existing graphs, and takes no --keep or --only.")
    if labels is not None and is_among(output, [labels]):
        raise UdgraphError(f"{output}: this is the file of labels. Give -o another name.")
    paths = inputs(files)
    checked = destination(output, Format.CONLLU, inputs=paths, in_place=True)
    profile = profile_meant(profile)
    note_profile(profile)
    options = EnhanceOptions(
        only=made,
        threshold=threshold,
        rules_only=rules_only,
        explain=explain,
        keep=keep,
        add=added,
        registry=label_registry(labels, profile),
        relativisers=listed(relativisers, "--relativisers", "a lemma"),
    )
    summary = EnhanceSummary()
    outcomes = enhance_files(paths, profile, options, jobs, summary)
    sentences = Progress(checked, skip_invalid).follow(outcomes)
    may_change = replace or (checked.is_input and (keep or add is not None))
    write_output(sentences, checked, may_change)
    for message in filter(None, (summary.headline(), *summary.warnings())):
        say(message)


def _enhancements(names: str | None, flag: str) -> frozenset[str] | None:
    from udgraph.enhancement.enhancer import enhancement_names

    try:
        return enhancement_names(names, flag)
    except UdgraphError as error:
        raise BadParameter(str(error), param_hint=flag) from error
