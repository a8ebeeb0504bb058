"""The segmenter's network is not asked about plain words, if the model says so."""

import pytest

import udgraph
from udgraph.parse.lexicon import Lexicon
from udgraph.parse.segment.skimming import plain_words, skim

PLAIN = frozenset("said that it was far too late".split())  # noqa: SIM905


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("She said that it was far too late.", "She said too late."),
        ("said that it", "said it"),
        ("said that", "said that"),
        ("It was far\ntoo late it was", "It was far\ntoo late was"),
        ("it was " * 8, "it was " * 8),
    ],
)
def test_only_the_middle_of_a_short_run_is_skipped(text, read):
    assert "".join(c for c, is_read in zip(text, skim(text, PLAIN), strict=True) if is_read) == read


def test_a_word_that_may_be_split_is_not_plain():
    words = [[form, "", 0, 1] for form in ("its", "the", "The", "e.g.")]
    assert plain_words([Lexicon(words=words), Lexicon(expansions={"its": ["it\ts"]})]) == {"the"}


def test_skipped_words_keep_their_places():
    text = "We know that they cannot stay in the old house. So they will have to leave it soon."
    first, second = udgraph.load("en-fast")(text)
    assert [word.form for word in first.words[3:7]] == ["they", "can", "not", "stay"]
    assert [text[w.start : w.end] for w in second.words] == [*second.text[:-1].split(), "."]
