"""Lemmas, tags and multiword tokens, as a treebank's lexicon decides them."""

import numpy as np
import pytest
from hypothesis import given, strategies

from udgraph import InputError
from udgraph.conllu import MultiwordToken, Sentence, Word
from udgraph.parse.convention import Convention
from udgraph.parse.lemma.analogy import edit_trees, edited
from udgraph.parse.segment.multiword import BREAK, edit_of, outputs
from udgraph.train.data.corpus import Corpus, Listed, TrainingTreebank, read_word_lists
from udgraph.train.data.lexicons import collect_classes, learn_lexicons

LETTERS = strategies.text("abAİß-", min_size=1)


def sentence(notes):
    """Each word is `form/lemma/UPOS`, and perhaps `/FEATS`."""
    cells = [[*note.split("/"), "_"] for note in notes.split()]
    return Sentence(
        [Word(n, *own[:3], "_", own[3], min(n - 1, 1), "dep") for n, own in enumerate(cells, 1)]
    )


def contraction(token, words):
    made = sentence(" ".join(f"{word}/{word}/X" for word in words.split()))
    made.multiword_tokens = [MultiwordToken(1, len(made.words), token)]
    return made


def convention(*sentences, other=(), listed=()):
    parts = [
        TrainingTreebank("xx_own", "xx", "", [*sentences]),
        TrainingTreebank("xx_other", "xx", "", [*other]),
    ]
    lexicons = learn_lexicons(
        Corpus(parts, [], {"xx": [Listed(*row.split()) for row in listed]}), "xx", {}
    )
    return Convention("xx_own", "xx", collect_classes({"xx": lexicons}, {}), lexicons)


@given(LETTERS, LETTERS)
def test_an_edit_tree_gives_its_lemma(form, lemma):
    assert {edited(form, tree) for tree in edit_trees(form, lemma)} == {lemma}


@pytest.mark.parametrize(
    ("known", "word"),
    [
        ("getrunken/trinken/VERB gesagt/sagen/VERB", "gesunken/sinken/VERB"),
        ("Bäume/Baum/NOUN Tage/Tag/NOUN", "Träume/Traum/NOUN"),
        ("Cats/cat/NOUN Ann/Ann/PROPN", "Dogs/dog/NOUN"),
        ("Cats/cat/NOUN Jones/Jones/PROPN", "McCoys/McCoys/PROPN"),
        ("saw/see/VERB/Tense=Past saw/saw/VERB/Tense=Pres", "saw/saw/VERB/Tense=Pres"),
        ("saw/see/VERB/Tense=Past saw/saw/VERB/Tense=Pres", "Saw/see/VERB/Tense=Past"),
        ("eating/eat/VERB making/make/VERB hopes/hope/VERB seeping/seep/VERB", "hoping/hope/VERB"),
        (
            "yötyö/yö#työ/NOUN kesätyö/kesä#työ/NOUN kotimaan/koti#maa/NOUN",
            "kesämaan/kesä#maa/NOUN",
        ),
        ("الكتب/كِتَاب/NOUN البيت/بَيت/NOUN قلم/قَلَم/NOUN", "القلم/قَلَم/NOUN"),
        ("went/go/VERB", "sent/sent/VERB"),
    ],
)
def test_lemmas(known, word):
    (own,) = sentence(word).words
    assert convention(sentence(known)).lemmatiser.lemma(own.form, own.upos, own.feats) == own.lemma


@pytest.mark.parametrize(
    "word",
    [
        "slew/slay/VERB/Tense=Past",
        "Slew/slay/VERB/Tense=Past",
        "wound/wind/VERB/Tense=Past",
        "wound/wound/VERB/VerbForm=Inf",
        "evaded/evade/VERB/Tense=Past",
        "e\xadvaded/evade/VERB/Tense=Past",
        "Slew/Slew/PROPN",
        "12,500/12500/NUM",
    ],
)
def test_lemmas_with_a_word_list(word):
    known = """wound/wound/VERB/VerbForm=Inf loaded/load/VERB/Tense=Past Ann/Ann/PROPN
        hoped/hope/VERB/Tense=Past Walked/walk/VERB/Tense=Past 1,000/1000/NUM"""
    listed = ["slew slay VERB Tense=Past", "wound wind VERB Tense=Past", "evade evade VERB"]
    lemmatiser = convention(sentence(known), listed=listed).lemmatiser
    (own,) = sentence(word).words
    assert lemmatiser.lemma(own.form, own.upos, own.feats) == own.lemma


def test_a_word_list_is_read_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_bytes("\ufeffFORM\tLEMMA\tUPOS\r\nOxen\tox\tNOUN\t\r\n\r\n".encode())
    assert read_word_lists([str(path)], ["en"]) == {"en": [("oxen", "ox", "NOUN", "_")]}
    with pytest.raises(InputError, match="LANG=.*de, en"):  # noqa: RUF043
        read_word_lists([str(path)], ["en", "de"])
    path.write_text("oxen\tox\tNOUN\nmice,mouse,NOUN\n")
    with pytest.raises(InputError, match=r"words.tsv:2: .*a tab between"):
        read_word_lists([f"en={path}"], ["en", "de"])
    path.write_text("oxen\tox\tNNS\n")
    with pytest.raises(InputError, match=r"words.tsv:1: .*must be a UPOS"):
        read_word_lists([str(path)], ["en"])


def test_synthetic_sentences_stay_out_of_the_lexicon():
    made = sentence("fled/fle/VERB")
    made.comments = ["# synthetic = yes"]
    assert convention(sentence("a/a/NOUN"), made).tagger.bundles == [("NOUN", "_")]


def test_no_lemma_comes_from_the_whole_of_a_broken_word():
    broken = sentence("Ann/ann.lee@example.org/PROPN .lee@example.org/_/X Bob/Bob/PROPN")
    broken.words[1].deprel = "goeswith"
    lemma = convention(broken).lemmatiser.lemma
    assert [lemma(name, "PROPN", "_") for name in ("Ann", "Joann")] == ["Ann", "Joann"]


@pytest.mark.parametrize(("ending", "lemma"), [("", "go"), ("+", "went")])
def test_only_a_treebank_that_agrees_lends_its_lemmas(ending, lemma):
    def verbs(ending):
        return sentence(" ".join(f"v{n}/v{n}{ending}/VERB" for n in range(30)))

    own = convention(verbs(""), other=[verbs(ending), sentence("went/go/VERB")])
    assert own.lemmatiser.lemma("went", "VERB", "_") == lemma


def test_features_are_combined_afresh_only_where_the_network_is_sure():
    own = convention(sentence("a/a/NOUN/Case=Gen|Number=Sing b/b/NOUN/Case=Nom|Number=Plur"))
    for sureness, feats in ((9, "Case=Gen|Number=Plur"), (1, "Case=Gen|Number=Sing")):
        liked = {"NOUN": 9, "Case=Gen": 12, "Number=Plur": sureness}
        scores = np.array([[liked.get(tag, 0) for tag in own.classes["tags"]]], np.float32)
        word = Word(1, "c")
        scores = scores[:, own.tagger.tag_ids]
        bundle_scores = own.tagger.bundle_scores([word], scores)
        own.tagger.tag([word], bundle_scores.argmax(1), np.zeros((1, 1)))
        own.tagger.compose([word], scores, bundle_scores)
        assert (word.upos, word.feats) == ("NOUN", feats)


def test_a_file_without_xpos_does_not_teach_its_absence():
    tagged = sentence("a/a/NOUN")
    tagged.words[0].xpos = "NN"
    tagger, word = convention(tagged, sentence("b/b/NOUN c/c/NOUN")).tagger, Word(1, "b")
    tagger.tag([word], np.array([0]), np.array([[9.0 * (xpos == "_") for xpos in tagger.xpos]]))
    assert word.xpos == "NN"


@given(strategies.text("abc", min_size=1), strategies.lists(strategies.text("abc", min_size=1)))
def test_the_edits_of_a_token_spell_its_words(token, words):
    parts = outputs(token, BREAK.join(words))
    assert (len(parts), "".join(parts)) == (len(token), BREAK.join(words))


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("contárselo", "contar se lo"),
        ("Llevárnosla", "Llevar nos la"),
        ("DEL", "DE EL"),
        ("Del", "De el"),
        ("casa", "casa"),
    ],
)
def test_a_token_is_split_as_the_network_edits_it(token, words):
    splitter = convention(
        contraction("pagármela", "pagar me la"), contraction("del", "de el")
    ).splitter
    lower = token.lower()
    edits = list(map(edit_of, lower, outputs(lower, words.lower().replace(" ", BREAK))))
    assert splitter.words(token, edits) == words.split()


def test_a_word_is_not_split_for_a_rarer_misspelling():
    typos = contraction("its", "it s"), contraction("dont", "do nt")
    for typo in typos:
        typo.words[1].feats = "Typo=Yes"
    splitter = convention(
        *typos, contraction("wed", "we d"), sentence("its/its/X wed/wed/X " * 2)
    ).splitter
    assert splitter.words("its", [0, 1, 0]) == ["its"]
    assert splitter.words("dont", [0, 1, 0, 0]) == ["do", "nt"]
    assert splitter.words("wed", [0, 1, 0]) == ["we", "d"]


def test_two_known_clitics_come_off_a_known_host():
    splitter = convention(contraction("darlo", "dar lo"), contraction("verme", "ver me")).splitter
    assert splitter.words("Dármelo", [0] * 7) == ["Dar", "me", "lo"]
    assert splitter.words("caramelo", [0] * 8) == ["caramelo"]


def test_the_treebank_overrules_the_network_on_tokens_that_it_knows():
    splitter = convention(contraction("au", "à le"), sentence("pelo/pelo/NOUN " * 2)).splitter
    assert splitter.words("Au", [0, 0]) == ["À", "le"]
    assert splitter.words("pelo", [0, 1, 0, 0]) == ["pelo"]
