"""A whole training run: from treebanks to a model folder."""

import gc
import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from udgraph.conllu import to_conllu
from udgraph.errors import UdgraphError
from udgraph.files import file_digest, remove_scratch
from udgraph.models.folder import Folder
from udgraph.models.manifest import FORMATS, Manifest, file_names, prepare_folder
from udgraph.outputs import check_model_folder
from udgraph.parse.model import Format2Model
from udgraph.train.data.corpus import Corpus
from udgraph.train.loop import fit
from udgraph.train.parent import Parent
from udgraph.train.parser.task import mean_of, score_languages
from udgraph.train.recipe import Recipe
from udgraph.train.run import TrainingRun
from udgraph.train.saving import model_card, save

_STAMP = "run.sha256"


def train_parser(
    train_files: Sequence[str],
    dev_files: Sequence[str],
    folder: Path,
    recipe: Recipe,
    licence: str,
    keep_checkpoints: bool = False,
    parent: Parent | None = None,
    vectors: Path | None = None,
    word_lists: Sequence[str] = (),
) -> Manifest:
    """Train, or go on training, and write the model. Its scores are those of the exported files."""
    if parent and folder.resolve() == parent.folder.path.resolve():
        raise UdgraphError(f"{folder}: -o would replace the model of --from. Give a new folder.")
    check_model_folder(folder, "parser")
    corpus = Corpus.read(train_files, dev_files, word_lists)
    prepare_folder(folder)
    checkpoints, stamp = _checkpoint_folder(folder, corpus, recipe, parent)
    remove_scratch(folder)
    remove_scratch(checkpoints)
    run = TrainingRun(corpus, recipe, parent, vectors or checkpoints)
    (checkpoints / _STAMP).write_text(stamp)
    run.encode()
    gc.freeze()  # The collector would walk through the whole corpus again and again.
    try:
        network_scores = fit(run.parser, recipe.epochs, recipe.seed, checkpoints)
        segmenter_scores = fit(run.segmenter, recipe.segmenter_epochs, recipe.seed, checkpoints)
    finally:
        gc.unfreeze()

    manifest = _manifest(run, licence, folder, word_lists)
    by_language = score_languages(corpus.dev, Format2Model(Folder(folder, manifest)).annotate)
    scores = {name: mean_of(by_language, name) for name in next(iter(by_language.values()))}
    scores["LAS before export"] = network_scores["LAS"]
    scores |= {name: segmenter_scores[name] for name in ("Word ends", "Sentence ends")}
    manifest.scores = {name: round(score, 4) for name, score in scores.items()}
    manifest.language_scores = {code: round(own["LAS"], 4) for code, own in by_language.items()}
    (folder / "README.md").write_text(model_card(manifest), "utf-8")
    manifest.write(folder)
    if not keep_checkpoints:
        shutil.rmtree(checkpoints)
    return manifest


def _manifest(run: TrainingRun, licence: str, folder: Path, word_lists: Sequence[str]) -> Manifest:
    """Save the run, and describe it, as yet without scores."""
    names, encoder = save(run, folder)
    corpus, parent = run.corpus, run.parent
    data = file_names([*(part.path for part in corpus.train), *word_lists])
    settings = asdict(_portable(run.recipe))
    if parent:
        data = list(dict.fromkeys([*data, *parent.manifest.data]))
        settings["from"] = parent.name
    words = {name: round(n) for name, n in corpus.quotas(run.recipe.most_words, repeats=1).items()}
    return Manifest(
        "parser",
        FORMATS["parser"],
        corpus.languages,
        data,
        licence,
        settings=settings,
        treebanks={
            name: {"language": language, "words": corpus.words[name], "parser_words": words[name]}
            for name, language in corpus.treebanks.items()
        },
        encoder=encoder,
        checksums={name: file_digest(folder / name) for name in names},
    )


def _portable(recipe: Recipe) -> Recipe:
    """The recipe without the path of an encoder's folder, which means nothing elsewhere."""
    encoder = Path(recipe.encoder)
    return replace(recipe, encoder=encoder.resolve().name) if encoder.is_dir() else recipe


def _checkpoint_folder(
    folder: Path, corpus: Corpus, recipe: Recipe, parent: Parent | None
) -> tuple[Path, str]:
    """With the run's stamp. It lies beside the model, so that it is not uploaded with it."""
    checkpoints = folder.resolve().with_name(f"{folder.resolve().name}.checkpoints")
    prepare_folder(checkpoints)
    # The vocabulary is trimmed after training, so its size may change between runs.
    settings = [asdict(replace(recipe, pieces=None)), parent and parent.manifest.checksums]
    digest = hashlib.sha256(json.dumps(settings).encode())
    for part in (*corpus.train, *corpus.dev):
        digest.update("".join([part.treebank, *map(to_conllu, part.sentences)]).encode())
    stamp = checkpoints / _STAMP
    if stamp.exists() and stamp.read_text() != digest.hexdigest():
        raise UdgraphError(
            f"{checkpoints} holds a run with other data or options. "
            "Repeat that run's command to finish it, or delete the folder to start afresh."
        )
    return checkpoints, digest.hexdigest()
