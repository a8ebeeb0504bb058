"""NumPy runs the stored trees exactly as LightGBM does."""

import builtins
import random

import pytest

from udgraph import UdgraphError
from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.profile import load_profile
from udgraph.train.enhancer.boosting import Examples, encode, import_lightgbm

NUMBERS = [True, False, *range(-12, 13), 300, 0.005, 0.25, 0.33, -0.07, 0.999]


def random_rows(classifier, count):
    """With unknown names, and with a further column, as a later format would add."""
    choice = random.Random(0).choice
    columns = [NUMBERS if names is None else [*names, "?"] for names in classifier.vocabularies]
    return [(*map(choice, columns), "later") for _ in range(count)]


def assert_same_as_lightgbm(classifier):
    rows = random_rows(classifier, 200)
    booster = import_lightgbm().Booster(model_str=classifier.trees)
    expected = booster.predict(encode(rows, classifier.vocabularies), num_threads=1).tolist()
    assert classifier.predict(rows) == pytest.approx(expected, rel=1e-15, abs=0)
    assert [classifier.predict([row])[0] for row in rows[:20]] == classifier.predict(rows)[:20]


@pytest.mark.parametrize("name", ["universal", "en_ewt", "lv_lvtb", "format 1"])
def test_the_classifiers_of_a_profile(name, format_1):
    profile = load_profile(format_1 / "profile" if name == "format 1" else name)
    for classifier in filter(
        None, [profile.edges, profile.labels, *vars(profile.matcher).values()]
    ):
        assert_same_as_lightgbm(classifier)


@pytest.mark.parametrize("count", [2, 40], ids=["no split", "one column"])
def test_the_smallest_classifiers(count):
    examples = Examples()
    for number in range(count):
        examples.add((number, "same"), number >= count / 2)
    assert_same_as_lightgbm(examples.fit(trees=3, leaves=4))


def test_trees_that_are_cut_short_are_refused():
    with pytest.raises(ValueError, match="incomplete"):
        Classifier([], load_profile("en").edges.trees[:5000])


def test_training_without_openmp_names_the_remedy(monkeypatch):
    def fail(*_, **__):
        raise OSError("libgomp.so.1: cannot open shared object file")

    with pytest.raises(UdgraphError, match="apt install libgomp1"), monkeypatch.context() as patch:
        patch.setattr(builtins, "__import__", fail)
        import_lightgbm()
