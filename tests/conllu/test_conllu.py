import csv
import io
import lzma

import pytest
from hypothesis import given, settings, strategies

import udgraph
from tests.notation import CONTROL, conllu, flat, from_conllu, random_trees, tree
from udgraph import UdgraphError
from udgraph.conllu import check_tree
from udgraph.conllu.blocks import split_blocks
from udgraph.conllu.reader import parse_table, parse_tree
from udgraph.errors import attempts

CLEAN = conllu(tree(CONTROL), flat("says", '"', "a, b"))
ODD_NODES = "".join(
    f"{node}\t{form}\t_\t_\t_\t_\t{head}\t{deprel}\t_\t{misc}\n"
    for node, form, head, deprel, misc in [
        ("0.1", "_", "_", "_", "_"),
        ("1-2", "don't", "_", "_", "Flag"),
        ("1", "do", "0", "root", "_"),
        *((f"1.{n}", "_", "_", "_", "_") for n in range(1, 11)),
        ("2", "n't", "1", "advmod", "_"),
        ("3", "10 000", "1", "obl:tmod", "a=b=c|d"),
    ]
)


def read_bytes(tmp_path, content):
    (tmp_path / "in.conllu").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return list(udgraph.read(tmp_path / "in.conllu"))


def through_spreadsheet(text):
    saved = io.StringIO()
    rows = (
        [cell if cell != "_" else "" for cell in line.split("\t")] for line in text.splitlines()
    )
    csv.writer(saved, "excel-tab").writerows(row + [""] * (10 - len(row)) for row in rows)
    return saved.getvalue()


@given(random_trees())
def test_any_tree_survives_writing_and_reading(sentence):
    assert from_conllu(conllu(sentence)) == [sentence]


ODD_CELLS = ["", "_", "0", "1", "2", "4", "01", "1-2", "3-4", "1.1", "#", '""""', "dobj", "1\tx"]


@settings(max_examples=500)
@given(strategies.sampled_from([conllu(tree(CONTROL)), ODD_NODES]), strategies.data())
def test_a_table_is_read_as_its_tree_is(text, data):
    rows = [line.split("\t") for line in text.strip().split("\n")]
    for _ in range(data.draw(strategies.integers(0, 2))):
        row = data.draw(strategies.sampled_from(rows))
        at = data.draw(strategies.integers(0, len(row)))
        row[at : at + 1] = data.draw(
            strategies.lists(strategies.sampled_from(ODD_CELLS), max_size=1)
        )
    blocks = list(split_blocks(map("\t".join, rows)))
    found = attempts(lambda block: parse_table(block).sentence, blocks)
    assert list(map(repr, found)) == list(map(repr, attempts(parse_tree, blocks)))


def test_odd_nodes_and_comments_are_kept():
    text = f"# newdoc\n#no space\n{ODD_NODES}\n"
    assert conllu(*from_conllu(text)) == text


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip("\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n \n\n\n"),
        through_spreadsheet(CLEAN),
    ],
    ids=["crlf", "bom", "no last newline", "blank lines", "spreadsheet"],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert conllu(*read_bytes(tmp_path, saved)) == CLEAN


def test_conll_x(tmp_path):
    (sentence,) = read_bytes(tmp_path, "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t0\troot\n")
    assert (sentence.words[0].deps, sentence.words[0].misc) == ("_", "_")


def test_conllu_plus_keeps_its_columns(run):
    text = "# global.columns = ID FORM NE HEAD DEPREL\n1\tGo\tO\t0\troot\n\n"
    assert run("enhance", stdin=text).stdout == (
        "# global.columns = ID FORM NE HEAD DEPREL DEPS\n1\tGo\tO\t0\troot\t0:root\n\n"
    )


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2"])
def test_compression_follows_the_extension(tmp_path, suffix):
    path = tmp_path / f"out.conllu{suffix}"
    udgraph.write(from_conllu(CLEAN), path)
    assert b"wants" not in path.read_bytes()
    assert conllu(*udgraph.read(path)) == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\t", " "), r"in.conllu:3: .* separated by spaces"),
        ("It rains.\n", r"in.conllu:1: .* plain text"),
        (CLEAN.replace("\t2\tnsubj", "\t9\tnsubj"), r"in.conllu:3: .* out of range"),
        (CLEAN.replace("\t2\tnsubj", "\tx\tnsubj"), r"in.conllu:3: .* not a word's ID"),
        (CLEAN.replace("\t0\troot", "\t4\troot", 1), r"in.conllu:\d: sentence 's1': .* cycle"),
        (CLEAN.replace("\t2\tnsubj", "\t0\troot"), r"in.conllu:4: .* several roots"),
        (CLEAN.replace("nsubj", "nsubjpass"), r"in.conllu:3: .* UD 1"),
        (CLEAN.replace("nsubj", "SBJ"), r"in.conllu:3: .* not a UD 2 relation"),
        (CLEAN.replace("Ann", "Zoé").encode("latin-1"), r"in.conllu:2: .* UTF-8"),
        (CLEAN.encode("utf-16"), r"in.conllu:1: .* UTF-8"),
        ("1\t" + "x" * 1_100_000, r"in.conllu:1: a line may have"),
    ],
    ids=range(11),
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(UdgraphError, match=message):
        for sentence in read_bytes(tmp_path, content):
            check_tree(sentence)


def test_every_treebank_comes_back_byte_for_byte(data):
    paths = sorted(data.glob("treebanks/*/*"))
    assert paths
    for path in paths:
        assert conllu(*udgraph.read(path)).encode() == lzma.decompress(path.read_bytes()), path
