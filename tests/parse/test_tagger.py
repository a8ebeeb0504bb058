"""Tags, as a treebank's lexicon decides them."""

import numpy as np
import pytest

from tests.lexicons import convention, sentence
from udgraph.conllu import Word


def test_synthetic_sentences_stay_out_of_the_lexicon():
    made = sentence("fled/fle/VERB")
    made.comments = ["# synthetic = yes"]
    assert convention(sentence("a/a/NOUN"), made).tagger.bundles == [("NOUN", "_")]


def test_features_are_combined_afresh_only_where_the_network_is_sure():
    main = convention(sentence("a/a/NOUN/Case=Gen|Number=Sing b/b/NOUN/Case=Nom|Number=Plur"))
    for sureness, feats in ((9, "Case=Gen|Number=Plur"), (1, "Case=Gen|Number=Sing")):
        liked = {"NOUN": 9, "Case=Gen": 12, "Number=Plur": sureness}
        scores = np.array([[liked.get(tag, 0) for tag in main.classes["tags"]]], np.float32)
        word = Word(1, "c")
        scores = scores[:, main.tagger.tag_ids]
        bundle_scores = main.tagger.bundle_scores([word], scores)
        main.tagger.tag([word], bundle_scores.argmax(1), np.zeros((1, 1)))
        main.tagger.compose([word], scores, bundle_scores)
        assert (word.upos, word.feats) == ("NOUN", feats)


def test_a_file_without_xpos_does_not_teach_its_absence():
    tagged = sentence("a/a/NOUN")
    tagged.words[0].xpos = "NN"
    tagger, word = convention(tagged, sentence("b/b/NOUN c/c/NOUN")).tagger, Word(1, "b")
    tagger.tag([word], np.array([0]), np.array([[9.0 * (xpos == "_") for xpos in tagger.xpos]]))
    assert word.xpos == "NN"


@pytest.mark.parametrize(
    ("form", "upos"), [("schläft", "VERB"), ("häuser", "NOUN"), ("quark", "NOUN"), ("lauf", "NOUN")]
)
def test_a_dictionary_makes_a_verb_only_of_an_unseen_form_of_a_known_verb(form, upos):
    known = (
        "schlafe/schlafen/VERB/Mood=Ind laufe/laufen/VERB/Mood=Ind lauf/lauf/NOUN haus/haus/NOUN"
    )
    listed = ["schläft schlafen", "häuser haus", "lauf laufen"]
    tagger = convention(sentence(known), listed=listed).tagger
    scores = np.array([[2 * (tag == "NOUN") for tag in tagger.tags]], np.float32)
    assert tagger.upos[tagger.bundle_scores([Word(1, form)], scores).argmax()] == upos
