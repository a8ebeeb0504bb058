"""Builds a convention from a few words, for the tests of what it decides without a network."""

from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.parse.convention import Convention
from udgraph.parse.word_list import Dictionary
from udgraph.train.data.corpus import Corpus, Listed, TrainingTreebank
from udgraph.train.data.lexicons import collect_classes, learn_dictionary, learn_lexicons


def sentence(notes):
    """Each word is `form/lemma/UPOS`, and perhaps `/FEATS`."""
    cells = [[*note.split("/"), "_"] for note in notes.split()]
    return Sentence(
        [Word(n, *own[:3], "_", own[3], min(n - 1, 1), "dep") for n, own in enumerate(cells, 1)]
    )


def contraction(token, words):
    """Its first word is tagged as a verb, so that it can be a clitic's host."""
    made = sentence(" ".join(f"{word}/{word}/X" for word in words.split()))
    made.words[0].upos = "VERB"
    made.multiword_tokens = [MultiwordToken(1, len(made.words), token)]
    return made


def convention(*sentences, other=(), listed=(), revision=1):
    """Each of `listed` is a line of a word list, with spaces between its cells."""
    parts = [
        TrainingTreebank("xx_main", "xx", "", [*sentences]),
        TrainingTreebank("xx_other", "xx", "", [*other]),
    ]
    corpus = Corpus(parts, [], {"xx": [Listed(*row.split()) for row in listed]})
    lexicons = learn_lexicons(corpus, "xx", {})
    dictionary = learn_dictionary(corpus, "xx", Dictionary())
    classes = collect_classes({"xx": lexicons}, {})
    return Convention("xx_main", "xx", classes, lexicons, dictionary, revision)
