"""Word lists, as users write them and as a model stores them."""

import pytest
from hypothesis import given, strategies

from udgraph import InputError
from udgraph.parse.word_list import Dictionary
from udgraph.train.data.corpus import read_word_lists

WORDS = strategies.text("abß-", min_size=1, max_size=6)


@given(strategies.sets(strategies.tuples(WORDS, WORDS)), WORDS)
def test_a_dictionary_holds_its_pairs_and_no_others(pairs, other):
    dictionary, every = Dictionary.of(pairs), pairs | {(lemma, lemma) for _, lemma in pairs}
    assert sorted(dictionary.pairs()) == sorted(every)
    for form in {other, *(form for form, _ in every)}:
        assert sorted(dictionary.lemmas(form)) == sorted(b for a, b in every if a == form)


def test_a_dictionary_finds_the_lemmas_whose_forms_start_alike():
    dictionary = Dictionary.of([("kädessä", "käsi"), ("käteen", "käsi"), ("kädetön", "kädetön")])
    assert dictionary.relatives("kädestä") == {"käsi": 5, "kädetön": 4}


def test_a_word_list_is_read_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_bytes("\ufeffFORM\tLEMMA\tUPOS\r\nOxen\tox\tNOUN\t\r\n\r\n".encode())
    assert read_word_lists([str(path)], ["en"]) == {"en": [("oxen", "ox", "NOUN", "_")]}
    with pytest.raises(InputError, match="LANG=.*de, en"):  # noqa: RUF043
        read_word_lists([str(path)], ["en", "de"])
    path.write_text("oxen\tox\tNOUN\nmice,mouse,NOUN\n")
    with pytest.raises(InputError, match=r"words.tsv:2: .*a tab between"):
        read_word_lists([f"en={path}"], ["en", "de"])
    path.write_text('"Lemma"\t"Form"\t"Note"\n"ox"\t"Oxen"\t"rare"\n')
    assert read_word_lists([str(path)], ["en"]) == {"en": [("oxen", "ox", "_", "_")]}
    path.write_text("oxen\tox\tNNS\n")
    with pytest.raises(InputError, match=r"words.tsv:1: .*must be a UPOS"):
        read_word_lists([str(path)], ["en"])
