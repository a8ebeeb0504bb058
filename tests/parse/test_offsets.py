"""Offsets lead back to the caller's own text, and `pipe` gives what a call gives."""

import json
import pickle
from itertools import count, islice
from unicodedata import normalize

import pytest
from hypothesis import example, given, settings, strategies

import udgraph
from tests.notation import CONTROL, conllu, from_conllu, tree
from udgraph.conllu.ranges import within_token
from udgraph.parse.pipeline import ParseOptions, Pipeline
from udgraph.parse.text.passages import BATCH_CHARACTERS, Document, Input, split_passages

AWKWARD = "\ufeff Zoe\u0308's cafe\u0301 isn't open.\r\n\r\nWe 👩‍👩‍👧 like 👍🏽 it\ra lot.\r\n"
_PIECES = [
    *"ae .\n\r",
    "\r\n",
    "\u0301",
    "\u0323",
    "\u1112\u1161",
    "\u11ab",
    "\u0958",
    "\u2000",
    "👍",
]


def sliced(text, sentences):
    return [text[word.start : word.end] for sentence in sentences for word in sentence.words]


def forms(sentences):
    return [word.form for sentence in sentences for word in sentence.words]


def test_words_and_sentences_are_as_the_caller_wrote_them(english):
    first, *_ = sentences = english(AWKWARD)
    assert sliced(AWKWARD, [first]) == ["Zoe\u0308", "'s", "cafe\u0301", "is", "n't", "open", "."]
    assert AWKWARD[first.start : first.end] == "Zoe\u0308's cafe\u0301 isn't open."
    assert [normalize("NFC", form) for form in sliced(AWKWARD, sentences)] == forms(sentences)


@settings(max_examples=60)
@given(strategies.lists(strategies.sampled_from(_PIECES)).map("".join))
@example("a\r\n\u0301b \u0958\u0958 c")
def test_any_word_comes_back(english, text):
    assert sliced(text, english(text, "words")) == text.split()


@pytest.mark.parametrize("size", [2, 3, 4, 7])
def test_a_line_end_may_be_divided_between_the_parts_of_a_line(size):
    lines = ["abc\r\n", "\r\n", "de\r\n", "f\r\n"]
    parts = [line[at : at + size] for line in lines for at in range(0, len(line), size)]
    found = [(p.offset, p.written) for p in split_passages(parts, Input.LINES)]
    assert found == [(0, "abc\r\n\r\n"), (7, "de\r\n"), (11, "f\r\n")]


def test_offsets_hold_past_a_cut_and_a_skipped_line():
    text = "It rains today.\r\n" * 6000
    passages = list(split_passages(text.splitlines(keepends=True), Input.TEXT))
    assert len(passages) > 1
    assert "".join(text[p.offset : p.offset + len(p.written)] for p in passages) == text
    lines = ["a\r\n", "b" * 100_001 + "\r\n", "c\r\n"]
    first, error, last = split_passages(lines, Input.LINES)
    assert (first.offset, type(error), last.offset) == (0, udgraph.LimitError, 100_006)


@pytest.mark.parametrize(
    ("token", "words", "parts"),
    [
        ("don't", "do n't", "do n't"),
        ("du", "de le", "du du"),
        ("dámelo", "da me lo", "dámelo me lo"),
    ],
)
def test_a_word_that_spells_no_part_of_its_token_has_all_of_it(token, words, parts):
    assert [token[start:end] for start, end in within_token(token, words.split())] == parts.split()


def test_offsets_survive_copies_and_are_no_part_of_equality(english):
    (near,), (far,) = english("Ann sings."), english("  Ann sings.")
    assert (near.words[1] == far.words[1], near.words[1].start, far.words[1].start) == (True, 4, 6)
    copies = far.copy(), pickle.loads(pickle.dumps(far)), *udgraph.enhance([far])
    assert {(s.start, s.end) for s in (*copies, *english.reparse([far]))} == {(2, 12)}
    assert (tree(CONTROL).start, tree(CONTROL).words[0].end) == (None, None)


def test_ranges_count_from_each_documents_start(run, tmp_path):
    text = AWKWARD.removeprefix("\ufeff")
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / f"in/{name}.txt").write_bytes(AWKWARD.encode())
    (tmp_path / "in/c.jsonl").write_text(json.dumps({"text": text}))
    for inputs, names in (["in"], "a b c-1"), (["in/a.txt", "in/b.txt"], "in/a.txt in/b.txt"):
        output = run("parse", "-m", "en-fast", "--ranges", *inputs).stdout
        assert "1-2\tZoë's\t_\t_\t_\t_\t_\t_\t_\tSpacesBefore=\\s|TokenRange=1:7\n" in output
        sentences = [sentence.linked() for sentence in from_conllu(output)]
        assert [normalize("NFC", form) for form in sliced(text, sentences)] == forms(sentences)
        assert [*filter(None, (s.comment("newdoc id") for s in sentences))] == names.split()
    run("parse", "--ranges", "--input", "conllu", status=2)


@pytest.mark.parametrize("mode", ["text", "lines", "words", "conllu"])
def test_pipe_gives_what_a_call_gives(english, mode):
    texts = ["Ann sings. Bob left.", "", AWKWARD, " \n", "Stay\n\nin"]
    texts = [conllu(*english(text)) for text in texts] if mode == "conllu" else texts
    piped, called = list(english.pipe(texts, mode)), [english(text, mode) for text in texts]
    assert piped == called
    assert [[s.end for s in own] for own in piped] == [[s.end for s in own] for own in called]


def test_pipe_is_lazy(english):
    numbers = count()
    assert list(islice(english.pipe("" for _ in numbers), 2)) == [[], []]
    assert next(numbers) <= 1000


@pytest.mark.parametrize(
    ("bad", "error"),
    [(None, udgraph.WrongTypeError), ("\0", udgraph.InputError), ("a " * 4001, udgraph.LimitError)],
    ids=range(3),
)
def test_pipe_names_a_bad_text_after_giving_those_before_it(english, bad, error):
    results = english.pipe(["Ann sings", bad, "Bob"], "words")
    assert forms(next(results)) == ["Ann", "sings"]
    with pytest.raises(error, match="text 2"):
        next(results)
    with pytest.raises(udgraph.WrongTypeError, match="not str"):
        english.pipe("Ann sings")


def test_a_long_document_goes_out_in_small_pieces():
    sizes = []

    def count(passages):
        sizes.append(len(passages))
        return [[] for _ in passages]

    pipeline = Pipeline(ParseOptions(("en-fast",)))
    list(pipeline.run([Document("a", "a\n" * 5000, "a")], Input.LINES, count))
    assert sum(sizes) == 5000
    assert max(sizes) <= BATCH_CHARACTERS / 30


def test_a_late_fault_leaves_its_whole_document_out(run, format_1, tmp_path):
    texts = ["Ann", "b\n" * 1500 + "a " * 4001, "Bob"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    parse = "parse", "-m", format_1 / "parser", "--no-enhance", "--input", "words"
    result = run(*parse, "in.jsonl", status=1)
    assert (forms(from_conllu(result.stdout)), "line 2: 1501:" in result.stderr) == (
        ["Ann", "Bob"],
        True,
    )
