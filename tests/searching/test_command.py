"""The command's results in each format, on files as users have them."""

import csv
import gzip
import json
import re
import shlex
from contextlib import chdir

import pandas
import pytest
from typer.testing import CliRunner

import udgraph
from support.corpora import REPOSITORY
from tests.notation import conllu, flat, tree
from udgraph.cli import app
from udgraph.errors import InputError, UdgraphError
from udgraph.report.tables.matches import concordance
from udgraph.searching import scanning

SUBJECTS = "pattern { e: V -[nsubj]-> S }"
BEFORE = "Ann/PROPN/2:nsubj sings=sing/VERB/0:root"
AFTER = "so/ADV/2:advmod says=say/VERB/0:root Bob/PROPN/2:nsubj"
NEITHER = "go/VERB/0:root home/ADV/1:advmod"


@pytest.fixture
def search(tmp_path):
    """Runs the command within this process, in a folder with three small treebanks."""
    (tmp_path / "ud").mkdir()
    files = {
        "aa_one-ud-dev": [BEFORE, BEFORE, AFTER],
        "aa_one-ud-test": [AFTER],
        "bb_two-ud-dev": [BEFORE, NEITHER, NEITHER, NEITHER, NEITHER],
        "cc_none-ud-dev": [NEITHER],
    }
    for name, texts in files.items():
        sentences = (tree(text, f"{name}-{number}") for number, text in enumerate(texts))
        udgraph.write(sentences, tmp_path / "ud" / f"{name}.conllu")

    def search(*arguments, stdin=None, status=0):
        with chdir(tmp_path):
            words = ["search", *map(str, arguments)]
            result = CliRunner().invoke(app, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return search


def table(text):
    return [re.split(r"\s{2,}(?!\(\d|\s)", line) for line in text.splitlines() if "─" not in line]


def test_concordance_and_count(search):
    result = search(SUBJECTS, "ud/aa_one-ud-dev.conllu")
    assert result.stdout.splitlines()[1:] == [
        "aa_one-ud-dev-1\t[S:Ann] [V:sings]",
        "aa_one-ud-dev-2\tso [V:says] [S:Bob]",
    ]
    assert "3 matches in 3 sentences: 428,571.4 per million words" in result.stderr
    assert search(SUBJECTS, "ud", "--count").stdout == "5\n"
    assert search("pattern { X [lemma=none] }", "ud").stdout == ""
    assert search(SUBJECTS, "--count", stdin=conllu(tree(AFTER))).stdout == "1\n"


def test_a_terminal_gets_aligned_lines_that_fit_it():
    sentences = [flat("go", *["漢字"] * 60, "it", *["x\x1b"] * 60), flat("go", "it")]
    found = udgraph.search("pattern { X [form=it] }", sentences)
    lines = [concordance([match], 80).rstrip() for match in found]
    widths = [
        len(line.replace("漢", "..").replace("字", "..").partition("[X:it]")[0]) for line in lines
    ]
    assert widths == [40, 40]
    assert lines[0].endswith("…")
    assert len(lines[0]) <= 80
    assert "\x1b" not in lines[0]


def test_json_has_the_largest_group_first(search):
    result = search("pattern { X [upos=PROPN|ADV] }", "ud", "--by", "X.upos", "--json")
    groups = [{"key": ["ADV"], "count": 7}, {"key": ["PROPN"], "count": 5}]
    assert json.loads(result.stdout) == {"matches": 12, "sentences": 10, "groups": groups}


def test_a_part_of_the_corpus_is_measured_by_its_own_words(search):
    assert table(search(SUBJECTS, "ud", "--by", "treebank").stdout)[2:] == [
        ["aa_one", "4", "80.00", "400000.0"],
        ["bb_two", "1", "20.00", "100000.0"],
        ["cc_none", "0", "0.00", "0.0"],
        ["All", "5", "100.00", "227272.7"],
    ]
    lines = search(SUBJECTS, "ud", "--by", "V.lemma", "--by", "meta.text", "--format", "csv").stdout
    assert lines.splitlines() == [
        "V.lemma,meta.text,matches,share,per_million_words",
        "sing,Ann sings,3,0.6,500000.0",
        "say,so says Bob,2,0.4,333333.33",
    ]


def test_two_keys_give_a_cross_table(search):
    rows = table(search(SUBJECTS, "ud", "--by", "treebank", "--by", "{ V << S }").stdout)
    assert rows[1][:3] == ["treebank", "No", "Yes"]
    assert [cell.split() for cell in rows[2][:3]] == [["aa_one"], *[["2", "(50.0%)"]] * 2]
    words = conllu(flat("go", *"aaabbcdefghij"))
    rows = table(
        search("pattern { V -[obj]-> O }", "--by=V.form", "--by=O.form", stdin=words).stdout
    )
    assert (rows[1][8], rows[2][8].split()[0]) == ("(other)", "3")


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_tables_of_matches_and_of_counts(extension, search, tmp_path):
    sentence = tree("=1+1/NUM/2:nsubj sings=sing/VERB/0:root")
    sentence.words[0].form = "=1+1"
    sentence.comments[:0] = [
        "# newdoc id = d",
        "# page = 3",
        "# field::author = Al",
        "# field::file =",
    ]
    sentence.words[1].misc = "TokenRange=5:10"
    udgraph.write([sentence], tmp_path / "in.conllu")
    read = {
        "csv": pandas.read_csv,
        "tsv": pandas.read_table,
        "jsonl": lambda path: pandas.read_json(path, lines=True),
        "parquet": pandas.read_parquet,
        "xlsx": lambda path: pandas.read_excel(path, engine="calamine"),
    }[extension]
    for _ in range(2):
        search(SUBJECTS, "in.conllu", "-o", f"matches.{extension}")
        search(SUBJECTS, "in.conllu", "-o", f"counts.{extension}", "--by", "V.lemma")
    (row,) = read(tmp_path / f"matches.{extension}").to_dict("records")
    assert row["S_form"] == "'" * (extension in ("csv", "tsv")) + "=1+1"
    names = "doc_id file line V_id V_form V_start V_end e_label page author".split()  # noqa: SIM905
    assert " ".join(str(row[name]) for name in names) == "d in.conllu 1 2 sings 5 10 nsubj 3 Al"
    assert "field::file" in row
    assert read(tmp_path / f"counts.{extension}").values.tolist() == [["sing", 1, 1, 500_000]]


def test_text_results_may_be_written_again(search, tmp_path):
    for options in ([], ["--by", "V.lemma"]) * 2:
        search(SUBJECTS, "ud", "-o", "out.txt", "--report", "out.html", *options)
    assert "sing" in (tmp_path / "out.txt").read_text("utf-8")


def test_counts_are_printed_beside_a_file_of_matches(search, tmp_path):
    assert search(SUBJECTS, "ud", "-o", "hits.conllu", "--count").stdout == "5\n"
    assert "sing" in search(SUBJECTS, "ud", "-o", "hits.conllu", "--by", "V.lemma").stdout
    with pytest.raises(UdgraphError, match="left as it was"):
        search("pattern { X [lemma=none] }", "ud", "-o", "hits.conllu")
    assert len(list(udgraph.read(tmp_path / "hits.conllu"))) == 5


def test_to_pandas_takes_matches():
    matches = udgraph.search(SUBJECTS, [tree(BEFORE), tree(AFTER)], by="S#V")
    frame = udgraph.to_pandas(matches)
    assert frame[["S_form", "S#V"]].values.tolist() == [["Ann", "S << V"], ["Bob", "V << S"]]
    assert frame.V_start.dtype == "Int64"
    assert list(udgraph.to_pandas(udgraph.search(SUBJECTS, []))) == list(frame)[:-1]


def test_matching_sentences_stay_in_their_documents(search, tmp_path):
    sentences = [tree(text, str(n)) for n, text in enumerate([BEFORE, NEITHER, AFTER, AFTER])]
    sentences[0].comments.insert(0, "# newdoc id = a")
    sentences[1].comments.insert(0, "# newdoc id = b")
    search(
        "pattern { X -> Y; Y [upos=PROPN|VERB]; X ->> S; S [upos=PROPN] }",
        "-o",
        "hits.conllu",
        stdin=conllu(*sentences),
    )
    written = list(udgraph.read(tmp_path / "hits.conllu"))
    assert [(s.sent_id, s.doc_id) for s in written] == [("0", "a"), ("2", "b"), ("3", "b")]
    assert written[2] == sentences[3]


def test_several_cores_give_the_same_result(search, run, tmp_path):
    (tmp_path / "request.grew").write_bytes(
        b"\xef\xbb\xbf% subjects\r\npattern { V -[nsubj|subj]-> S }"
    )
    arguments = "-f", "request.grew", "ud", "--format", "tsv", "--report", "page.html"
    alone, page = search(*arguments), (tmp_path / "page.html").read_bytes()
    shared = run("search", *arguments, "-j", 2)
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert (tmp_path / "page.html").read_bytes() == page
    assert len(list(csv.reader(shared.stdout.splitlines(), delimiter="\t"))) == 6
    assert "Did you mean `nsubj`?" in shared.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["ud"],
        [SUBJECTS, "ud", "-o", "out.pdf"],
        [SUBJECTS, "ud", "--format", "parquet"],
        [SUBJECTS, "ud", "--count", "--format", "csv"],
        [SUBJECTS, "ud", "--by", "V.lemma", "--format", "conllu"],
        ["-f", "-"],
    ],
)
def test_bad_usage(arguments, search):
    assert "Error" in search(*arguments, status=2).stderr


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_an_input_is_never_replaced(option, search, tmp_path):
    path = tmp_path / "ud" / "aa_one-ud-dev.conllu"
    (tmp_path / "link.html").symlink_to(path)
    before = path.read_bytes()
    with pytest.raises(UdgraphError, match="input too"):
        search(SUBJECTS, "ud", option, path if option == "-o" else "link.html")
    assert path.read_bytes() == before


def long_corpus():
    sentences = [tree(AFTER if n % 7 == 3 else NEITHER, str(n)) for n in range(60)]
    for number in range(0, 60, 10):
        sentences[number].comments.insert(0, f"# newdoc id = d{number}")
    return conllu(*sentences)


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        str.rstrip,
        lambda text: text.replace("\n\n", "\n \n"),
        lambda text: text.replace("# sent_id = 45\n", "\n# alone\n\n# sent_id = 45\n"),
        lambda text: text.replace("# sent_id = 31\n", "\ufeff# sent_id = 31\n# a\tb\n"),
        lambda text: re.sub(r"(?m)^(#.*|)$", r"\1" + "\t" * 9, text),
        lambda text: (
            "# global.columns = ID LEMMA FORM UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n" + text
        ),
    ],
)
def test_the_quick_reader_agrees_with_the_usual_one(saved, search, tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "_CHUNK", 500)
    path = tmp_path / "saved.conllu.gz"
    path.write_bytes(gzip.compress(saved(long_corpus()).encode()))

    def places(sentences):
        found = udgraph.search("pattern { X [lemma=say|says] }", sentences)
        return [(m.sentence, m.sentence.line, m.sentence.doc_id) for m in found]

    assert len(places(path)) == 9
    assert places(path) == places(udgraph.read(path))
    assert "of 129 searched" in search("pattern { X [lemma=say] }", path).stderr


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (b"Plain text.\n", "not a line of CoNLL-U"),
        (b"1 go go VERB _ _ 0 root _ _\n", "separated by spaces"),
        (b"# caf\xe9\n", "not UTF-8"),
    ],
)
def test_a_faulty_line_is_named_though_it_cannot_match(fault, message, tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "_CHUNK", 500)
    before, mark, after = long_corpus().encode().partition(b"# sent_id = 41\n")
    (tmp_path / "bad.conllu").write_bytes(before + mark + fault + after)
    line = before.count(b"\n") + 2
    with pytest.raises(InputError, match=f"bad.conllu:{line}: .*{message}"):
        list(udgraph.search("pattern { X [lemma=say] }", tmp_path / "bad.conllu"))


def test_bad_sentences_can_be_skipped(search):
    text = conllu(tree(BEFORE)) + "1\tbroken\n\n" + conllu(tree(AFTER))
    result = search(SUBJECTS, "--count", "--skip-invalid", stdin=text)
    assert (result.stdout, result.stderr.count("skipped")) == ("2\n", 1)


def test_the_manual_s_question(search, data, tmp_path):
    page = (REPOSITORY / "docs/searching.md").read_text("utf-8")
    command, shown = re.search(r"```sh\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL).groups()
    (tmp_path / "treebanks").mkdir()
    names = re.findall(r"(?m)^[a-z]{2}_\w+", shown)
    for name in names:
        path = next(data.glob(f"*/{name}/{name}-ud-test.conllu.xz"))
        (tmp_path / "treebanks" / path.name).symlink_to(path)
    assert len({name[:2] for name in names}) == 10
    assert search(*shlex.split(command)[2:]).stdout == shown
