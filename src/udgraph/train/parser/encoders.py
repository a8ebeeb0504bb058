"""Loads, prunes and trims the encoder that a model holds: a pretrained one, or new embeddings."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import Tensor, nn

from udgraph.errors import UdgraphError, first_line
from udgraph.models.networks.word_pieces import CASINGS, InputEncoder, PieceSettings
from udgraph.train.layers import IMPOSSIBLE, Dropout, pick
from udgraph.train.recipe import NO_ENCODER, Recipe

_WORD_MARKS = "▁#Ġ"


_FAMILIES = ("bert", "roberta", "camembert", "xlm-roberta")

_WINDOW = 192  # Treebanks have too few longer sentences to fine-tune the later positions.
_FRESH_PIECES = 8000
_FRESH_WIDTH = 128


class PieceEncoder(nn.Module):
    """Gives each word a vector: a learned mix of the layers, at its first and its last piece."""

    def __init__(self, embeddings: nn.Embedding, transformer: Any = None) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.transformer = transformer
        self.width = embeddings.embedding_dim
        self.depth = 1 if transformer is None else transformer.config.num_hidden_layers + 1
        # Many encoders are uncased, and capitals tell much about tags and sentence starts.
        self.casings = nn.Embedding(CASINGS, self.width)
        nn.init.zeros_(self.casings.weight)
        self.layer_weights = nn.Parameter(torch.zeros(self.depth))
        self.norm = nn.LayerNorm(self.width)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The same [B, N + 1, width] for syntax and for tags. `layers` may be given ready."""
        layers = inputs["layers"] if "layers" in inputs else self.layers(inputs)
        weights = (4 * self.layer_weights).softmax(0)  # The factor lets the mix move quickly.
        mixed = weights[0] * layers[0]
        for index in range(1, self.depth):
            mixed = mixed + weights[index] * layers[index]
        words = self.norm(pick(mixed, inputs["first_pieces"]) + pick(mixed, inputs["last_pieces"]))
        return words, words

    def layers(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        """`depth` layers of [W, L, width] for the pieces [W, L] of a batch."""
        embedded = self.embeddings(inputs["pieces"]) + self.casings(inputs["casings"])
        if self.transformer is None:
            return [embedded]
        config = self.transformer.config
        first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
        row = inputs["pieces"][:1]  # All windows have the same positions.
        output = self.transformer(
            inputs_embeds=embedded,
            attention_mask=(1.0 - inputs["piece_mask"][:, None, None, :].float()) * IMPOSSIBLE,
            position_ids=torch.ones_like(row).cumsum(1) + (first_position - 1),
            token_type_ids=torch.zeros_like(row),
            output_hidden_states=True,
        )
        return list(output.hidden_states)


def load_encoder(recipe: Recipe, forms: Iterable[str]) -> tuple[PieceEncoder, InputEncoder]:
    """The recipe's encoder and its tokenizer. `forms` serve to learn pieces where there is none."""
    if recipe.encoder == NO_ENCODER:
        return _fresh_encoder(forms)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(recipe.encoder, trust_remote_code=False)
        if config.model_type not in _FAMILIES:
            raise UdgraphError(
                f"the encoder {recipe.encoder} is of the type {config.model_type!r}. "
                f"Choose one of these types: {', '.join(_FAMILIES)}."
            )
        config.num_hidden_layers = min(recipe.layers or 1000, config.num_hidden_layers)
        config.attention_probs_dropout_prob = 0.0  # Drawing its mask costs more than it gains.
        transformer = transformers.AutoModel.from_pretrained(
            recipe.encoder,
            config=config,
            add_pooling_layer=False,
            dtype=torch.float32,
            attn_implementation="eager",  # Faster than the fused kernel on rows this short.
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            recipe.encoder, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise UdgraphError(
            f"the encoder {recipe.encoder} cannot be loaded: {first_line(error)} "
            "Give --encoder a folder, a Hugging Face repository that you can reach, or none."
        ) from error
    settings = PieceSettings(
        start=tokenizer.cls_token_id,
        end=tokenizer.sep_token_id,
        padding=tokenizer.pad_token_id,
        unknown=tokenizer.unk_token_id,
        window=min(_WINDOW, config.max_position_embeddings - 2),
    )
    if recipe.neurons and not recipe.frozen:  # Only tuning makes up for the lost neurons.
        for layer in transformer.encoder.layer:
            _prune(layer.intermediate.dense, layer.output.dense, recipe.neurons)
        transformer.config.intermediate_size = min(recipe.neurons, config.intermediate_size)
    return _wrapped(transformer, recipe), InputEncoder(tokenizer.backend_tokenizer, settings)


def blank_encoder(recipe: Recipe, config: dict[str, Any] | None, pieces: int) -> PieceEncoder:
    """An encoder in the shape of a trained model's, whose weights it is about to be given."""
    if config is None:
        return PieceEncoder(nn.Embedding(pieces, _FRESH_WIDTH))
    shape = transformers.AutoConfig.for_model(**config | {"vocab_size": pieces})
    transformer = transformers.AutoModel.from_config(
        shape, add_pooling_layer=False, attn_implementation="eager"
    )
    return _wrapped(transformer, recipe)


def _wrapped(transformer: Any, recipe: Recipe) -> PieceEncoder:
    for module in list(transformer.modules()):
        if isinstance(old := getattr(module, "dropout", None), nn.Dropout) and old.p:
            module.dropout = Dropout(old.p)
    encoder = PieceEncoder(transformer.get_input_embeddings(), transformer)
    # Tuning the embeddings would part the treebank's words from their unseen neighbours.
    for part in (transformer, encoder.casings) if recipe.frozen else (encoder.embeddings,):
        part.requires_grad_(False)
    return encoder


def _prune(widening: nn.Linear, narrowing: nn.Linear, count: int) -> None:
    """Keep the `count` neurons of a feed-forward block that have the largest weights."""
    strengths = widening.weight.norm(dim=1) * narrowing.weight.norm(dim=0)
    kept = strengths.argsort(descending=True)[:count]
    widening.weight = nn.Parameter(widening.weight[kept])
    widening.bias = nn.Parameter(widening.bias[kept])
    narrowing.weight = nn.Parameter(narrowing.weight[:, kept])


def _fresh_encoder(forms: Iterable[str]) -> tuple[PieceEncoder, InputEncoder]:
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=_FRESH_PIECES,
        min_frequency=3,
        special_tokens=["<s>", "</s>", "<pad>", "<unk>"],
        show_progress=False,
    )
    tokenizer.train_from_iterator(forms, trainer)
    embeddings = nn.Embedding(tokenizer.get_vocab_size(), _FRESH_WIDTH)
    nn.init.normal_(embeddings.weight, std=0.05)
    settings = PieceSettings(start=0, end=1, padding=2, unknown=3, window=_WINDOW)
    return PieceEncoder(embeddings), InputEncoder(tokenizer, settings)


def trim(
    inputs: InputEncoder, forms: Iterable[str], size: int, other_forms: Iterable[str] = ()
) -> tuple[InputEncoder, list[int]]:
    """A tokenizer of about `size` pieces, and the old id of each piece.

    It keeps the pieces of `forms`, so that they are cut as in training. Then come the single
    letters of their scripts, through which any word gets in, and then the commonest other pieces,
    first by `other_forms`.
    """
    vocabulary = inputs.tokenizer.get_vocab(with_added_tokens=False)
    pieces = {number: piece for piece, number in vocabulary.items()}
    settings = inputs.settings
    kept = {settings.start, settings.end, settings.padding, settings.unknown}
    kept.update(p for form in set(forms) for p in inputs.words([form])[0].pieces)
    alphabet = {letter for number in kept for letter in pieces[number]}
    blocks = {ord(letter) // 128 for letter in alphabet}
    for number, piece in pieces.items():
        if len(letter := piece.lstrip(_WORD_MARKS)) <= 1 and ord(letter or " ") // 128 in blocks:
            kept.add(number)
    uses: Counter[int] = Counter()
    for form, count in Counter(other_forms).items():
        uses.update(dict.fromkeys(inputs.words([form])[0].pieces, count))
    # Vocabularies list their commonest pieces first.
    for number in sorted(pieces, key=lambda number: (-uses[number], number)):
        if len(kept) < size and set(pieces[number]) <= alphabet and pieces[number][0] != "[":
            kept.add(number)
    content = json.loads(inputs.tokenizer.to_str())
    _keep_merged_parts(content["model"], vocabulary, kept)
    old_ids = sorted(kept)
    new_id = {old: new for new, old in enumerate(old_ids)}
    model = content["model"]
    if model["type"] == "Unigram":
        model["vocab"] = [model["vocab"][old] for old in old_ids]
        model["unk_id"] = new_id[settings.unknown]
    else:
        model["vocab"] = {pieces[old]: new for old, new in new_id.items()}
    tokenizer = Tokenizer.from_str(
        json.dumps(content | {"added_tokens": [], "post_processor": None})
    )
    renumbered = {n: new_id[getattr(settings, n)] for n in ("start", "end", "padding", "unknown")}
    return InputEncoder(tokenizer, replace(settings, **renumbered)), old_ids


def _keep_merged_parts(model: dict[str, Any], vocabulary: dict[str, int], kept: set[int]) -> None:
    """Byte-pair encoding builds a piece from two others, which must stay with it."""
    if "merges" in model:
        for left, right in reversed(model["merges"]):
            if vocabulary[left + right] in kept:
                kept.update((vocabulary[left], vocabulary[right]))
        model["merges"] = [
            pair
            for pair in model["merges"]
            if {vocabulary[p] for p in (*pair, "".join(pair))} <= kept
        ]
