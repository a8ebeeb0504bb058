from typing import Annotated

from typer import BadParameter, Option

from udgraph.cli.console import inputs, put, put_json, read_trees, say
from udgraph.cli.licences import note_model, note_profile
from udgraph.cli.options import Files, Json, SkipInvalid, destination
from udgraph.files import STANDARD_STREAM
from udgraph.outputs import Format, names_folder, unless_empty

_SHOWN = 500


def check(
    files: Files = None,
    profile: Annotated[
        str | None,
        Option(
            "-l",
            "--profile",
            metavar="PROFILE",
            help="A language, a treebank or a folder. By default, what the files' UD names say.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option("-m", "--model", metavar="MODEL", help="Ask this parser's opinion too.")
    ] = None,
    top: Annotated[
        int | None,
        Option(min=1, metavar="N", help=f"Show so many findings; {_SHOWN}, or all as JSON."),
    ] = None,
    as_json: Json = False,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Write a page on which to review them.")
    ] = None,
    decisions: Annotated[
        str | None,
        Option(metavar="FILE", help="What the page has saved. Dismissed findings are left out."),
    ] = None,
    apply: Annotated[
        bool, Option("--apply", help="Write the accepted corrections into the files.")
    ] = False,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="OUT", help="With --apply: a file or a folder to write."),
    ] = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Rank the likely annotation errors in a treebank, review them, and correct them.

    A folder stands for its CoNLL-U files.
    """
    from udgraph.checking import checker
    from udgraph.checking.decisions import read_decisions
    from udgraph.conllu.treebanks import find_files
    from udgraph.models.choice import profile_meant
    from udgraph.report.pages.findings import findings_page, findings_table

    paths = inputs([str(file) for path in files or () for file in find_files(path)])
    if decisions == STANDARD_STREAM or (apply and decisions is None):
        raise BadParameter("name the file of decisions.", param_hint="--decisions")
    if apply and (report or as_json):
        raise BadParameter("it lists no findings. Run check again for those.", param_hint="--apply")
    if output is not None and not apply:
        raise BadParameter("it is for --apply. A page is written by --report.", param_hint="-o")
    if profile is not None:
        note_profile(profile := profile_meant(profile))
    if apply and decisions is not None:
        _apply(paths, decisions, output, profile)
        return

    if report is not None:
        destination(report, Format.HTML, inputs=[*paths, *filter(None, [decisions])])
    if model is not None:
        note_model(model)
    trees = unless_empty(read_trees(paths, skip_invalid), report or STANDARD_STREAM)
    findings = checker.check(trees, profile, model=model, decisions=decisions)
    shown = findings[: top or _SHOWN]
    if report is not None:
        decided = None if decisions is None else read_decisions(decisions)
        put(findings_page(shown, len(findings), paths, decided), report)
    if as_json:
        put_json({"findings": [finding.to_json() for finding in findings[:top]]})
    elif report != STANDARD_STREAM:
        put(findings_table(shown, len(findings)).to_text() if shown else "No findings.\n")


def _apply(paths: list[str], decisions: str, output: str | None, profile: str | None) -> None:
    from udgraph.checking.applying import apply_decisions

    if output is not None and not names_folder(output):
        destination(output, Format.CONLLU, inputs=paths, in_place=True)
    count = apply_decisions(paths, decisions, output, profile=profile)
    say(f"made {count:,} correction{'s' * (count != 1)}.")
