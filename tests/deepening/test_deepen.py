from itertools import islice

import pytest

import udgraph
from support.corpora import sentences_of
from tests.notation import (
    RELATIVE,
    conllu,
    from_conllu,
    tree,
)
from udgraph.deepening.nesting import deepen


def test_deepen_says_when_it_runs_short(run, examples):
    result = run("deepen", examples / "gold.conllu", "--depth", 1, "--count", 100_000)
    texts = [sentence.text for sentence in from_conllu(result.stdout)]
    assert len(texts) == len(set(texts)) > 0
    assert f"only {len(texts)} distinct" in result.stderr
    assert (
        "no plain ccomp or xcomp"
        in run("deepen", "--depth", 2, stdin=conllu(tree(RELATIVE)), status=1).stderr
    )


@pytest.mark.parametrize(
    ("treebank", "split"), [("en_ewt", "test"), ("ta_ttb", "train"), ("nl_lassysmall", "dev")]
)
def test_deepened_sentences_are_valid_and_as_deep_as_asked(data, validate, treebank, split):
    source, made = sentences_of(treebank, split), []
    for depth in (2, 3, 4, 5):
        sentences = list(islice(deepen(source, depth, 1), 40))
        assert {len(udgraph.compchain(sentence)) for sentence in sentences} == {depth + 1}
        made += sentences
    assert made[:40] == list(islice(deepen(source, 2, 1), 40))
    assert all(sentence.comment("synthetic") == "yes" for sentence in made)
    assert validate(made) == []
