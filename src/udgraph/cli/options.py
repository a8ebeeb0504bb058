"""The arguments and options that several commands share."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, BadParameter, Option

from udgraph.errors import UdgraphError
from udgraph.files import StrPath
from udgraph.outputs import Destination, Format, check_output, format_for, names_folder

Files = Annotated[
    list[str] | None, Argument(metavar="[FILE]...", help="Standard input if none, or for -.")
]
OutputOption = Annotated[
    str,
    Option(
        "-o",
        "--output",
        metavar="OUT",
        help="A file, in place of standard output.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int, Option("-j", "--jobs", min=1, max=512, metavar="N", help="How many cores to use.")
]
ProfileOption = Annotated[
    str,
    Option(
        "-l",
        "--profile",
        metavar="PROFILE",
        help="A language, a treebank, a folder from `train enhancer`, or universal.",
    ),
]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="Pass over bad and overlong sentences, and list them.")
]
Replace = Annotated[
    bool, Option("--replace", help="Let the output overwrite the annotation of its input.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31, metavar="N", help="The seed of random choices.")]
ExactRelations = Annotated[
    bool,
    Option("--exact-relations", help="A subtype such as ccomp:obj is no link, as in the paper."),
]
SameSegmentation = Annotated[
    bool, Option("--same-segmentation", help="Score chains only in sentences that are split alike.")
]


def destination(
    path: str, *formats: Format, inputs: Sequence[StrPath], in_place: bool = False
) -> Destination:
    """A command's checked output file, in whichever of the `formats` its name asks for.

    `inputs` and `in_place` are as for `check_output`. A wrong extension counts as bad usage.
    """
    try:
        content = formats[0] if names_folder(path) else format_for(path, formats)
    except UdgraphError as error:
        raise BadParameter(str(error), param_hint=path) from None
    return check_output(path, content, inputs, in_place)
