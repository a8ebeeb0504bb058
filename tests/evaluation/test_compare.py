"""Many systems on many treebanks: names, tests, averages, tables and pairing by ID."""

import csv
import json
import shutil
import subprocess

import pytest

import udgraph
from tests.notation import CONTROL, REPORTED, flat, tree
from udgraph.evaluation.compare import compare, system_names
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.ranking import enough_resamples, holm
from udgraph.evaluation.scorer import ScoreSettings
from udgraph.outputs import Format
from udgraph.report.tables.paper import table_file

SETTINGS = ScoreSettings(resamples=200)
WRONG = CONTROL.replace("xcomp", "advcl")


def with_errors(wrong, size=40):
    """LAS is 1 - wrong / size / 4."""
    return [tree(WRONG if number < wrong else CONTROL, f"s{number}") for number in range(size)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(path, sentences):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        udgraph.write(sentences, path)

    return write


@pytest.fixture
def folders(write):
    """`best` and `near` differ by chance; `poor` is far worse."""
    for treebank, size in (("aa_big", 80), ("bb_small", 40)):
        write(f"gold/{treebank}-ud-test.conllu", with_errors(0, size))
        write(f"gold/{treebank}-ud-train.conllu", with_errors(0, 1))
        for name, wrong in (("poor", 32), ("best", 0), ("near", size == 80)):
            write(f"{name}/{treebank}.conllu.gz", with_errors(wrong, size))
    return {name: name for name in ("poor", "best", "near")}


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("out/a.conllu out/b.conllu.gz -", "a b stdin"),
        ("udpipe/en_ewt.conllu ours.conllu", "udpipe ours"),
        ("x/out/p.conllu y/out/p.conllu", "x y"),
        ("x/1.conllu x/2.conllu y/1.conllu y/2.conllu", "x/1 x/2 y/1 y/2"),
        ("lr0.1 lr0.2 lr0.1 lr0.1~2", "lr0.1 lr0.2 lr0.1~3 lr0.1~2"),
    ],
)
def test_names_are_short_and_distinct(paths, names):
    assert system_names(paths.split(), "gold/en_ewt-ud-test.conllu") == names.split()


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert 12 * 11 / 2 / enough_resamples(12) < 0.05


def test_folders_from_the_command(run, folders, tmp_path):
    arguments = "evaluate", "gold", *folders, "--names", "=P, b ,n", "--json"
    output = run(*arguments, "-j", 2, "--table", "t.csv", "--report", "r.html").stdout
    assert run(*arguments).stdout == output
    result = json.loads(output)
    assert list(result) == ["treebanks", "average"]
    assert list(result["treebanks"]) == ["aa_big", "bb_small"]
    average = result["average"]
    assert average["systems"][0]["metrics"]["LAS"]["f1"] == pytest.approx((0.9 + 0.8) / 2)
    interval = average["systems"][0]["bootstrap"]["LAS"]
    assert 0.8 < interval["low"] < 0.85 < interval["high"] < 0.9
    assert average["best"]["LAS"] == result["treebanks"]["aa_big"]["best"]["LAS"] == ["b", "n"]
    tests = [pair["tests"]["LAS"] for pair in average["pairs"]]
    assert [test["p_holm"] for test in tests] == holm([test["p_value"] for test in tests])
    assert average["systems"][2]["bootstrap"]["LAS"]["p_value"] == tests[1]["p_value"]
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert [(r["Treebank"], r["System"], r["LAS"], "BLEX" in r["Best in"]) for r in rows[-3:]] == [
        ("Average", "'=P", "85.00", False),
        ("Average", "b", "100.00", True),
        ("Average", "n", "99.84", True),
    ]
    assert "<b>99.84</b>" in (tmp_path / "r.html").read_text("utf-8")


def test_missing_and_unreadable_runs_are_named_and_score_0_in_the_average(run, folders, write):
    for folder in ("gold", "best", "poor"):
        write(f"{folder}/cc.conllu", with_errors(0))
    write("near/stray.conllu", with_errors(0))
    shutil.copy("gold/cc.conllu", "poor/bb_small.conllu.gz")
    result = run("evaluate", "gold", *folders, "--metrics", "las", status=1)
    for message in (
        "near has no run for cc.",
        "poor could not be scored on bb_small: poor/bb_small.conllu.gz: cannot be unpacked",
        "near/stray.conllu has no gold file",
        "In the average, near scores 0 on cc.",
    ):
        assert message in result.stderr
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "bb_small - 100.00* 100.00*" in rows
    assert "Shared (1 of 3 treebanks) 90.00 100.00* 99.69*" in rows
    assert "Average (missing runs as 0) 63.33 100.00* 66.56" in rows
    content = compare("gold", folders, SETTINGS).to_json()
    assert content["average"]["shared"]["left_out"] == ["bb_small", "cc"]
    without_first = content["treebanks"]["bb_small"]["systems"]
    assert [system["bootstrap"]["LAS"]["p_value"] for system in without_first] == [None, None]


def test_two_files_of_one_treebank_or_an_empty_one_are_faults(folders, write):
    write("best/aa_big-ud-test.conllu", with_errors(3, 80))
    for folder in ("gold", "best"):
        write(f"{folder}/empty.conllu", [])
    result = compare("gold", {"best": "best"}, SETTINGS)
    assert "are of one treebank" in result.faults[0]
    assert "no sentence to score" in result.faults[1]
    # The first is the system's fault, and counts as 0. The second is the gold data's.
    assert result.average.left_out == ["empty"]
    assert result.average.ranking.scores[0]["LAS"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("gold best/aa_big.conllu.gz", 1, "this is no folder, but gold is"),
        ("gold best --table t.xlsx", 2, ".csv, .tsv, .md or .tex"),
        ("gold best near --names a,a", 2, "a different name for each"),
        ("gold best --metrics LSA", 2, "'LSA' is no metric"),
        ("gold best --table t.md --report ./t.md", 2, "the report's name too"),
    ],
)
def test_mistaken_commands(run, folders, arguments, status, message):
    assert message in run("evaluate", *arguments.split(), status=status).stderr


def test_markdown_marks_the_best_and_keeps_names_as_text(folders):
    paths = {"a|b": "poor", "*x*": "best", "_y_z": "near"}
    text = table_file(compare("gold", paths, SETTINGS), ["LAS"], Format.MARKDOWN)
    assert [" ".join(line.split()) for line in text.splitlines()[:5]] == [
        r"| Treebank | a\|b | \*x\* | \_y_z |",
        "| -------- | ----: | ---------: | ---------: |",
        "| aa_big | 90.00 | **100.00** | **99.69** |",
        "| bb_small | 80.00 | **100.00** | **100.00** |",
        "| Average | 85.00 | **100.00** | **99.84** |",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_alone_and_within_a_paper(folders, write, tmp_path):
    for folder in ("gold", "best"):
        write(f"{folder}/[z]\n\\fi.conllu", with_errors(0))
    paths = {"$a_b^%&#~": "poor", "\\x{ --": "best", "[தமிழ்": "near"}
    text = table_file(compare("gold", paths, SETTINGS), None, Format.TIKZ)
    assert r"\textbf{99.84}" in text
    (tmp_path / "table.tex").write_text(text, "utf-8")
    (tmp_path / "latin.tex").write_text(text.replace("தமிழ்", ""), "utf-8")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        r"\begin{table}\input{latin}\end{table} a\clearpage b\end{document}"
    )
    for name, pages in (("table", b"(1 page"), ("paper", b"(2 pages")):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
        assert pages in subprocess.run(command, capture_output=True).stdout


def test_by_id_counts_and_lists_what_changed(run, write):
    write("old", [tree(CONTROL, name) for name in "abcd"])
    retyped = tree(CONTROL.replace("sing", "sink"), "b")
    write("new", [tree(WRONG, "d"), tree(REPORTED, "e"), retyped, tree(CONTROL, "a")])
    result = run("evaluate", "old", "new", "--by-id")
    assert "Left out: 1 added, 1 removed, 1 retyped." in result.stderr
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"retyped b Ann wants to sing Ann wants to sink", "LAS 87.50 87.50 87.50"} <= set(rows)
    settings = ScoreSettings(resamples=20, by_id=True)
    new, old = compare("old", {"new": "new", "old": "old"}, settings).to_json()["systems"]
    changes = {"added": ["e"], "removed": ["c"], "retyped": ["b"]}
    assert new["by_id"] == {"paired": 2, "scored": 2, **changes}
    assert (old["by_id"]["paired"], old["sentences"]) == (4, 2)


def test_by_id_scores_other_tokens_and_refuses_doubtful_ids():
    scores = udgraph.evaluate([flat("a", "b", "c")], [flat("a", "bc")], by_id=True)
    assert scores.metrics["Words"] == Counts(1, 3, 2)
    nameless = udgraph.Sentence(flat("a").words)
    for system, message in (
        ([flat("a"), flat("b")], "has this ID too"),
        ([nameless], "no `# sent_id`"),
        ([flat("b")], "no sentence has the same ID and text"),
    ):
        with pytest.raises(udgraph.InputError, match=message):
            udgraph.evaluate([flat("a")], system, by_id=True)
