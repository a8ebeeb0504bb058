"""What known words tell about an unseen word's lemma."""

from hypothesis import given, strategies
from pytest import approx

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


def analogies(words):
    return Analogies([(*word, "_") for word in words])


def test_aspect_tells_verbs_apart_only_where_it_is_no_inflection():
    assert analogies(RUSSIAN).has_other_aspect("отключать", PERFECTIVE)
    assert not analogies(RUSSIAN).has_other_aspect("отключать", IMPERFECTIVE)
    inflected = [*RUSSIAN, ("получает", "получить", IMPERFECTIVE)]
    assert not analogies(inflected).has_other_aspect("отключать", PERFECTIVE)


def test_a_feature_tells_whether_a_start_is_a_prefix():
    negated = [(f"ne{verb}", verb, "Polarity=Neg") for verb in ("mít", "dělat", "číst")]
    plain = [(verb, verb, "Polarity=Pos") for verb in ("nechat", "nenávidět", "nervovat")]
    prefix = analogies(negated + plain).prefix
    assert prefix("nepsat", "Polarity=Neg") == ("ne", approx(0.9, abs=0.1))
    assert prefix("nesl", "Polarity=Pos") == ("ne", approx(0.1, abs=0.1))


@given(LETTERS, LETTERS)
def test_an_edit_tree_gives_its_lemma(form, lemma):
    assert {edited(form, tree) for tree in edit_trees(form, lemma)} == {lemma}
