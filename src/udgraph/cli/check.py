from typing import Annotated

from typer import Option

from udgraph.cli.console import put, put_json, read_trees
from udgraph.cli.licences import note_model, note_profile
from udgraph.cli.options import Files, Json, SkipInvalid
from udgraph.errors import UdgraphError
from udgraph.outputs import Format, is_among, prepare_file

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
        str | None, Option(metavar="FILE.html", help="Write a page with each sentence drawn.")
    ] = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Rank the likely annotation errors in a treebank."""
    from udgraph.checking import checker
    from udgraph.models.choice import profile_meant
    from udgraph.report.pages.findings import findings_page, findings_table

    if report is not None:
        if is_among(report, files or ()):
            raise UdgraphError(f"{report}: this is an input. Give --report another name.")
        prepare_file(report, Format.HTML)
    if profile is not None:
        note_profile(profile := profile_meant(profile))
    if model is not None:
        note_model(model)
    findings = checker.check(read_trees(files, skip_invalid), profile, model=model)
    shown = findings[: top or _SHOWN]
    if report is not None:
        put(findings_page(shown, len(findings)), report)
    if as_json:
        put_json({"findings": [finding.to_json() for finding in findings[:top]]})
    elif report != "-":
        put(findings_table(shown, len(findings)).to_text() if shown else "No findings.\n")
