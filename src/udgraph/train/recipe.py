"""The settings of a training run."""

from dataclasses import dataclass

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
    lstm_size: int = 256
    lstm_input: int | None = None
    """The width to which words are narrowed for the LSTM; their own by default."""
    view_size: int = 256
    """The width of a word as the tagger, the arc scorer and the labeller each see it."""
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
    pieces: int | None = None
    """How many of the encoder's word pieces the exported model keeps; all of them by default."""
    seed: int = 1


PRESETS = {
    "accurate": Recipe(),
    "fast": Recipe(
        layers=2,
        neurons=384,
        lstm_size=128,
        lstm_input=128,
        view_size=128,
        segmenter_size=32,
        dropout=0.15,
        encoder_rate=4e-4,
        pieces=25_500,
    ),
}
