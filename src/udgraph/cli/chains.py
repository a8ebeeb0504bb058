import re
from typing import Annotated

from typer import Argument, BadParameter, Option

from udgraph.cli.console import inputs, put, put_json, read_trees
from udgraph.cli.options import ExactRelations, Json, SkipInvalid


def chains(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Files, folders or a UD release.")
    ] = None,
    as_json: Json = False,
    find: Annotated[
        str | None,
        Option(metavar="CHAIN", help="Print the sentences with this chain, such as RXC or none."),
    ] = None,
    exact_relations: ExactRelations = False,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Count the compchains of treebanks, or find sentences by theirs."""
    from udgraph.compchains import by_treebank, compchain, count_chains, counts_to_json
    from udgraph.conllu import write
    from udgraph.conllu.treebanks import find_files
    from udgraph.report.tables.scores import count_table, share_table

    files = [str(file) for path in inputs(paths) for file in find_files(path)]
    if find is not None:
        wanted = None if find.lower() in ("none", "∅") else find.upper()
        if wanted is not None and not re.fullmatch("R[CX]*", wanted):
            raise BadParameter("write R and then any C and X, or none.", param_hint="--find")
        write(s for s in read_trees(files, skip_invalid) if compchain(s, exact_relations) == wanted)
        return
    counts = {f: count_chains(read_trees([f], skip_invalid), exact_relations) for f in files}
    if as_json:
        put_json({"files": [{"path": path, **counts_to_json(c)} for path, c in counts.items()]})
    else:
        put(count_table(counts).to_text() + "\n" + share_table(by_treebank(counts)).to_text())
