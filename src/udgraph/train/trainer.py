"""Trains a parser: reads the treebanks, sets up and fits the networks, and writes the model."""

import gc
import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import nn

from udgraph.conllu import to_conllu
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, is_synthetic
from udgraph.errors import UdgraphError
from udgraph.files import file_digest, remove_scratch
from udgraph.models import folder as files
from udgraph.models.folder import Folder
from udgraph.models.identification import learn_costs
from udgraph.models.manifest import FORMATS, Manifest, file_names, prepare_folder
from udgraph.models.networks.frozen import FrozenEncoder
from udgraph.models.networks.runtime import Inputs, batches_by_size
from udgraph.models.networks.word_pieces import InputEncoder
from udgraph.outputs import check_model_folder
from udgraph.parse.convention import REVISION, Convention
from udgraph.parse.lexicon import Lexicon
from udgraph.parse.model import Format2Model
from udgraph.parse.segment.characters import CHARACTER_FEATURES
from udgraph.parse.segment.segmenter import SegmenterInput, row_batch
from udgraph.parse.tag.annotator import Reader, VectorReader, WordInputs
from udgraph.parse.word_list import Dictionary
from udgraph.train.data.corpus import Corpus, choose_blocks, forms, rehearsal, samples
from udgraph.train.data.lexicons import (
    collect_classes,
    common_spellings,
    learn_dictionary,
    learn_lexicons,
    united,
)
from udgraph.train.export import export
from udgraph.train.loop import Scores, TrainingTask, fit
from udgraph.train.parent import Parent
from udgraph.train.parser.encoders import blank_encoder, load_encoder, trim
from udgraph.train.parser.freezing import VectorStore, freeze
from udgraph.train.parser.network import ParserNetwork, VectorMixer
from udgraph.train.parser.task import ParserTask, mean_of, score_languages
from udgraph.train.recipe import Recipe
from udgraph.train.segmenter.task import SegmenterTask, hard_languages

STEPS = ("encoding", "parser", "segmenter")

_STAMP = "run.sha256"
_SAMPLE_BATCH_PIECES = 512
_IDENTIFIER_SENTENCES = 4000


def train_parser(
    train_files: Sequence[str],
    dev_files: Sequence[str],
    folder: Path,
    recipe: Recipe,
    licence: str,
    parent: Parent | None = None,
    vectors: Path | None = None,
    word_lists: Sequence[str] = (),
    after_step: Callable[[str], None] = lambda step: None,
    ancestor: Parent | None = None,
) -> Manifest:
    """Train, or go on training, and write the model. Its scores are those of the exported files.

    `after_step` is told each of the `STEPS` once its work is on disk, and may stop the run there.
    The recipe's `parent_share` goes to the parent's `ancestor`, if one is given.
    """
    if parent and folder.resolve() == parent.folder.path.resolve():
        raise UdgraphError(f"{folder}: -o would replace the model of --from. Give a new folder.")
    check_model_folder(folder, "parser")
    corpus = Corpus.read(train_files, dev_files, word_lists)
    prepare_folder(folder)
    checkpoints, stamp = _checkpoint_folder(folder, corpus, recipe, parent)
    remove_scratch(folder)
    remove_scratch(checkpoints)
    run = _TrainingRun(corpus, recipe, parent, vectors or checkpoints)
    (checkpoints / _STAMP).write_text(stamp)
    run.encode()
    after_step("encoding")
    old_parser, old_segmenter = run.old_networks(ancestor)
    gc.freeze()  # The collector would walk through the whole corpus again and again.
    try:
        network_scores = _fit(run.parser, recipe.epochs, recipe, checkpoints, old_parser)
        after_step("parser")
        segmenter_scores = _fit(
            run.segmenter, recipe.segmenter_epochs, recipe, checkpoints, old_segmenter
        )
        after_step("segmenter")
    finally:
        gc.unfreeze()

    manifest = _manifest(run, licence, folder, word_lists)
    by_language = score_languages(corpus.dev, Format2Model(Folder(folder, manifest)).annotate)
    scores = {name: mean_of(by_language, name) for name in next(iter(by_language.values()))}
    scores["LAS before export"] = network_scores["LAS"]
    scores |= {name: segmenter_scores[name] for name in ("Word ends", "Sentence ends")}
    manifest.scores = {name: round(score, 4) for name, score in scores.items()}
    manifest.language_scores = {code: round(found["LAS"], 4) for code, found in by_language.items()}
    (folder / "README.md").write_text(_model_card(manifest), "utf-8")
    manifest.write(folder)
    shutil.rmtree(checkpoints)
    return manifest


def _fit(
    task: TrainingTask, epochs: int, recipe: Recipe, checkpoints: Path, old: nn.Module | None
) -> Scores:
    scores = fit(task, epochs, recipe.seed, checkpoints)
    if old is None:
        return scores
    for weights, before in zip(task.network.parameters(), old.parameters(), strict=True):
        weights.data.lerp_(before.data.to(weights.device), recipe.parent_share)
    return task.evaluate()


def _checkpoint_folder(
    folder: Path, corpus: Corpus, recipe: Recipe, parent: Parent | None
) -> tuple[Path, str]:
    """With the run's stamp. It lies beside the model, so that it is not uploaded with it."""
    checkpoints = folder.resolve().with_name(f"{folder.resolve().name}.checkpoints")
    prepare_folder(checkpoints)
    # These two settings act after training, so they may change between runs.
    lasting = replace(recipe, pieces=None, parent_share=0.0)
    settings = [asdict(lasting), parent and parent.manifest.checksums]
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


class _TrainingRun:
    """The tables, the networks and their tasks, which are new or come from a parent model."""

    def __init__(
        self, corpus: Corpus, recipe: Recipe, parent: Parent | None, vectors: Path
    ) -> None:
        """A shared encoder's output is kept in the folder `vectors`."""
        self.corpus, self.recipe, self.parent = corpus, recipe, parent
        self.lesson = corpus
        """What the networks read. The tables are learned from the whole corpus."""
        if parent and recipe.rehearsed_words:
            self.lesson = rehearsal(corpus, parent.manifest.data, recipe.rehearsed_words)
        self.lexicons = {
            code: learn_lexicons(corpus, code, parent.lexicons(code) if parent else {})
            for code in corpus.languages
        }
        self.dictionaries = {
            code: learn_dictionary(
                corpus, code, parent.dictionary(code) if parent else Dictionary()
            )
            for code in corpus.languages
        }
        self.classes = collect_classes(self.lexicons, parent.classes if parent else {})
        self.conventions = {
            name: Convention(name, code, self.classes, self.lexicons[code], self.dictionaries[code])
            for name, code in corpus.treebanks.items()
        }
        self.store = VectorStore(self._frozen_encoder(), vectors) if recipe.shared else None
        self._familiar = list(parent.manifest.treebanks) if parent else []
        torch.manual_seed(recipe.seed)
        self.parser, self.segmenter = self._parser_task(), self._segmenter_task()

    def encode(self) -> None:
        """Run a shared encoder over all that the parser will read."""
        if not self.store:
            return
        chosen = choose_blocks(self.lesson, self.recipe.most_words).values()
        blocks = [list(map(forms, block)) for treebank in chosen for block in treebank]
        blocks += [[forms([s]) for s in part.sentences] for part in self.corpus.dev]
        console = Console(stderr=True)
        words = sum(len(stretch) for block in blocks for stretch in block)
        console.print(f"encoding {words:,} words")
        is_quiet = not console.is_terminal
        for block in track(blocks, "encoding", console=console, transient=True, disable=is_quiet):
            self.store.add(block)

    def old_networks(self, ancestor: Parent | None) -> tuple[nn.Module | None, nn.Module | None]:
        """The parser and the segmenter that have a share in the final weights, if any have."""
        if not self.recipe.parent_share:
            return None, None
        parser, segmenter = deepcopy(self.parser.network), deepcopy(self.segmenter.network)
        if ancestor:
            ancestor.teach_parser(parser, self.parser.inputs.known_spellings)
            ancestor.teach_segmenter(segmenter, self.segmenter.known_features)
        return parser, segmenter

    def _frozen_encoder(self) -> FrozenEncoder:
        if self.parent and (frozen := self.parent.folder.frozen_encoder()):
            return frozen
        sentences = [sentence for _, sentence in samples(self.corpus)]
        return freeze(self.recipe.encoder, self.recipe.layers, sentences)

    def _parser_task(self) -> ParserTask:
        parent = self.parent
        reader: Reader
        encoder: torch.nn.Module
        if self.store:
            count, width = self.store.frozen.means.shape
            encoder, reader = VectorMixer(count, width), VectorReader(self.store.words)
        else:
            encoder, reader, width = self._tuned_encoder()
        spellings = united(
            [common_spellings(self.lexicons), *([parent.spellings] if parent else [])]
        )
        network = ParserNetwork(encoder, width, self.classes, len(spellings), self.recipe)
        if parent:
            parent.teach_parser(network, spellings)
            parent.relate(network, self.classes, self.corpus.treebanks)
        inputs = WordInputs(reader, spellings)
        return ParserTask(
            network, inputs, self.conventions, self.lesson, self.recipe, self._familiar
        )

    def _tuned_encoder(self) -> tuple[torch.nn.Module, InputEncoder, int]:
        if self.parent:
            pieces, config = self.parent.folder.pieces(), self.parent.folder.tables["transformer"]
            encoder = blank_encoder(self.recipe, config, self.parent.folder.tables["piece_count"])
        else:
            encoder, pieces = load_encoder(self.recipe, forms(self.corpus.sentences()))
        return encoder, pieces, encoder.width

    def _segmenter_task(self) -> SegmenterTask:
        parent = self.parent
        inherited = [parent.characters] if parent else []
        hard = hard_languages(self.corpus)
        task = SegmenterTask(
            self.lesson, self.conventions, self.recipe, self.store, hard, inherited, self._familiar
        )
        if parent:
            parent.teach_segmenter(task.network, task.known_features)
            parent.relate(task.network, self.classes, self.corpus.treebanks)
        return task


def _manifest(run: _TrainingRun, licence: str, folder: Path, word_lists: Sequence[str]) -> Manifest:
    """Save the run, and describe it, as yet without scores."""
    names, encoder = _save(run, folder)
    corpus, parent = run.corpus, run.parent
    data = file_names([*(part.path for part in corpus.train), *word_lists])
    settings = asdict(_portable(run.recipe))
    if parent:
        data = list(dict.fromkeys([*data, *parent.manifest.data]))
        settings["from"] = parent.name
    words = run.lesson.quotas(run.recipe.most_words, repeats=1)
    if parent and run.recipe.rehearsed_words:
        before = {name: found["parser_words"] for name, found in parent.manifest.treebanks.items()}
        words = {
            name: min(n + before.get(name, 0), corpus.words[name]) for name, n in words.items()
        }
    return Manifest(
        "parser",
        FORMATS["parser"],
        corpus.languages,
        data,
        licence,
        settings=settings,
        treebanks={
            name: {
                "language": code,
                "words": corpus.words[name],
                "parser_words": round(words[name]),
            }
            for name, code in corpus.treebanks.items()
        },
        encoder=encoder,
        checksums={name: file_digest(folder / name) for name in names},
    )


def _portable(recipe: Recipe) -> Recipe:
    """The recipe without the path of an encoder's folder, which means nothing elsewhere."""
    encoder = Path(recipe.encoder)
    return replace(recipe, encoder=encoder.resolve().name) if encoder.is_dir() else recipe


def _model_card(manifest: Manifest) -> str:
    """With this README, the folder can go to the Hugging Face hub as it is."""
    languages = [language for language in manifest.languages if language != UNKNOWN_LANGUAGE]
    scores = "\n".join(f"| {name} | {100 * score:.2f} |" for name, score in manifest.scores.items())
    fetched = ", frozen, and fetched on first use" if manifest.encoder else ""
    return f"""---
library_name: udgraph
pipeline_tag: token-classification
language: {json.dumps(languages)}
tags: [universal-dependencies, dependency-parsing, onnx]
---

# A udgraph parser

It segments, tags, lemmatises and parses text into Universal Dependencies:

    udgraph parse -m THIS_FOLDER_OR_REPOSITORY text.txt

- Encoder: {manifest.settings["encoder"]}{fetched}
- Training data: {", ".join(manifest.data)}
- Licence: {manifest.licence}

| On development data, with gold words, as the mean over its languages | % |
| --- | --- |
{scores}
"""


def _save(run: _TrainingRun, folder: Path) -> tuple[list[str], dict[str, Any]]:
    """Returns the names of the files, and the manifest's description of a shared encoder."""
    hard = run.segmenter.hard if run.store else []
    tables: dict[str, Any] = {
        "classes": run.classes,
        "segmented_with_encoder": hard,
        "revision": REVISION,
    }
    contents: dict[str, object] = {files.TABLES: tables}
    encoder, inputs = {}, run.parser.inputs
    if run.store:
        encoder = run.store.frozen.save(folder / files.SCALES)
        _export_parser(
            run, replace(inputs, reader=VectorReader(run.store.frozen.words)), folder, []
        )
    else:
        pieces = _trim(run)
        inputs = replace(inputs, reader=pieces)
        _export_parser(run, inputs, folder, _sample_batches(run, inputs))
        contents[files.TOKENIZER] = json.loads(pieces.tokenizer.to_str())
        tables |= {"pieces": asdict(pieces.settings)} | _encoder_shape(run.parser.network.encoder)
    _export_segmenter(run, folder)
    for language, lexicons in run.lexicons.items():
        stored = {name: _stored(lexicon) for name, lexicon in lexicons.items()}
        contents[files.LEXICON.format(language)] = stored
        if dictionary := run.dictionaries[language]:
            contents[files.DICTIONARY.format(language)] = _stored(dictionary)
    for name, content in contents.items():
        files.write_json(content, folder / name)
    arrays = {
        files.SPELLINGS: inputs.known_spellings,
        files.CHARACTERS: run.segmenter.known_features,
    }
    if len(run.corpus.languages) > 1:
        arrays[files.LANGUAGES] = learn_costs([_text(run, code) for code in run.corpus.languages])
    for name, array in arrays.items():
        np.save(folder / name, array)
    networks = [files.NETWORK, files.LABELLER, files.SEGMENTER, *[files.SCALES] * bool(encoder)]
    return sorted([*networks, *contents, *arrays]), encoder


def _export_parser(
    run: _TrainingRun, inputs: WordInputs, folder: Path, batches: list[Inputs]
) -> None:
    network, convention = run.parser.network, next(iter(run.conventions.values()))
    example = inputs.batch([["a"] * 5, ["a"] * 3], [convention] * 2)
    export(network, example, folder / files.NETWORK, batches)
    states = np.zeros((3, network.view_sizes[-1]), np.float32)
    export(network.labeller, {"dependents": states, "heads": states + 1}, folder / files.LABELLER)


def _export_segmenter(run: _TrainingRun, folder: Path) -> None:
    rows = [SegmenterInput(np.zeros((size, CHARACTER_FEATURES)), None, 0, 0) for size in (5, 3)]
    export(run.segmenter.network, row_batch(rows, run.segmenter.width), folder / files.SEGMENTER)


def _trim(run: _TrainingRun) -> InputEncoder:
    pieces, encoder = run.parser.inputs.reader, run.parser.network.encoder
    assert isinstance(pieces, InputEncoder) and isinstance(encoder.embeddings, nn.Embedding)
    if run.recipe.pieces:
        sentences = run.corpus.sentences()
        natural = [sentence for sentence in sentences if not is_synthetic(sentence)]
        pieces, kept = trim(pieces, forms(natural), run.recipe.pieces, forms(sentences))
        encoder.embeddings = nn.Embedding.from_pretrained(encoder.embeddings.weight[kept])
    return pieces


def _encoder_shape(encoder: Any) -> dict[str, Any]:
    """What `--from` needs to build the encoder again without the hub."""
    config = encoder.transformer and encoder.transformer.config.to_diff_dict()
    return {"transformer": config, "piece_count": encoder.embeddings.num_embeddings}


def _sample_batches(run: _TrainingRun, inputs: WordInputs) -> list[Inputs]:
    chosen = samples(run.corpus)
    sizes = [inputs.reader.size(sentence) for _, sentence in chosen]
    return [
        inputs.batch([chosen[i][1] for i in batch], [run.conventions[chosen[i][0]] for i in batch])
        for batch in batches_by_size(sizes, _SAMPLE_BATCH_PIECES)
    ]


def _text(run: _TrainingRun, language: str) -> str:
    parts = [run.corpus.sentences(name) for name in run.corpus.of_language(language)]
    return " ".join(
        s.text for part in parts for s in part[:: len(part) // _IDENTIFIER_SENTENCES + 1]
    )


def _stored(words: Lexicon | Dictionary) -> dict[str, Any]:
    return {column.name: getattr(words, column.name) for column in fields(words)}
