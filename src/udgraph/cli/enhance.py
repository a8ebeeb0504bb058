from typing import Annotated

from typer import BadParameter, Option

from udgraph.cli.console import Progress, inputs
from udgraph.cli.licences import note_profile
from udgraph.cli.options import Files, Jobs, Output, Profile, SkipInvalid
from udgraph.errors import UdgraphError
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, prepare_file


def enhance(
    files: Files = None,
    profile: Profile = "universal",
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
    output: Output = STANDARD_STREAM,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Give basic trees their enhanced graphs."""
    from udgraph.batch.enhancing import EnhanceJob, enhance_files
    from udgraph.conllu.writer import write_rendered
    from udgraph.enhancement.enhancer import check_enhancements

    try:
        check_enhancements(only or ())
    except UdgraphError as error:
        raise BadParameter(str(error), param_hint="--only") from error
    prepare_file(output, Format.CONLLU)
    note_profile(profile)
    job = EnhanceJob(profile, only, threshold, rules_only, explain, skip_invalid)
    results = enhance_files(inputs(files), job, jobs)
    write_rendered(Progress(inputs(files), output).follow(results), output)
