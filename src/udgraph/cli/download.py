from typing import Annotated

from typer import Argument

from udgraph.cli.console import put


def download(model: Annotated[str, Argument(metavar="MODEL", help="As for parse -m.")]) -> None:
    """Fetch all that a model needs, so that it then works with no network."""
    from udgraph.models.choice import download as fetch

    put(f"{model} is ready, and needs no network. Its folder to carry: {fetch(model)}")
