"""The tables of `models`."""

from udgraph.conllu.treebanks import treebank_and_split
from udgraph.models.manifest import Manifest
from udgraph.report.tables.table import Table, percent

_MOST_NAMED = 2


def model_table(title: str, score: str, manifests: dict[str, Manifest]) -> Table:
    rows = [
        [
            ", ".join([name, *manifest.settings.get("serves", ())]),
            _sources(manifest),
            manifest.licence + " (not for commercial use)" * manifest.non_commercial,
            percent(manifest.scores[score]) if score in manifest.scores else "unmeasured",
        ]
        for name, manifest in manifests.items()
    ]
    return Table(title, ["Name", "Data", "Licence", score], rows, text_columns=3)


def _sources(manifest: Manifest) -> str:
    names = list(dict.fromkeys(treebank_and_split(file)[0] for file in manifest.data))
    return (
        ", ".join(names) if len(names) <= _MOST_NAMED else f"{names[0]} and {len(names) - 1} more"
    )
