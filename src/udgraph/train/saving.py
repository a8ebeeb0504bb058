"""Writes a finished run's networks and tables into a model folder.

The model card that lets a trained folder go to the Hugging Face hub as it is.
"""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, is_synthetic
from udgraph.files import open_output
from udgraph.models import folder as files
from udgraph.models.manifest import Manifest
from udgraph.models.networks.runtime import Inputs, batches_by_size
from udgraph.models.networks.word_pieces import InputEncoder
from udgraph.parse.lexicon import Lexicon
from udgraph.parse.segment.characters import CHARACTER_FEATURES
from udgraph.parse.segment.segmenter import SegmenterInput, row_batch
from udgraph.parse.tag.annotator import VectorReader, WordInputs
from udgraph.parse.text.language import learn_costs
from udgraph.train.data.stretches import forms, samples
from udgraph.train.export import export
from udgraph.train.parser.encoders import trim
from udgraph.train.run import TrainingRun


def model_card(manifest: Manifest) -> str:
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

| On development data, with its own words; the mean of its languages | % |
| --- | --- |
{scores}
"""


_SAMPLE_BATCH_PIECES = 512
_IDENTIFIER_SENTENCES = 4000


def save(run: TrainingRun, folder: Path) -> tuple[list[str], dict[str, Any]]:
    """Returns the names of the files, and the manifest's description of a shared encoder."""
    hard = run.segmenter.hard if run.store else []
    tables: dict[str, Any] = {"classes": run.classes, "segmented_with_encoder": hard}
    texts, encoder, inputs = {}, {}, run.parser.inputs
    if run.store:
        encoder = run.store.frozen.save(folder / files.SCALES)
        _export_parser(
            run, replace(inputs, reader=VectorReader(run.store.frozen.words)), folder, []
        )
    else:
        pieces = _trim(run)
        inputs = replace(inputs, reader=pieces)
        _export_parser(run, inputs, folder, _sample_batches(run, inputs))
        texts[files.TOKENIZER] = pieces.tokenizer.to_str()
        tables |= {"pieces": asdict(pieces.settings)} | _encoder_shape(run.parser.network.encoder)
    _export_segmenter(run, folder)
    texts[files.TABLES] = _compact(tables)
    for language, lexicons in run.lexicons.items():
        texts[files.LEXICON.format(language)] = _compact(
            {name: _stored(own) for name, own in lexicons.items()}
        )
    for name, text in texts.items():
        with open_output(folder / name) as stream:
            stream.write(text)
    arrays = {
        files.SPELLINGS: inputs.known_spellings,
        files.CHARACTERS: run.segmenter.known_features,
    }
    if len(run.corpus.languages) > 1:
        arrays[files.LANGUAGES] = learn_costs([_text(run, code) for code in run.corpus.languages])
    for name, array in arrays.items():
        np.save(folder / name, array)
    networks = [files.NETWORK, files.LABELLER, files.SEGMENTER, *[files.SCALES] * bool(encoder)]
    return sorted([*networks, *texts, *arrays]), encoder


def _export_parser(
    run: TrainingRun, inputs: WordInputs, folder: Path, batches: list[Inputs]
) -> None:
    network, convention = run.parser.network, next(iter(run.conventions.values()))
    example = inputs.batch([["a"] * 5, ["a"] * 3], [convention] * 2)
    export(network, example, folder / files.NETWORK, batches)
    states = np.zeros((3, network.view_sizes[-1]), np.float32)
    export(network.labeller, {"dependents": states, "heads": states + 1}, folder / files.LABELLER)


def _export_segmenter(run: TrainingRun, folder: Path) -> None:
    rows = [SegmenterInput(np.zeros((size, CHARACTER_FEATURES)), None, 0, 0) for size in (5, 3)]
    export(run.segmenter.network, row_batch(rows, run.segmenter.width), folder / files.SEGMENTER)


def _trim(run: TrainingRun) -> InputEncoder:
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


def _sample_batches(run: TrainingRun, inputs: WordInputs) -> list[Inputs]:
    chosen = samples(run.corpus)
    sizes = [inputs.reader.size(sentence) for _, sentence in chosen]
    return [
        inputs.batch([chosen[i][1] for i in batch], [run.conventions[chosen[i][0]] for i in batch])
        for batch in batches_by_size(sizes, _SAMPLE_BATCH_PIECES)
    ]


def _text(run: TrainingRun, language: str) -> str:
    own = [run.corpus.sentences(name) for name in run.corpus.of_language(language)]
    return " ".join(s.text for part in own for s in part[:: len(part) // _IDENTIFIER_SENTENCES + 1])


def _stored(lexicon: Lexicon) -> dict[str, Any]:
    return {own.name: getattr(lexicon, own.name) for own in fields(lexicon)}


def _compact(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))
