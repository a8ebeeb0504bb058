"""A finished model that a run continues: its tables, its lexicons and its weights."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from udgraph.errors import ModelError
from udgraph.files import StrPath
from udgraph.models.catalogue import locate
from udgraph.models.folder import CHARACTERS, LABELLER, NETWORK, SEGMENTER, SPELLINGS, Folder
from udgraph.models.manifest import Manifest
from udgraph.models.networks.runtime import Array, places_among
from udgraph.parse.lexicon import Lexicons
from udgraph.parse.model import read_dictionary, read_lexicons
from udgraph.parse.tag.tagger import Classes
from udgraph.parse.word_list import Dictionary
from udgraph.train.export import exported_weights
from udgraph.train.layers import Origins
from udgraph.train.recipe import Recipe, continuation


class Parent:
    def __init__(self, model: StrPath) -> None:
        path = locate(model)
        if not path.is_dir() or (manifest := Manifest.read(path, "parser")).format < 2:
            raise ModelError(
                f"--from needs a model of format 2, and {model} is none. "
                "`udgraph models --json` gives the formats. Choose another, or drop --from."
            )
        self.name, self.manifest, self.folder = Path(model).name, manifest, Folder(path, manifest)
        with self.folder.reading():
            self.classes: Classes = self.folder.tables["classes"]
            self.recipe: Recipe = continuation(manifest.settings)
        self.spellings, self.characters = map(self.folder.hashes, (SPELLINGS, CHARACTERS))

    def lexicons(self, language: str) -> Lexicons:
        return read_lexicons(self.folder, language) if language in self.manifest.languages else {}

    def dictionary(self, language: str) -> Dictionary:
        return read_dictionary(self.folder, language)

    def teach_parser(self, network: nn.Module, spellings: Array) -> None:
        weights = self._weights(NETWORK)
        weights |= {f"labeller.{name}": array for name, array in self._weights(LABELLER).items()}
        name = "spellings.weight"
        self._teach(network, weights | {name: _rows(weights[name], self.spellings, spellings)})

    def teach_segmenter(self, network: nn.Module, characters: Array) -> None:
        weights, name = self._weights(SEGMENTER), "features.weight"
        self._teach(network, weights | {name: _rows(weights[name], self.characters, characters)})

    @torch.no_grad()
    def relate(self, network: nn.Module, classes: Classes, treebanks: dict[str, str]) -> None:
        """Start a new treebank as its language's main one, and a new language as the mean."""
        old = self.manifest.treebanks
        mains = {entry["language"]: name for name, entry in reversed(old.items())}
        for origins in (part for part in network.modules() if isinstance(part, Origins)):
            rows, languages = origins.treebanks.weight, origins.languages.weight
            known = len(self.classes["languages"])
            languages[known:] += languages[:known].mean(0)
            for name, language in treebanks.items():
                if name not in self.classes["treebanks"] and language in mains:
                    main = classes["treebanks"].index(mains[language])
                    rows[classes["treebanks"].index(name)] = rows[main]

    def _weights(self, file: str) -> dict[str, Array]:
        with self.folder.reading():
            return exported_weights(self.folder.checked(file))

    @torch.no_grad()
    def _teach(self, network: nn.Module, weights: dict[str, Array]) -> None:
        """New classes come after the old ones, so old weights fill the first rows."""
        untaught = set(network.parameters())
        with self.folder.reading():
            for name, parameter in network.named_parameters(remove_duplicate=False):
                if name in weights:
                    parameter[: len(weights[name])] = torch.tensor(weights[name])
                    untaught.discard(parameter)
            if missing := [
                name for name, parameter in network.named_parameters() if parameter in untaught
            ]:
                raise KeyError(missing[0])


def _rows(table: Array, old: Array, new: Array) -> Array:
    """A table for the hashes `old`, laid out for `new`. Row 0, of zeros, fills the gaps."""
    rows: Array = table[np.concatenate([[0], places_among(old, new)])]
    return rows
