"""The settings of a training run."""

from dataclasses import dataclass
from typing import Any

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NO_ENCODER = "none"


@dataclass(frozen=True)
class Recipe:
    encoder: str = DEFAULT_ENCODER
    layers: int | None = None
    """How many of the encoder's lowest layers to keep; all of them by default."""
    neurons: int | None = None
    """How many neurons each of their feed-forward blocks keeps; all of them by default."""
    frozen: bool = False
    shared: bool = False
    """Whether the encoder stays out of the model, to be fetched and shared with other models."""
    lstm_layers: int = 1
    lstm_size: int = 256
    lstm_input: int | None = None
    """The width to which words are narrowed for the LSTM. By default they keep their width."""
    view_size: int = 256
    """The width of a word as the tagger sees it. Arcs and their labels get narrower views."""
    segmenter_size: int = 64
    dropout: float = 0.2
    epochs: int = 16
    segmenter_epochs: int = 12
    encoder_rate: float | None = None
    """By default, one that suits the encoder's width."""
    rate: float = 2e-3
    batch_pieces: int = 700
    language_words: int | None = None
    """How many words each language adds to an epoch, drawn afresh; all of them by default."""
    most_words: int | None = None
    """How many words of a language the parser's network ever reads; all of them by default."""
    rehearsed_words: int | None = None
    """How many words of a language are read again, from the files that the parent model learned.
    All of them by default."""
    parent_share: float = 0.0
    """The parent's share in the final weights. Their mean keeps what a short run would forget."""
    pieces: int | None = None
    """How many of the encoder's word pieces the exported model keeps; all of them by default."""
    seed: int = 1
    skims: bool = False
    """Whether the segmenter skips plain words when parsing. See that it costs no accuracy."""


PRESETS = {
    "accurate": Recipe(neurons=1152, lstm_input=256),
    "fast": Recipe(
        layers=2,
        neurons=384,
        lstm_size=128,
        lstm_input=128,
        view_size=128,
        dropout=0.15,
        encoder_rate=4e-4,
        pieces=23_300,
    ),
    "large": Recipe(
        encoder="FacebookAI/xlm-roberta-base",
        layers=10,
        frozen=True,
        shared=True,
        lstm_layers=2,
        lstm_size=192,
        lstm_input=320,
        segmenter_size=80,
        dropout=0.15,
        epochs=12,
        rate=2.5e-3,
        batch_pieces=900,
    ),
}

_SHAPE = (
    *("encoder", "layers", "neurons", "frozen", "shared", "lstm_layers", "lstm_size"),
    *("lstm_input", "view_size", "segmenter_size"),
)
"""The settings that a model keeps when it is trained further."""


def continuation(settings: dict[str, Any]) -> Recipe:
    """The recipe for training further a model that has these settings, with smaller steps."""
    return Recipe(**{name: settings[name] for name in _SHAPE}, epochs=10, rate=1e-3)
