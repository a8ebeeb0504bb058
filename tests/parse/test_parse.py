import io
import itertools
import json
import re
import shutil
from unicodedata import normalize

import networkx
import numpy as np
import pytest
from hypothesis import given, settings, strategies

import udgraph
from tests.notation import CONTROL, added, conllu, tree
from udgraph import UdgraphError
from udgraph.conllu.nodes import attribute
from udgraph.conllu.tree import find_cycle
from udgraph.models import catalogue
from udgraph.models.manifest import BUNDLED
from udgraph.parse.text.passages import LONGEST_PASSAGE, Input, split_passages
from udgraph.parse.tree.decoding import best_tree
from udgraph.parse.udpipe import detach_quotes

TEXTS = [
    "  Two  spaces,\ta tab\nand a break.\n\n\nA new paragraph.\n",
    "We 👩‍👩‍👧 like 👍🏽 it\u00a0a lot\u2028and\u0085more.",
    "Cafe\u0301 ole\u0301! # not a comment | a\\b _ [SEP] <s>",
    "# text = a leading mark",
    "An inter-\n  national, well-\nknown ex\xadam\xad\nple.\n- Isn-\n't it \xad does-\nn’t",
    "ሰላም ለዓለም። 你好，世界。 \x1b[31m\u200b",
    "word " * 3000,
    "a" * 20_000 + " ends here.",
]
_ESCAPES = {"s": " ", "t": "\t", "n": "\n", "r": "\r", "p": "|", "\\": "\\"}


def restored(sentences):
    def note(token, name):
        value = attribute(token.misc, name)
        return re.sub(r"\\(u....|.)", lambda m: _ESCAPES.get(m[1]) or chr(int(m[1][1:], 16)), value)

    return "".join(
        note(token, "SpacesBefore")
        + (note(token, "SpacesInToken") or token.form)
        + (note(token, "SpacesAfter") or " " * ("SpaceAfter=No" not in token.misc))
        for sentence in sentences
        for token, _ in sentence.tokens()
    )


def test_text_to_graph():
    first, second = udgraph.load()("Ann doesn't want to sing. She lives in Oslo.")
    assert [word.form for word in first.words] == ["Ann", "does", "n't", "want", "to", "sing", "."]
    assert first.multiword_tokens[0].form == "doesn't"
    assert added(first) == {"nsubj:xsubj(sing, Ann)"}
    assert added(second) == {"obl:in(lives, Oslo)"}
    assert (second.words[1].lemma, second.sent_id, second.starts_paragraph) == ("live", "2", False)


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
@pytest.mark.parametrize("mode", ["text", "lines"])
def test_any_text_is_valid_and_comes_back(english, validate, text, mode):
    sentences = english(text, mode)
    assert restored(sentences).removesuffix(" ") == normalize("NFC", text).removesuffix(" ")
    assert validate(sentences) == []


def test_only_what_the_validator_refuses_gets_an_escape_that_udpipe_lacks(english, validate):
    from ufal import udpipe

    text = "\u3000 Ann\u00a0 sings\u2028\nwell\n"
    sentences = english(text, "words")
    reader, theirs, spelled = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence(), ""
    reader.setText(conllu(*sentences))
    while reader.nextSentence(theirs):
        for word in list(theirs.words)[1:]:
            spelled += word.getSpacesBefore() + word.form + word.getSpacesAfter()
    assert (spelled, validate(sentences)) == (text, [])
    sentences = english("Ann\u00a0sings\u00a0\u00a0 well", "words")
    notes = [word.misc for word in sentences[0].words[:2]]
    assert notes == ["SpacesAfter=\\u00A0", "SpacesAfter=\\u00A0\u00a0\\s"]
    assert validate(sentences) == []


def test_a_lost_character_is_kept_with_a_warning(english):
    with pytest.warns(udgraph.UdgraphWarning, match="U.FFFD"):
        assert english("Zo\ufffd sings.")[0].text == "Zo\ufffd sings."


@settings(max_examples=60)
@given(strategies.text(strategies.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_no_character_is_lost(english, text):
    assert restored(english(text)).strip() == normalize("NFC", text).strip()


@pytest.mark.parametrize("unit", ["It rains today. ", "word ", "x", "one line\n"])
def test_a_long_paragraph_is_cut_without_loss(unit):
    text = unit * (3 * LONGEST_PASSAGE // len(unit))
    passages = list(split_passages(io.StringIO(text), Input.TEXT))
    assert "".join(passage.text for passage in passages) == text
    assert all(p.text.startswith(unit) and len(p.text) <= LONGEST_PASSAGE + 1 for p in passages)
    assert sum(passage.starts_paragraph for passage in passages) == 1


def test_input_modes(english):
    assert [s.text for s in english("It rains. It pours.\nStay in", "lines")] == [
        "It rains. It pours.",
        "Stay in",
    ]
    assert [word.form for word in english("don't stop.", "words")[0].words] == ["don't", "stop."]
    given = tree(CONTROL.replace("xcomp", "dep"))
    given.words[0].misc = "Name=Yes"
    (parsed,) = english(conllu(given), "conllu")
    assert (parsed.comments, parsed.words[0].misc) == (given.comments, "Name=Yes")
    assert parsed.words[3].deprel == "xcomp"


def test_refusals(english):
    with pytest.raises(UdgraphError, match="--input conllu"):
        english(conllu(tree(CONTROL)))
    with pytest.raises(UdgraphError, match="the limit is 4,000"):
        english("a " * 4001, "words")
    with pytest.raises(UdgraphError, match="100,000 characters"):
        english("a " * 60_000, "lines")


def test_a_parse_does_not_depend_on_its_batch(english, examples):
    lines = [sentence.text for sentence in udgraph.read(examples / "gold.conllu")]
    together = english("\n".join(lines), "lines")
    assert [s.words[:-1] for s in together] == [
        english(line, "lines")[0].words[:-1] for line in lines
    ]


@given(strategies.integers(1, 5), strategies.integers(0, 10_000))
def test_decoding_finds_the_best_tree_with_one_root(length, seed):
    scores = np.random.default_rng(seed).normal(size=(length + 1, length + 1))
    trees = itertools.product(range(length + 1), repeat=length)
    valid = (heads for heads in trees if heads.count(0) == 1 and not find_cycle(heads))
    assert best_tree(scores) == list(
        max(valid, key=lambda h: scores[range(1, length + 1), h].sum())
    )


@pytest.mark.parametrize("seed", range(5))
def test_decoding_untangles_nested_cycles(seed):
    """Symmetric scores make every pair of near words a cycle."""
    scores = np.random.default_rng(seed).normal(size=(30, 30))
    scores += scores.T + 0.1 * scores
    graph = networkx.DiGraph()
    for dependent, head in itertools.product(range(1, 30), range(30)):
        if head != dependent:
            graph.add_edge(head, dependent, weight=scores[dependent, head] + 1000 * bool(head) + 50)
    best = networkx.maximum_spanning_arborescence(graph)
    assert best_tree(scores) == [next(best.predecessors(word)) for word in range(1, 30)]


@pytest.mark.parametrize(
    ("model", "language", "message"),
    [
        ("nope", None, "no model 'nope'.*en-fast"),
        (None, "xx", "no model knows.*fi, fr"),
        ("en", "fi", "does not know the language"),
        (BUNDLED / "profiles/universal", None, "this is a profile"),
    ],
)
def test_a_wrong_model_or_language(model, language, message):
    with pytest.raises(UdgraphError, match=message):
        udgraph.load(model, language=language)


def test_multi_is_asked_for_where_it_is_missing(monkeypatch):
    monkeypatch.setattr(catalogue, "ENTRY_POINTS", "nothing.installed")
    with pytest.raises(UdgraphError, match=r"pip install ./packages/udgraph-multi"):
        udgraph.load(language="fi")


def test_damaged_and_newer_models(tmp_path, format_1):
    folder = shutil.copytree(format_1 / "parser", tmp_path / "model")
    (folder / "network.onnx").write_bytes(b"half a download")
    with pytest.raises(UdgraphError, match="damaged"):
        udgraph.load(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(UdgraphError, match="Upgrade udgraph"):
        udgraph.load(folder)


def test_multi_parses_french(validate):
    sentences = udgraph.load("multi", language="fr")("Il parle du livre qui manque.")
    assert [word.form for word in sentences[0].words][2:4] == ["de", "le"]
    assert "ref(livre, qui)" in added(sentences[0])
    assert validate(sentences) == []


@pytest.mark.parametrize(
    ("model", "megabytes"),
    [("en", 32), ("en-fast", 16), ("multi", 60), ("large", 45), ("large-nc", 45)],
)
def test_model_sizes(model, megabytes):
    files = catalogue.installed_models()[model].glob("*.*")
    assert sum(file.stat().st_size for file in files) <= megabytes * 1_000_000


@pytest.mark.parametrize(
    ("form", "parts"),
    [
        ('word",', ["word", '"', ","]),
        ('"word', ['"', "word"]),
        ('5"', ['5"']),
        ("etc.", ["etc."]),
        ('"', ['"']),
    ],
)
def test_quotation_marks_come_off_words(form, parts):
    assert detach_quotes(form) == parts


@pytest.mark.parametrize("mode", ["text", "lines", "words"])
def test_udpipe_loses_nothing(data, validate, mode):
    parser = udgraph.load(next(data.glob("udpipe/english*")), language="en")
    text = "\n".join(TEXTS[:-2]) + "\n"
    sentences = parser(text, mode)
    assert restored(sentences) == normalize("NFC", text)
    assert validate(sentences) == []
    assert parser(conllu(*sentences), "conllu") == sentences


def test_udpipe_reproduces_the_papers_french_row(data):
    gold = list(udgraph.read(data / "conll2018/gold/fr_spoken.conllu.xz"))
    parser = udgraph.load(next(data.glob("udpipe/french*")))
    system = parser("\n".join(sentence.text for sentence in gold), "lines")
    chains = udgraph.evaluate(gold, system, exact_relations=True).compchains
    scores = chains.weighted_f1, *(chains.classes[name].f1 for name in ("R", "RC", "RX"))
    assert [round(score, 2) for score in scores] == [0.8, 0.83, 0.6, 0.47]
