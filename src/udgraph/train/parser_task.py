"""What the parser's network learns from, and how it is scored."""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from udgraph.conllu import Sentence, Word, universal
from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE, is_synthetic
from udgraph.parse.annotator import Annotator, Classes
from udgraph.parse.characters import padded_stack
from udgraph.parse.encoding import Array, EncodedSentence, InputEncoder, batches_by_size
from udgraph.parse.lemmas import lemma_rule
from udgraph.parse.lexicon import Lexicon
from udgraph.train.corpus import LANGUAGE_DROPOUT, Corpus
from udgraph.train.layers import IGNORED, binary_loss, class_loss, pick
from udgraph.train.loop import Scores, runner, tensors
from udgraph.train.network import TAG_COLUMNS, Classifier, ParserNetwork
from udgraph.train.recipe import NO_ENCODER, Recipe

_COLUMNS = (*TAG_COLUMNS, "deprel")
_LOSS_WEIGHTS = {"upos": 0.6, "xpos": 0.3, "feats": 0.3, "lemma": 0.4}
_MOST_CLASSES = 3200
_SMALL_WIDTH, _SMALL_ENCODER_RATE = 384, 2.5e-4  # A wider encoder needs smaller steps.
_PIECE_DROPOUT = 0.04
_SPELLING_DROPOUT = 0.15

# Some sentences are read together with the next, so that the network learns to find the breaks
# that the segmenter is unsure of. Those after a word are the hard ones.
_JOIN_AFTER_PUNCTUATION = 0.1
_JOIN_AFTER_WORD = 0.5
_LONGEST_JOINED = 70


@dataclass
class Example:
    sentence: EncodedSentence
    targets: Array
    """[N + 1, 7]: the five classes of each word, its head, and whether it starts a sentence."""


def collect_classes(corpus: Corpus) -> Classes:
    """The values to choose from: the commonest of each language, where there are too many."""
    classes: dict[str, set[str]] = {column: set() for column in _COLUMNS}
    languages = sorted({treebank.language for treebank in corpus.train})
    most = _MOST_CLASSES // min(len(languages), 8)
    for language in languages:
        for column, counts in _count_classes(corpus.sentences(language)).items():
            # The lexicon holds the lemma of a word that has a rule to itself.
            least = 2 if column == "lemma" else 1
            classes[column] |= {value for value, n in counts.most_common(most) if n >= least}
    classes["lemma"].add(lemma_rule("a", "a"))
    classes["deprel"] = classes["deprel"] - {"root"} | {"dep"}
    return {column: sorted(values) for column, values in classes.items()}


class ParserTask:
    name = "parser"

    def __init__(
        self,
        network: ParserNetwork,
        inputs: InputEncoder,
        classes: Classes,
        corpus: Corpus,
        lexicons: dict[str, Lexicon],
        recipe: Recipe,
    ) -> None:
        self.network, self.inputs, self.classes = network, inputs, classes
        self.corpus, self.lexicons, self.recipe = corpus, lexicons, recipe
        self._ids = {name: {v: i for i, v in enumerate(classes[name])} for name in _COLUMNS}
        self._frozen_batches: list[list[Example]] = []
        self._frozen_layers: dict[int, list[Tensor]] = {}
        if len(corpus.languages) > 1:
            self._restrict_classes()

    def parameter_groups(self) -> list[dict[str, Any]]:
        pretrained = (
            set() if self.recipe.encoder == NO_ENCODER else {*self.network.encoder.parameters()}
        )
        trained = [weights for weights in self.network.parameters() if weights.requires_grad]
        encoder_rate = self.recipe.encoder_rate
        if encoder_rate is None:
            encoder_rate = (
                _SMALL_ENCODER_RATE * min(_SMALL_WIDTH / self.network.encoder.width, 1) ** 1.5
            )
        return [
            {"params": [w for w in trained if w in pretrained], "lr": encoder_rate},
            {"params": [w for w in trained if w not in pretrained], "lr": self.recipe.rate},
        ]

    def batches(self, generator: random.Random) -> list[list[Example]]:
        if self.recipe.frozen:  # The same batches each epoch, so that their encoding can be kept.
            self._frozen_batches = self._frozen_batches or self._draw(random.Random(0))
        batches = self._frozen_batches or self._draw(generator)
        return generator.sample(batches, len(batches))

    def loss(self, batch: list[Example]) -> Tensor:
        inputs = tensors(self.inputs.batch([example.sentence for example in batch]))
        gold = tensors({"all": padded_stack([example.targets for example in batch], IGNORED)})
        targets = dict(zip((*_COLUMNS, "head", "start"), gold["all"].unbind(-1), strict=True))
        inputs["spellings"] *= torch.rand_like(inputs["spellings"].float()) > _SPELLING_DROPOUT
        scores = self.network.score(self._encode(batch, inputs), inputs)
        heads = targets["head"]
        rows = torch.arange(len(batch), device=heads.device)[:, None] * heads.shape[1]
        relations = self.network.labeller(
            scores["as_dependent"],
            pick(scores["as_head"], rows + heads.clamp(min=0)),
            inputs["languages"][:, None],
        )
        loss = class_loss(scores["arcs"], heads) + class_loss(relations, targets["deprel"])
        loss += binary_loss(scores["start"], targets["start"])
        for column, weight in _LOSS_WEIGHTS.items():
            loss += weight * class_loss(scores[column], targets[column])
        return loss / self.recipe.batch_pieces

    def evaluate(self) -> Scores:
        label = runner(lambda inputs: [self.network.labeller(**inputs)])
        return self.score(Annotator(self.inputs, self.classes, runner(self.network), label))

    def score(self, annotator: Annotator) -> Scores:
        """Accuracies on the development data, with its own words."""
        right: Counter[str] = Counter()
        total = 0
        for treebank in self.corpus.dev:
            parsed = [[Word(w.id, w.form) for w in s.words] for s in treebank.sentences]
            language = self.corpus.language_id(treebank.language)
            annotator.annotate(parsed, language, self.lexicons[self.corpus.languages[language]])
            for sentence, words in zip(treebank.sentences, parsed, strict=True):
                total += len(words)
                for gold, word in zip(sentence.words, words, strict=True):
                    attached = gold.head == word.head
                    right["LAS"] += attached and universal(gold.deprel) == universal(word.deprel)
                    right["UAS"] += attached
                    right["UPOS"] += gold.upos == word.upos
                    right["Lemmas"] += gold.lemma in (word.lemma, "_")
        return {name: count / total for name, count in right.items()}

    def _encode(self, batch: list[Example], inputs: dict[str, Tensor]) -> list[Tensor]:
        encoder = self.network.encoder
        if not self.recipe.frozen:
            dropped = (torch.rand_like(inputs["pieces"].float()) < _PIECE_DROPOUT) & (
                inputs["casings"] > 0
            )
            inputs["pieces"] = inputs["pieces"].masked_fill(dropped, self.inputs.settings.unknown)
            return list(encoder(inputs))
        if id(batch) not in self._frozen_layers:
            self._frozen_layers[id(batch)] = [
                layer.half().cpu() for layer in encoder.eval()(inputs)
            ]
        device = inputs["pieces"].device
        return [layer.to(device).float() for layer in self._frozen_layers[id(batch)]]

    def _draw(self, generator: random.Random) -> list[list[Example]]:
        examples = []
        for treebank in self.corpus.train:
            groups: list[list[Sentence]] = []
            for sentence in treebank.sentences:
                if groups and generator.random() < _join_chance(groups[-1], sentence):
                    groups[-1].append(sentence)
                else:
                    groups.append([sentence])
            share = self.corpus.share(treebank.language, self.recipe.language_words)
            for group in groups:
                for _ in range(int(share + generator.random())):
                    hidden = generator.random() < LANGUAGE_DROPOUT
                    language = UNKNOWN_LANGUAGE if hidden else treebank.language
                    examples.append(self._example(group, language))
        sizes = [example.sentence.size + generator.random() for example in examples]
        batches = batches_by_size(sizes, self.recipe.batch_pieces)
        return [[examples[index] for index in batch] for batch in batches]

    def _example(self, sentences: list[Sentence], language: str) -> Example:
        rows = [[IGNORED] * (len(_COLUMNS) + 2)]
        for sentence in sentences:
            offset = len(rows) - 1
            for word in sentence.words:
                values = zip(_COLUMNS, _classes_of(word), strict=True)
                head = word.head + offset if word.head else 0
                starts = word.id == 1 if len(rows) > 1 else IGNORED
                rows.append([*(self._ids[c].get(v, IGNORED) for c, v in values), head, starts])
        forms = [word.form for sentence in sentences for word in sentence.words]
        return Example(
            self.inputs.sentence(forms, self.corpus.language_id(language)), np.array(rows)
        )

    def _restrict_classes(self) -> None:
        classifiers = dict(self.network.tags.items()) | {"deprel": self.network.labeller.classifier}
        for index, language in enumerate(self.corpus.languages):
            counts = _count_classes(self.corpus.sentences(language))
            for column, classifier in classifiers.items():
                assert isinstance(classifier, Classifier)
                used = [value in counts[column] for value in self.classes[column]]
                classifier.allowed[index] = torch.tensor(used)


def _classes_of(word: Word) -> tuple[str, ...]:
    return word.upos, word.xpos, word.feats, lemma_rule(word.form, word.lemma), word.deprel


def _count_classes(sentences: list[Sentence]) -> dict[str, Counter[str]]:
    rows = (_classes_of(word) for sentence in sentences for word in sentence.words)
    return dict(zip(_COLUMNS, map(Counter, zip(*rows, strict=True)), strict=True))


def _join_chance(group: list[Sentence], following: Sentence) -> float:
    length = sum(len(sentence.words) for sentence in (*group, following))
    if length > _LONGEST_JOINED or following.starts_paragraph or is_synthetic(following):
        return 0.0
    return _JOIN_AFTER_PUNCTUATION if group[-1].words[-1].upos == "PUNCT" else _JOIN_AFTER_WORD
