"""Each row of the manual's table of limits, at the limit and just past it."""

import io
import json
import re
import sys
import warnings

import pytest

import udgraph
from support import processes
from support.corpora import COMMAND, REPOSITORY
from tests.documents import documents_of
from tests.notation import CONTROL, conllu, flat, from_conllu, tree
from udgraph import LimitError
from udgraph.errors import accepted
from udgraph.files import read_lines
from udgraph.parse.text.passages import LONGEST_PASSAGE, Input, split_passages
from udgraph.report.draw.diagram import drawable

GOOD = conllu(tree(CONTROL))
LIMITS = {
    name: int(size.replace(",", ""))
    for name, size in re.findall(
        r"(?m)^\| ([^|]+) \| ([\d,]+) \w+ \|", (REPOSITORY / "docs/files.md").read_text("utf-8")
    )
}
CHECKS = {}
TESTED_ELSEWHERE = {
    "A sentence of running text",
    "A workbook of frames",
    "A search request or key",
    "The search in one sentence",
}


def limit(name):
    """Registers a function that makes an input of a given size, and says if it is taken whole."""
    return lambda check: CHECKS.setdefault(name, check)


def accepts(work):
    try:
        work()
    except LimitError:
        return False
    return True


def passages_accepted(text, mode, folder):
    """The command reads a long line in parts and the library whole, and they must agree."""
    (folder / "text").write_text(text)
    (verdict,) = {
        accepts(lambda lines=lines: list(accepted(split_passages(lines, mode))))
        for lines in (io.StringIO(text), read_lines(folder / "text", LONGEST_PASSAGE))
    }
    return verdict


def read_accepts(text, folder):
    (folder / "file").write_text(text)
    return accepts(lambda: list(udgraph.read(folder / "file")))


@limit("A paragraph of running text")
def paragraph(size, folder, parser):
    return len(list(split_passages([("word " * size)[: size - 1] + "."], Input.TEXT))) == 1


@limit("A given sentence, to parse")
def given_sentence(size, folder, parser):
    return accepts(lambda: parser("a " * size, "words"))


@limit("A sentence for `check` to parse or draw")
def checked_sentence(size, folder, parser):
    with warnings.catch_warnings(record=True, action="always") as caught:
        udgraph.check([flat(*["a"] * size)], model="en-fast")
    return not any("passed over" in str(warning.message) for warning in caught)


@limit("A file of labels")
def labels(size, folder, parser):
    (folder / "labels.txt").write_text("obl:in".ljust(size - 1) + "\n")
    return accepts(lambda: udgraph.enhance([tree(CONTROL)], "en", labels=folder / "labels.txt"))


@limit("A sentence to draw")
def drawing(size, folder, parser):
    return accepts(lambda: drawable(flat(*["a"] * size)))


@limit("A line that is one sentence")
def given_line(size, folder, parser):
    return passages_accepted("  " + "a" * size + " \n\nb\n", Input.LINES, folder)


@limit("Whitespace in a row")
def whitespace(size, folder, parser):
    (verdict,) = {passages_accepted(f"a{blank * size}b", Input.TEXT, folder) for blank in " \n"}
    return verdict


@limit("A line of CoNLL-U")
def conllu_line(size, folder, parser):
    return read_accepts("#" * size + "\n" + GOOD, folder)


@limit("A sentence of CoNLL-U, in lines")
def conllu_lines(size, folder, parser):
    return read_accepts(conllu(flat(*["a"] * (size - 2))).rstrip(), folder)


@limit("A sentence of CoNLL-U, in all")
def conllu_sentence(size, folder, parser):
    count, rest = divmod(size - len(GOOD.replace("\n", "")), 900_000)
    return read_accepts(("#" * 900_000 + "\n") * count + "#" * rest + "\n" + GOOD, folder)


@limit("A document of a corpus")
def document(size, folder, parser):
    (folder / "a.txt").write_text("a" * size)
    (folder / "b.jsonl").write_text(json.dumps({"text": "a" * (size - 12)}) + "\n")
    documents, faults = documents_of(folder / "a.txt", folder / "b.jsonl")
    assert not (documents and faults)
    return not faults


@pytest.mark.parametrize("name", [name for name in LIMITS if name not in TESTED_ELSEWHERE])
def test_the_manuals_limit_is_the_real_one(name, tmp_path, english):
    assert CHECKS[name](LIMITS[name], tmp_path, english)
    assert not CHECKS[name](LIMITS[name] + 1, tmp_path, english)


def test_running_text_with_no_end_is_cut(english):
    assert set(CHECKS) < set(LIMITS)
    lengths = [len(list(sentence.tokens())) for sentence in english("and the " * 400)]
    assert sum(lengths) == 800
    assert max(lengths) <= LIMITS["A sentence of running text"]


@pytest.mark.parametrize(
    ("mode", "good", "bad"),
    [
        ("words", "Ann sings\n", "a " * 4001 + "\n"),
        ("lines", "Ann sings\n", "a" * 200_000 + "\n"),
        ("conllu", GOOD, conllu(flat(*["a"] * 4001))),
    ],
    ids=range(3),
)
def test_parse_skips_a_sentence_past_a_limit(run, format_1, tmp_path, mode, good, bad):
    parse = (
        "parse",
        "-m",
        format_1 / "parser",
        "-l",
        "en",
        "--no-enhance",
        "--input",
        mode,
        "--skip-invalid",
    )
    result = run(*parse, stdin=good + bad + good)
    assert f"skipped <stdin>:{good.count(chr(10)) + 1}:" in result.stderr
    assert [s.words[0].form for s in from_conllu(result.stdout)] == ["Ann", "Ann"]
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": good + bad + good}))
    assert len(from_conllu(run(*parse, "in.jsonl").stdout)) == 2


@pytest.mark.parametrize("command", ["enhance", "show", "evaluate file"])
def test_other_commands_skip_it_and_keep_count_of_lines(run, tmp_path, command):
    long_line, broken = "1\t" + "x" * 2_000_000 + "\n2\ty\n\n", "1\tz\n\n"
    (tmp_path / "file").write_text(GOOD + long_line + GOOD + broken)
    message = run(*command.split(), "file", "--skip-invalid").stderr
    assert re.findall(r"skipped file:(\d+)", message) == ["8", "18"]


def test_show_skips_what_it_cannot_draw(run):
    text = conllu(flat(*["a"] * 4001)) + GOOD.replace("nsubj\t_", "nsubj\t9:obj") + GOOD
    result = run("show", "--skip-invalid", stdin=text)
    assert (result.stderr.count("skipped"), result.stdout.count("compchain")) == (2, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux reports it")
def test_the_longest_sentence_of_urls_fits_in_1_gb(tmp_path):
    urls = (f"https://example.org/{number}/a-b_c?d={number}&e=f#g" for number in range(3999))
    (tmp_path / "urls.conllu").write_text(conllu(flat(*urls)))
    command = [*COMMAND, "parse", "-m", "en", "-l", "en", "--input", "conllu"]
    assert processes.run(command, tmp_path / "urls.conllu").megabytes < 1000
