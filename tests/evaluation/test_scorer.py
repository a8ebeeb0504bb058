import json

import pytest
from hypothesis import given, strategies

import udgraph
from support.corpora import copied, reference, sentences_of, udeval
from tests.notation import CONTROL, GAPPING, REPORTED, conllu, flat, random_trees, tree
from udgraph.conllu import MultiwordToken
from udgraph.evaluation.metrics.counts import Counts


def graphs(*texts):
    return udgraph.enhance([tree(text, f"s{n}") for n, text in enumerate(texts)])


@given(strategies.lists(random_trees(), min_size=1, max_size=3))
def test_a_file_against_itself_scores_exactly_100(trees):
    sentences = udgraph.enhance(trees, rules_only=True)
    scores = udgraph.evaluate(sentences, sentences, strict_chains=True, every_clause=True)
    assert (
        {counts.f1 for counts in scores.metrics.values()} == {scores.compchains.weighted_f1} == {1}
    )


def test_a_wrong_label_under_an_empty_node_counts():
    gold, system = graphs(GAPPING), graphs(GAPPING)
    system[0].words[-1].deps = system[0].words[-1].deps.replace("obj", "obl")
    scores = udgraph.evaluate(gold, system)
    assert scores.metrics["ELAS"] == Counts(5, 6, 6)
    assert scores.enhancements["gapping"] == Counts(2, 3, 3)
    assert scores.errors_from_trees == 0
    assert udgraph.evaluate(gold, system, like_udeval=True).metrics["ELAS"].f1 == 1


def test_edges_match_one_to_one():
    (sentence,) = graphs(CONTROL)
    sentence.words[0].deps = "2:nsubj|2:nsubj:xsubj"
    assert udgraph.evaluate([sentence], [sentence]).metrics["EULAS"] == Counts(5, 5, 5)
    assert udgraph.evaluate([sentence], [sentence], like_udeval=True).metrics["EULAS"].f1 > 1


def test_scores_do_not_depend_on_where_a_batch_ends(monkeypatch):
    gold, system = (graphs(CONTROL, GAPPING, REPORTED, CONTROL) for _ in range(2))
    system[1].words[0].deprel, system[2].words[0].upos = "obj", "X"
    system[3].words[0].deps = "4:obj"
    whole = udgraph.evaluate(gold, system)
    assert all(whole.metrics[name].f1 < 1 for name in ("LAS", "UPOS", "ELAS"))
    monkeypatch.setattr("udgraph.evaluation.batch._BATCH_WORDS", 1)
    assert udgraph.evaluate(gold, system).to_json() == whole.to_json()


def test_breakdowns_file_each_error():
    scores = udgraph.evaluate(graphs(CONTROL), graphs(CONTROL.replace("xcomp", "advcl")))
    assert scores.breakdowns["relation"]["xcomp"] == Counts(0, 1, 0)
    assert scores.breakdowns["relation"]["advcl"] == Counts(0, 0, 1)
    assert scores.breakdowns["depth"] == {"0": Counts(2, 2, 3), "1": Counts(1, 2, 1)}
    assert scores.enhancements["control"] == Counts(0, 1, 0)
    assert scores.arguments == Counts(1, 3, 1)
    assert scores.errors_from_trees == 1
    assert scores.compchains.confusion == {"RX": {"R": 1}}


def test_other_tokens_and_sentences():
    gold = [flat("do", "n't", "go"), flat("Stop", ".")]
    gold[0].multiword_tokens = [MultiwordToken(1, 2, "don't")]
    scores = udgraph.evaluate(gold, [flat("don't", "go", "Stop.")])
    assert [scores.metrics[name] for name in ("Tokens", "Sentences", "Words")] == [
        *(Counts(2, 4, 3), Counts(0, 2, 1), Counts(1, 5, 3))
    ]
    assert len(scores.compchains.verdicts) == 2
    alike = udgraph.evaluate(gold, [flat("don't", "go", "Stop.")], same_segmentation=True)
    assert alike.compchains.weighted_f1 is None


def test_strict_chains_need_the_same_words():
    gold = [tree("a/VERB/0:root b/VERB/1:xcomp c/VERB/1:advcl")]
    system = [tree("a/VERB/0:root b/VERB/1:advcl c/VERB/1:xcomp")]
    assert udgraph.evaluate(gold, system).compchains.weighted_f1 == 1
    assert udgraph.evaluate(gold, system, strict_chains=True).compchains.weighted_f1 == 0
    confusion = udgraph.evaluate(gold, system, every_clause=True).compchains.confusion
    assert confusion == {"none": {"R": 1}, "R": {"none": 1}, "RX": {"RX": 1}}


def test_texts_that_differ_are_shown_in_both_files(run, tmp_path):
    (tmp_path / "gold").write_text(conllu(tree(CONTROL)))
    (tmp_path / "system").write_text(conllu(tree(CONTROL.replace("sing", "sink"))))
    message = run("evaluate", "gold", "system", status=1).stderr
    assert "gold:6: 'Ann wants to sing'" in message
    assert "system:6: 'Ann wants to sink'" in message
    with pytest.raises(udgraph.UdgraphError, match="system file ends"):
        udgraph.evaluate([tree(CONTROL)] * 2, [tree(CONTROL)])


def test_without_deps_the_enhanced_scores_are_left_out(run, tmp_path):
    (tmp_path / "trees").write_text(conllu(tree(CONTROL)))
    result = run("evaluate", "trees", "trees")
    assert "ELAS" not in result.stdout
    assert "no DEPS" in result.stderr
    assert ["RC", "-", "-", "-", "0"] in [line.split() for line in result.stdout.splitlines()]


def test_comparing_systems(run, tmp_path):
    gold = graphs(*[CONTROL, REPORTED] * 20)
    worse = graphs(*[CONTROL.replace("xcomp", "advcl"), REPORTED] * 20)
    udgraph.write(gold, tmp_path / "gold")
    udgraph.write(worse, tmp_path / "worse")
    arguments = "evaluate", "gold", "gold", "worse", "gold", "--json"
    output = run(*arguments).stdout
    _, second, third = json.loads(output)["systems"]
    estimate = second["bootstrap"]["LAS"]
    assert estimate["low"] < second["metrics"]["LAS"]["f1"] < estimate["high"]
    assert estimate["p_value"] < 0.01
    assert third["bootstrap"]["Compchains"]["p_value"] == 1
    assert second["compchains"]["classes"]["RX"]["support"] == 20
    assert run(*arguments).stdout == output
    assert "95% interval" in run(*arguments[:-1]).stdout


@pytest.mark.parametrize("name", ["en_ewt", "he_htb", "fr_spoken", "vi_vtb", "tr_imst"])
def test_the_same_scores_as_udeval(data, name):
    folders = data / "conll2018/gold", data / "conll2018/udpipe-baseline"
    gold, system = (udgraph.enhance(udgraph.read(f / f"{name}.conllu.xz")) for f in folders)
    ours = udgraph.evaluate(gold, system, like_udeval=True).metrics
    assert {metric: 100 * c.f1 for metric, c in ours.items()} == pytest.approx(udeval(gold, system))


def test_the_copied_tree_scores_as_in_iwpt(data):
    for row in reference("enhancer-floor.tsv"):
        gold = sentences_of(row["treebank"], "test")
        elas = udgraph.evaluate(gold, copied(gold)).metrics["ELAS"].f1
        assert f"{100 * elas:.2f}" == row["tree_copied"], row["treebank"]


@pytest.mark.parametrize(("name", "f1"), [("en_ewt", 0.9), ("en_gum", 0.821), ("en_lines", 0.772)])
def test_udpipe_as_a_chain_classifier(data, name, f1):
    files = (
        data / f"conll2018/{folder}/{name}.conllu.xz" for folder in ("gold", "udpipe-baseline")
    )
    scores = udgraph.evaluate(*files, exact_relations=True, same_segmentation=True)
    assert round(scores.compchains.weighted_f1, 3) == f1
