from dataclasses import replace
from typing import Annotated

from typer import BadParameter, Option

from udgraph.cli.console import Progress, inputs, say
from udgraph.cli.licences import note_profile
from udgraph.cli.options import Files, Jobs, OutputOption, ProfileOption, SkipInvalid
from udgraph.errors import UdgraphError
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, is_among, prepare_file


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
    from udgraph.conllu.writer import write_rendered
    from udgraph.corpus.enhancing import EnhanceJob, enhance_files, profile_meant
    from udgraph.enhancement.pipeline import check_enhancements
    from udgraph.enhancement.tally import Tally
    from udgraph.enhancement.upkeep import Options

    for flag, names in (("--only", only), ("--add", add)):
        try:
            check_enhancements(names or ())
        except UdgraphError as error:
            raise BadParameter(str(error), param_hint=flag) from error
    if add is not None and (keep or only is not None):
        raise BadParameter("--add changes existing graphs, and takes no --keep or --only.")
    if labels is not None and is_among(output, [labels]):
        raise UdgraphError(f"{output}: this is the file of labels. Give -o another name.")
    prepare_file(output, Format.CONLLU)
    profile = profile_meant(profile)
    note_profile(profile)
    options = Options.checked(profile, only, keep, add, labels, relativisers)
    options = replace(options, threshold=threshold, rules_only=rules_only, explain=explain)
    tally = Tally()
    results = enhance_files(inputs(files), EnhanceJob(options, skip_invalid), jobs, tally)
    write_rendered(Progress(inputs(files), output).follow(results), output)
    for message in filter(None, (tally.summary(), tally.misfit_list(), tally.dropped_list())):
        say(message)
