from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option, Typer

from udgraph.cli.console import put
from udgraph.errors import require_extra

if TYPE_CHECKING:
    from udgraph.models.manifest import Manifest

app = Typer(help="Train a parser, or a profile for the enhancer.", no_args_is_help=True)

TrainFiles = Annotated[
    list[str],
    Argument(
        metavar="TRAIN...",
        help="CoNLL-U files, each as FILE, LANG=FILE or TREEBANK=FILE.",
    ),
]
DevFiles = Annotated[
    list[str] | None,
    Option("--dev", metavar="FILE", help="Development data; a tenth of TRAIN by default."),
]
FolderOption = Annotated[Path, Option("-o", "--output", metavar="DIR")]
Licence = Annotated[str, Option(metavar="NAME", help="The licence to note in the manifest.")]

_UNKNOWN_LICENCE = "as its training data"


class Preset(StrEnum):
    ACCURATE = "accurate"
    FAST = "fast"
    LARGE = "large"


@app.command()
def enhancer(
    files: TrainFiles,
    output: FolderOption,
    dev: DevFiles = None,
    licence: Licence = _UNKNOWN_LICENCE,
) -> None:
    """Learn a profile from a treebank's enhanced graphs."""
    from udgraph.train.enhancer.trainer import describe_score, train_enhancer

    manifest = train_enhancer(files, dev or [], output, licence)
    _report(manifest, output)
    put(describe_score(manifest) + "\n")


@app.command()
def parser(
    files: TrainFiles,
    output: FolderOption,
    dev: DevFiles = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face name or folder, or none; MiniLM by default."),
    ] = None,
    preset: Annotated[
        Preset | None, Option(help="Network sizes: those of en (the default), en-fast or large.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Continue this model of format 2.")
    ] = None,
    epochs: Annotated[int | None, Option(min=1, metavar="N")] = None,
    segmenter_epochs: Annotated[int | None, Option(min=1, metavar="N")] = None,
    layers: Annotated[
        int | None, Option(min=1, metavar="N", help="Keep only the encoder's lowest layers.")
    ] = None,
    frozen: Annotated[
        bool, Option("--frozen", help="Learn a mix of the encoder's cached layers; do not tune it.")
    ] = False,
    encoder_rate: Annotated[
        float | None, Option(min=0, metavar="RATE", help="By default it suits the encoder's width.")
    ] = None,
    rate: Annotated[
        float | None, Option("--rate", min=0, metavar="RATE", help="For all but the encoder.")
    ] = None,
    dropout: Annotated[
        float | None, Option(min=0, max=0.9, metavar="P", help="Raise it for a small treebank.")
    ] = None,
    batch_pieces: Annotated[int | None, Option(min=16, metavar="N", help="In a batch.")] = None,
    language_words: Annotated[
        int | None, Option(min=100, metavar="N", help="Words of each language in an epoch.")
    ] = None,
    most_words: Annotated[
        int | None, Option(min=100, metavar="N", help="Words of each language in the whole run.")
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="DIR", help="Keep a large model's encoding here, for reuse.")
    ] = None,
    pieces: Annotated[
        int | None, Option(min=100, metavar="N", help="Trim the vocabulary to this size.")
    ] = None,
    word_list: Annotated[
        list[str] | None,
        Option(metavar="[LANG=]FILE", help="More words for the lemmatiser: FORM, LEMMA[, UPOS]."),
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**31, metavar="N")] = None,
    licence: Licence = _UNKNOWN_LICENCE,
) -> None:
    """Learn to segment, tag, lemmatise and parse. The same command resumes a stopped run."""
    require_extra("train", "Training a parser", "torch", "transformers", "onnx")
    from udgraph.train.parent import Parent
    from udgraph.train.recipe import PRESETS
    from udgraph.train.trainer import train_parser

    changes: dict[str, Any] = {
        "encoder": encoder,
        "epochs": epochs,
        "segmenter_epochs": segmenter_epochs,
        "layers": layers,
        "frozen": frozen or None,
        "rate": rate,
        "encoder_rate": encoder_rate,
        "dropout": dropout,
        "batch_pieces": batch_pieces,
        "language_words": language_words,
        "most_words": most_words,
        "pieces": pieces,
        "seed": seed,
    }
    if start and (preset or encoder or layers or frozen):
        raise BadParameter("--from takes no --preset, --encoder, --layers or --frozen.")
    parent = Parent(start) if start else None
    recipe = parent.recipe if parent else PRESETS[preset or Preset.ACCURATE]
    recipe = replace(recipe, **{k: v for k, v in changes.items() if v is not None})
    if parent and licence == _UNKNOWN_LICENCE:
        licence = f"{parent.manifest.licence}, and as its further training data"
    elif parent and parent.manifest.non_commercial and "NC" not in licence:
        licence += f", and {parent.manifest.licence}"
    manifest = train_parser(
        files,
        dev or [],
        output,
        recipe,
        licence,
        parent=parent,
        vectors=vectors,
        word_lists=word_list or [],
    )
    _report(manifest, output)


def _report(manifest: "Manifest", folder: Path) -> None:
    from udgraph.report.tables.table import Table, percent

    rows = [[name, percent(score)] for name, score in manifest.scores.items()]
    put(Table(f"Wrote {folder}", ["Held-out score", "%"], rows).to_text())
