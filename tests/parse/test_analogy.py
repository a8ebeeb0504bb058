"""Lemmas of unseen words, from the words that end as they do."""

from hypothesis import given, strategies

from udgraph.parse.lemma.analogy import Analogies, edit_trees, edited

LETTERS = strategies.text("abAİß-", min_size=1)


PERFECTIVE, IMPERFECTIVE = "Aspect=Perf|Mood=Imp", "Aspect=Imp|Mood=Ind"
RUSSIAN = [
    ("получите", "получить", PERFECTIVE),
    ("получил", "получить", "Aspect=Perf|Mood=Ind"),
    ("научите", "научить", PERFECTIVE),
    ("закончите", "закончить", PERFECTIVE),
    ("замолчите", "замолчать", PERFECTIVE),
    ("отключает", "отключать", IMPERFECTIVE),
]


def test_a_known_verb_of_the_other_aspect_is_not_preferred():
    assert Analogies(RUSSIAN).guess("отключите", PERFECTIVE) == "отключить"


def test_a_known_verb_is_preferred_where_aspect_is_inflection():
    inflected = [*RUSSIAN, ("получает", "получить", IMPERFECTIVE)]
    assert Analogies(inflected).guess("отключите", PERFECTIVE) == "отключать"


@given(LETTERS, LETTERS)
def test_an_edit_tree_gives_its_lemma(form, lemma):
    assert {edited(form, tree) for tree in edit_trees(form, lemma)} == {lemma}
