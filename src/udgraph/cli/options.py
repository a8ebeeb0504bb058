"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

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
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Seed = Annotated[int, Option(min=0, max=2**31, metavar="N", help="The seed of random choices.")]
ExactRelations = Annotated[
    bool,
    Option("--exact-relations", help="A subtype such as ccomp:obj is no link, as in the paper."),
]
SameSegmentation = Annotated[
    bool, Option("--same-segmentation", help="Score chains only in sentences that are split alike.")
]
