"""Lemmas, as a treebank's lexicon and a dictionary decide them."""

import pytest

from tests.lexicons import convention, sentence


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
    (gold,) = sentence(word).words
    assert (
        convention(sentence(known)).lemmatiser.lemma(gold.form, gold.upos, gold.feats) == gold.lemma
    )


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
    (gold,) = sentence(word).words
    assert lemmatiser.lemma(gold.form, gold.upos, gold.feats) == gold.lemma


def test_no_lemma_comes_from_the_whole_of_a_broken_word():
    broken = sentence("Ann/ann.lee@example.org/PROPN .lee@example.org/_/X Bob/Bob/PROPN")
    broken.words[1].deprel = "goeswith"
    lemma = convention(broken).lemmatiser.lemma
    assert [lemma(name, "PROPN", "_") for name in ("Ann", "Joann")] == ["Ann", "Joann"]


@pytest.mark.parametrize(("ending", "lemma"), [("", "go"), ("+", "went")])
def test_only_a_treebank_that_agrees_lends_its_lemmas(ending, lemma):
    def verbs(ending):
        return sentence(" ".join(f"v{n}/v{n}{ending}/VERB" for n in range(30)))

    main = convention(verbs(""), other=[verbs(ending), sentence("went/go/VERB")])
    assert main.lemmatiser.lemma("went", "VERB", "_") == lemma


@pytest.mark.parametrize(
    "word",
    [
        "bat/bitten/VERB/Tense=Past",  # No analogy leads there.
        "Kannst/können/AUX/Tense=Pres",
        "spielte/spielen/VERB/Tense=Past",  # The dictionary lacks it.
        "Reisen/Reise/NOUN/Number=Plur",  # The tag chooses among a form's lemmas.
        "reisen/reisen/VERB/Tense=Pres",
        "Stadtbäder/Stadtbad/NOUN/Number=Plur",  # Only the compound's head is listed.
    ],
)
def test_lemmas_with_a_dictionary(word):
    known = """sagte/sagen/VERB/Tense=Past trat/treten/VERB/Tense=Past lobte/loben/VERB/Tense=Past
        machst/machen/VERB/Tense=Pres lesen/lesen/VERB/Tense=Pres retten/retten/VERB/Tense=Pres
        Rosen/Rose/NOUN/Number=Plur Hosen/Hose/NOUN/Number=Plur Tage/Tag/NOUN/Number=Plur"""
    listed = ["bat bitten", "betet beten", "kannst können", "reisen reise", "reist reisen"]
    lemmatiser = convention(sentence(known), listed=[*listed, "bäder bad"]).lemmatiser
    (gold,) = sentence(word).words
    assert lemmatiser.lemma(gold.form, gold.upos, gold.feats) == gold.lemma


def test_a_treebanks_verb_that_is_no_word_gives_way_to_the_dictionary():
    known = "kannst/kannen/AUX kann/können/AUX muss/müssen/AUX darf/dürfen/AUX fällt/fallen/VERB"
    listed = ["kannst können", "kann können", "muss müssen", "darf dürfen", "fallen fallen"]
    known += " soll/sollen/AUX mag/mögen/AUX"  # Enough agreement for the dictionary to be trusted.
    listed += ["soll sollen", "mag mögen"]
    lemma = convention(sentence(known), listed=[*listed, "fällt können"]).lemmatiser.lemma
    assert [lemma("kannst", "AUX", "_"), lemma("fällt", "VERB", "_")] == ["können", "fallen"]


def test_stress_is_ignored_only_where_lemmas_lack_it_and_the_model_was_made_so():
    russian, yoruba = sentence("кни́гу/книга/NOUN"), sentence("ọ̀rẹ́/ọ̀rẹ́/NOUN")
    assert convention(russian).ignores_stress
    assert not convention(russian, revision=0).ignores_stress
    assert not convention(yoruba).ignores_stress
