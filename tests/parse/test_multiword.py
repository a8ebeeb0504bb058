"""The words of a token, from the network's edits and the lexicons."""

import pytest
from hypothesis import given, strategies

from tests.lexicons import contraction, convention, sentence
from udgraph.parse.segment.multiword import BREAK, Edit, edit_of, outputs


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


def test_the_treebank_overrules_the_network_on_tokens_that_it_knows():
    splitter = convention(contraction("au", "à le"), sentence("pelo/pelo/NOUN " * 2)).splitter
    assert splitter.words("Au", [0, 0]) == ["À", "le"]
    assert splitter.words("pelo", [0, 1, 0, 0]) == ["pelo"]


def test_clitics_come_off_a_verb_of_the_treebank_or_the_dictionary():
    known = [contraction("darlo", "dar lo"), contraction("pagármela", "pagar me la")]
    known += [contraction("mirarte", "mirar te"), sentence("contó/contar/VERB canto/cantar/VERB")]
    known += [contraction("ver" + clitic, f"ver {clitic}") for clitic in ("lo", "la", "te")]
    listed = ["contar contar", "cantar cantar", "cantarmela cantarmelo", "compra compra"]
    splitter = convention(*known, listed=listed).splitter
    assert splitter.unedited("Dármelo") == ["Dar", "me", "lo"]
    assert splitter.unedited("contármela") == ["contar", "me", "la"]
    assert splitter.unedited("contarte") == ["contar", "te"]
    assert splitter.words("cómpralo", [0, 0, 0, 0, 0, 1, 0, 0]) == ["compra", "lo"]
    assert splitter.unedited("caramelo") == ["caramelo"]
    assert splitter.unedited("cantarmela") == ["cantarmela"]  # A form of another lemma.


@pytest.mark.parametrize(("revision", "words"), [(0, ["du", "de"]), (1, ["du"])])
def test_a_word_is_not_split_as_another_language_splits_it(revision, words):
    german = contraction("zum", "zu dem"), sentence("du/du/PRON")
    assert convention(*german, revision=revision).splitter.words("du", [0, Edit.REWRITE]) == words


def test_a_listed_word_is_split_only_into_words():
    listed = ["krzesłem krzesło", "jadłem jeść", "jadł jeść"]
    splitter = convention(contraction("byłem", "był em"), listed=listed).splitter
    assert splitter.words("jadłem", [0, 0, 0, 1, 0, 0]) == ["jadł", "em"]
    assert splitter.words("krzesłem", [0, 0, 0, 0, 0, 1, 0, 0]) == ["krzesłem"]


def test_a_word_of_the_treebank_is_not_split_into_what_only_looks_like_a_verb():
    known = (
        contraction("darlo", "dar lo"),
        contraction("farlo", "far lo"),
        sentence("parlo/parlare/VERB"),
    )
    splitter = convention(*known, listed=["amarlo amare"]).splitter
    assert splitter.words("parlo", [0, 0, 1, 0, 0]) == ["parlo"]
    assert splitter.words("amarlo", [0, 0, 0, 1, 0, 0]) == ["amar", "lo"]


@pytest.mark.parametrize(("revision", "host"), [(0, "cómpra"), (1, "compra")])
def test_only_a_newer_model_drops_the_accent_that_a_clitic_added(revision, host):
    known = [contraction(f"{verb}lo", f"{verb} lo") for verb in ("dar", "ver")]
    splitter = convention(*known, sentence("compra/compra/NOUN"), revision=revision).splitter
    assert splitter.words("cómpralo", [0, 0, 0, 0, 0, 1, 0, 0]) == [host, "lo"]


def test_a_rewrite_follows_the_chosen_treebank():
    other = [contraction("tirá-los", "tirar los")]
    splitter = convention(contraction("vê-la", "vê la"), other=other).splitter
    assert splitter.words("mirá-los", [0, 0, 0, 0, Edit.REWRITE, 0, 0, 0]) == ["mirá", "los"]
