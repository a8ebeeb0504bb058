"""Sets up a training run: the tables, the networks and their tasks, afresh or from a model."""

from pathlib import Path

import torch
from rich.console import Console
from rich.progress import track

from udgraph.models.networks.frozen import FrozenEncoder
from udgraph.models.networks.word_pieces import InputEncoder
from udgraph.parse.convention import Convention
from udgraph.parse.tag.annotator import Reader, VectorReader, WordInputs
from udgraph.train.data.corpus import Corpus
from udgraph.train.data.lexicons import learn_lexicons
from udgraph.train.data.stretches import choose_blocks, forms, samples
from udgraph.train.data.tables import collect_classes, common_spellings, united
from udgraph.train.parent import Parent
from udgraph.train.parser.freezing import VectorStore, freeze
from udgraph.train.parser.network import ParserNetwork, VectorMixer
from udgraph.train.parser.task import ParserTask
from udgraph.train.recipe import Recipe
from udgraph.train.segmenter.task import SegmenterTask


class TrainingRun:
    def __init__(
        self, corpus: Corpus, recipe: Recipe, parent: Parent | None, vectors: Path
    ) -> None:
        """A shared encoder's output is kept in the folder `vectors`."""
        self.corpus, self.recipe, self.parent = corpus, recipe, parent
        self.lexicons = {
            code: learn_lexicons(corpus, code, parent.lexicons(code) if parent else {})
            for code in corpus.languages
        }
        self.classes = collect_classes(self.lexicons, parent.classes if parent else {})
        self.conventions = {
            name: Convention(name, language, self.classes, self.lexicons[language])
            for name, language in corpus.treebanks.items()
        }
        self.store = VectorStore(self._frozen_encoder(), vectors) if recipe.shared else None
        self._familiar = list(parent.manifest.treebanks) if parent else []
        torch.manual_seed(recipe.seed)
        self.parser, self.segmenter = self._parser_task(), self._segmenter_task()

    def encode(self) -> None:
        """Run a shared encoder over all that the parser will read."""
        if not self.store:
            return
        chosen = choose_blocks(self.corpus, self.recipe.most_words).values()
        blocks = [[forms(stretch) for stretch in block] for own in chosen for block in own]
        blocks += [[forms([s]) for s in part.sentences] for part in self.corpus.dev]
        console = Console(stderr=True)
        console.print(f"encoding {sum(len(own) for block in blocks for own in block):,} words")
        is_quiet = not console.is_terminal
        for block in track(blocks, "encoding", console=console, transient=True, disable=is_quiet):
            self.store.add(block)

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
            encoder, reader, width = self._own_encoder()
        spellings = united(
            [common_spellings(self.lexicons), *([parent.spellings] if parent else [])]
        )
        network = ParserNetwork(encoder, width, self.classes, len(spellings), self.recipe)
        if parent:
            parent.teach_parser(network, spellings)
            parent.relate(network, self.classes, self.corpus.treebanks)
        inputs = WordInputs(reader, spellings)
        return ParserTask(
            network, inputs, self.conventions, self.corpus, self.recipe, self._familiar
        )

    def _own_encoder(self) -> tuple[torch.nn.Module, InputEncoder, int]:
        from udgraph.train.parser.encoders import blank_encoder, load_encoder

        if self.parent:
            pieces, config = self.parent.folder.pieces(), self.parent.folder.tables["transformer"]
            encoder = blank_encoder(self.recipe, config, self.parent.folder.tables["piece_count"])
        else:
            encoder, pieces = load_encoder(self.recipe, forms(self.corpus.sentences()))
        return encoder, pieces, encoder.width

    def _segmenter_task(self) -> SegmenterTask:
        parent = self.parent
        inherited = [parent.characters] if parent else []
        task = SegmenterTask(
            self.corpus, self.conventions, self.recipe, self.store, inherited, self._familiar
        )
        if parent:
            parent.teach_segmenter(task.network, task.known_features)
            parent.relate(task.network, self.classes, self.corpus.treebanks)
        return task
