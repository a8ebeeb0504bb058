from udgraph.cli.console import put, put_json
from udgraph.cli.options import Json


def models(as_json: Json = False) -> None:
    """List the installed parsers and profiles."""
    from dataclasses import asdict

    from udgraph.models.catalogue import install_advice, installed_models, packages
    from udgraph.models.manifest import Manifest, bundled
    from udgraph.report.tables.models import model_table

    folders = {"parser": installed_models(), "profile": bundled("profile")}
    manifests = {
        kind: {name: Manifest.read(folder, kind) for name, folder in named.items()}
        for kind, named in folders.items()
    }
    if as_json:
        put_json(
            {
                f"{kind}s": {n: asdict(m) for n, m in named.items()}
                for kind, named in manifests.items()
            }
        )
        return
    parsers = model_table("Parsers", "LAS", manifests["parser"])
    parsers.note = "LAS is on development data with gold words."
    for name, languages in packages().items():
        if name not in folders["parser"]:
            parsers.note += f"\n{name}, for {len(languages)} languages, is not installed. "
            parsers.note += install_advice([name])
    profiles = model_table("Profiles", "ELAS", manifests["profile"])
    profiles.note = "ELAS is cross-validated, on gold trees. --json lists all the data."
    put(f"{parsers.to_text()}\n{profiles.to_text()}")
