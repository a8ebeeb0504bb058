"""What a system left out or broke counts against it, and gold that is left out is stated."""

import json

import pytest

import udgraph
from support.corpora import trees_only, udeval
from tests.notation import CONTROL, conllu, flat, tree
from udgraph.evaluation.compare import compare
from udgraph.evaluation.metrics.chains import ChainOptions
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.scorer import ScoreSettings
from udgraph.outputs import Format
from udgraph.report.tables.comparison import comparison_text
from udgraph.report.tables.paper import table_file

BREAKAGES = {
    "cycle": ("\t0\troot", "\t1\troot"),
    "head": ("\t2\tnsubj", "\t99\tnsubj"),
    "label": ("\txcomp\t", "\tdobj\t"),
    "deps": ("2:xcomp", "9:xcomp"),
    "spaces": ("\t", " "),
    "ruined": ("\t", ""),
    "cut": ("\tsing\tsing\t", "\n"),
}


def graphs(count=6):
    trees = [tree(CONTROL.replace("Ann", f"Ann{n}"), f"s{n}") for n in range(count)]
    return udgraph.enhance(trees, rules_only=True)


def broken(sentences, numbers, breakage="cycle"):
    """The file's text. A breakage of None removes the sentences."""
    texts = list(map(conllu, sentences))
    for number in numbers:
        texts[number] = texts[number].replace(*BREAKAGES[breakage]) if breakage else ""
    return "".join(texts)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else conllu(*content))
        return name

    return save


@pytest.mark.parametrize("breakage", [*BREAKAGES, None])
@pytest.mark.parametrize("numbers", [(0, 1), (2, 5)])
def test_a_sentence_that_the_system_broke_or_lacks_is_wrong(save, breakage, numbers):
    system = save("system", broken(graphs(), numbers, breakage))
    scores = udgraph.evaluate(graphs(), system, skip_invalid=True)
    for counts in (*scores.metrics.values(), scores.arguments, scores.enhancements["control"]):
        assert (counts.precision, counts.recall) == pytest.approx((2 / 3, 2 / 3))
    assert scores.compchains.confusion == {"RX": {"none": 2, "RX": 4}}
    assert (scores.coverage.failed, len(scores.skipped)) == (2, 2 if breakage else 0)
    with pytest.raises(udgraph.InputError):
        udgraph.evaluate(graphs(), system)


@pytest.mark.parametrize("breakage", BREAKAGES)
@pytest.mark.parametrize("in_system", ["valid", "broken", "removed"])
def test_invalid_gold_is_left_out_whatever_the_system_has_there(save, breakage, in_system):
    numbers = (1, 2, 5)
    gold = save("gold", broken(graphs(), numbers, breakage))
    changed = () if in_system == "valid" else numbers
    system = save("system", broken(graphs(), changed, breakage if in_system == "broken" else None))
    scores = udgraph.evaluate(gold, system, skip_invalid=True)
    assert scores.metrics["LAS"] == Counts(12, 12, 12)
    assert scores.notes == ["The scores cover 3 of the 6 gold sentences. The rest are left out."]


def test_a_broken_sentence_among_other_boundaries(save):
    gold = [flat("a", "b"), flat("c", "d"), flat("e", "f"), flat("g", "h")]
    system = conllu(flat("a", "b"), flat("c"), flat("d", "e", "f"), flat("g", "h"))
    system = save("system", system.replace("e\tNOUN\t_\t_\t1", "e\tNOUN\t_\t_\t9"))
    assert udgraph.evaluate(gold, system, skip_invalid=True).metrics["LAS"] == Counts(4, 8, 8)
    assert udgraph.evaluate(system, gold, skip_invalid=True).metrics["LAS"] == Counts(4, 4, 4)


def test_another_text_is_still_refused():
    system = graphs()
    system[2].words[3].form = "sink"
    with pytest.raises(udgraph.InputError, match=r"(?s)texts differ.*Ann2 wants to sink"):
        udgraph.evaluate(graphs(), system, skip_invalid=True)


def test_by_id_counts_a_broken_sentence_and_bounds_the_score_without_the_unpaired(save):
    system = save("system", broken(graphs(4), [1]))
    scores = udgraph.evaluate(graphs(), system, by_id=True, skip_invalid=True)
    assert scores.pairing.ids("removed") == ["s4", "s5"]
    assert scores.metrics["LAS"] == Counts(12, 16, 16)
    assert "LAS would be 50.00" in " ".join(scores.notes)


@pytest.mark.parametrize("kept", [0, 5])
def test_missing_deps_count_as_in_the_official_scorer(kept):
    gold = graphs()
    system = [s if n == kept else trees_only([s])[0] for n, s in enumerate(gold)]
    scores = udgraph.evaluate(gold, system)
    assert scores.metrics["ELAS"] == sum(scores.enhancements.values(), Counts()) == Counts(5, 30, 5)
    assert 100 * scores.metrics["EULAS"].f1 == pytest.approx(udeval(gold, system)["EULAS"])
    assert scores.arguments == Counts(3, 18, 3)
    assert "no DEPS for 5 of the 6" in scores.notes[0]


def test_a_basic_parser_has_no_enhanced_scores_and_its_arguments_come_from_the_trees():
    scores = udgraph.evaluate(graphs(), trees_only(graphs()))
    assert "ELAS" not in scores.metrics
    assert scores.arguments == Counts(12, 12, 12)
    assert len(scores.notes) == 1


def test_gold_without_deps_is_left_out_of_the_enhanced_scores():
    gold = [*udgraph.enhance([flat("a", "b")], rules_only=True), flat("c", "d")]
    joined = udgraph.enhance([flat("a", "b", "c", "d")], rules_only=True)
    scores = udgraph.evaluate(gold, joined)
    assert scores.metrics["ELAS"] == Counts(2, 2, 2)
    assert "cover 1 of the 2" in scores.notes[0]
    assert udgraph.evaluate(joined, gold).metrics["ELAS"] == Counts(2, 4, 2)


def test_a_system_cannot_win_by_breaking_its_hard_sentences(save):
    gold, honest = graphs(60), graphs(60)
    for sentence in honest[::2]:
        sentence.words[3].deprel = "advcl"
    paths = {"honest": save("a", honest), "choosy": save("b", broken(honest, range(0, 60, 2)))}
    result = compare(save("gold", gold), paths, ScoreSettings(skip_invalid=True, resamples=100))
    assert result.treebanks[0].ranking.best("LAS") == ["honest"]


@pytest.mark.parametrize("cause", ["invalid", "unpaired", "no DEPS", "split otherwise"])
@pytest.mark.parametrize("layout", ["one system", "two systems", "folders"])
def test_every_format_states_the_gold_that_is_left_out(save, cause, layout):
    gold, system = graphs(), graphs()
    if cause == "invalid":
        gold = broken(gold, [0, 1])
    elif cause == "unpaired":
        system = system[2:]
    elif cause == "no DEPS":
        gold = trees_only(gold[:2]) + gold[2:]
    else:
        system[:2] = [flat(*(word.form for sentence in system[:2] for word in sentence.words))]
    files = save("gold/t.conllu", gold), save("system/t.conllu", system)
    gold, system = ("gold", "system") if layout == "folders" else files
    paths = dict.fromkeys("a" if layout == "one system" else "ab", system)
    chains = ChainOptions(same_segmentation=True)
    settings = ScoreSettings(chains, by_id=cause == "unpaired", skip_invalid=True, resamples=10)
    result = compare(gold, paths, settings)
    scores = ["Compchains" if cause == "split otherwise" else "ELAS"]
    texts = [table_file(result, scores, f) for f in (Format.CSV, Format.MARKDOWN, Format.TIKZ)]
    texts[-1] = texts[-1].partition("toprule")[2]  # A reader of the paper sees no comment.
    texts += [comparison_text(result, scores, False), json.dumps(result.to_json())]
    texts.append(result.treebanks[0].runs["a"].scores._repr_html_())
    assert [text for text in texts if "4 of 6" not in text.replace("of the", "of")] == []


def test_the_command_reads_a_pipe_once_and_lists_what_is_invalid(run, save):
    arguments = "evaluate", save("gold", graphs()), "-", "--skip-invalid", "--json"
    result = run(*arguments, stdin=broken(graphs(), [1, 2]))
    (system,) = json.loads(result.stdout)["systems"]
    assert (system["metrics"]["LAS"]["f1"], system["failed_sentences"]) == (2 / 3, 2)
    assert result.stderr.count("skipped <stdin>:") == 2
