"""A whole training run: from treebanks to a model folder."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import nn

from udgraph.conllu import to_conllu
from udgraph.errors import UdgraphError
from udgraph.manifest import FORMATS, Manifest, file_names, prepare_folder
from udgraph.parse.encoding import InputEncoder, Inputs, batches_by_size
from udgraph.parse.folder import load_annotator, save_tables
from udgraph.parse.lexicon import Lexicon
from udgraph.train.card import model_card
from udgraph.train.corpus import Corpus
from udgraph.train.encoders import load_encoder
from udgraph.train.export import export_parser, export_segmenter
from udgraph.train.loop import fit
from udgraph.train.network import ParserNetwork
from udgraph.train.parser_task import ParserTask, collect_classes
from udgraph.train.recipe import Recipe
from udgraph.train.segmenter_task import SegmenterTask
from udgraph.train.vocabulary import trim

_SAMPLE_SENTENCES = 400
_FEWEST_SAMPLE_SENTENCES = 20
_SAMPLE_BATCH_PIECES = 512


def train_parser(
    train_files: Sequence[str],
    dev_files: Sequence[str],
    folder: Path,
    recipe: Recipe,
    licence: str,
    keep_checkpoints: bool = False,
) -> Manifest:
    """Train, or go on training, and write the model. Its scores are those of the exported files."""
    corpus = Corpus.read(train_files, dev_files)
    forms = [word.form for sentence in corpus.sentences() for word in sentence.words]
    torch.manual_seed(recipe.seed)
    encoder, inputs = load_encoder(recipe, forms)
    classes = collect_classes(corpus)
    lexicons = {code: Lexicon.learn(corpus.sentences(code)) for code in corpus.languages}
    network = ParserNetwork(encoder, classes, len(corpus.languages), recipe)
    parser = ParserTask(network, inputs, classes, corpus, lexicons, recipe)
    segmenter = SegmenterTask(corpus, recipe)

    prepare_folder(folder)
    checkpoints = _checkpoint_folder(folder, corpus, recipe)
    segmenter_scores = fit(segmenter, recipe.segmenter_epochs, recipe.seed, checkpoints)
    network_scores = fit(parser, recipe.epochs, recipe.seed, checkpoints)

    if recipe.pieces:
        inputs, kept = trim(inputs, forms, recipe.pieces)
        encoder.embeddings = nn.Embedding.from_pretrained(encoder.embeddings.weight[kept])
    export_parser(network, inputs, folder, _samples(corpus, inputs))
    export_segmenter(segmenter.network, folder)
    save_tables(folder, inputs, classes, lexicons, segmenter.known_features)
    scores = parser.score(load_annotator(folder)) | {"LAS before export": network_scores["LAS"]}
    scores |= {name: segmenter_scores[name] for name in ("Word ends", "Sentence ends")}
    manifest = Manifest(
        "parser",
        FORMATS["parser"],
        corpus.languages,
        file_names(treebank.path for treebank in corpus.train),
        licence,
        {name: round(score, 4) for name, score in scores.items()},
        asdict(_portable(recipe)),
    )
    (folder / "README.md").write_text(model_card(manifest), "utf-8")
    manifest.write(folder)
    if not keep_checkpoints:
        shutil.rmtree(checkpoints)
    return manifest


def _samples(corpus: Corpus, inputs: InputEncoder) -> list[Inputs]:
    """Batches of training sentences, with some from each treebank."""
    share = max(_SAMPLE_SENTENCES // len(corpus.train), _FEWEST_SAMPLE_SENTENCES)
    chosen = [
        inputs.sentence([word.form for word in s.words], corpus.language_id(treebank.language))
        for treebank in corpus.train
        for s in treebank.sentences[:: len(treebank.sentences) // share + 1]
    ]
    batches = batches_by_size([sentence.size for sentence in chosen], _SAMPLE_BATCH_PIECES)
    return [inputs.batch([chosen[index] for index in batch]) for batch in batches]


def _portable(recipe: Recipe) -> Recipe:
    """The recipe without the path of an encoder's folder, which means nothing elsewhere."""
    encoder = Path(recipe.encoder)
    return replace(recipe, encoder=encoder.resolve().name) if encoder.is_dir() else recipe


def _checkpoint_folder(folder: Path, corpus: Corpus, recipe: Recipe) -> Path:
    """The run's checkpoints lie beside the model, so that they are not uploaded with it."""
    checkpoints = folder.resolve().with_name(f"{folder.resolve().name}.checkpoints")
    prepare_folder(checkpoints)
    # The vocabulary is trimmed after training, so its size may change between runs.
    digest = hashlib.sha256(json.dumps(asdict(replace(recipe, pieces=None))).encode())
    for treebank in (*corpus.train, *corpus.dev):
        digest.update("".join([treebank.language, *map(to_conllu, treebank.sentences)]).encode())
    stamp = checkpoints / "run.sha256"
    if stamp.exists() and stamp.read_text() != digest.hexdigest():
        raise UdgraphError(
            f"{checkpoints} holds a run with other data or options. "
            "Repeat that run's command to finish it, or delete the folder to start afresh."
        )
    stamp.write_text(digest.hexdigest())
    return checkpoints
