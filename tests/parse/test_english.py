"""The bundled English parsers, on text as people have it."""

import random
import textwrap

import pytest

import udgraph
from recipes.english.gaps import gapped
from recipes.english.variety import varied
from support.corpora import raw_text, sentences_of, udeval, valid_share
from tests.notation import added, tree
from udgraph.conllu.tree import check_tree
from udgraph.train.segmenter.passages import SENTENCE_END, Typesetter, one_by_one

PROSE = """The harbour master, who had served under Captain Reyes in Valparaiso, told the Board of
Trade in London that the Santa Clara would sail in March. Nobody in Parliament believed him. By then
the crew had gone over to the Dutch."""


@pytest.fixture(scope="module", params=["en", "en-fast"])
def parser(request):
    return udgraph.load(request.param)


def words(parser, text):
    return [word for sentence in parser(text) for word in sentence.words]


@pytest.mark.parametrize(
    "marked",
    [
        "It fell in 1902.[3] |It was rebuilt.",
        "The dam opened in May.[12][13] |Two towns lie below it.[a]",
        "See Fig. 2 and ch. 7 for the est. cost.",
        "Read sec. 4 and vol. 2, pp. 10 to 12, for the approx. date.",
        "- Open the lid\n|- Add two eggs",
        "1. Wash the rice\n|2. Boil the water\n|3. Wait",
        "# Getting started\n|Install the package first.",
        "Floods close northern roads\n|By Mia Olsen\n|Three roads shut on Monday after rain.",
        "“Where are you going?” he asked. |Nobody answered.",
    ],
)
def test_sentences(parser, marked):
    assert [sentence.text for sentence in parser(marked.replace("|", ""))] == [
        part.strip() for part in marked.split("|")
    ]


@pytest.mark.parametrize("width", range(36, 100, 7))
def test_wrapped_prose_is_joined(parser, width):
    assert len(parser(textwrap.fill(PROSE, width))) == 3


@pytest.mark.parametrize(
    ("text", "form", "lemma"),
    [
        ("It is an inter-\nnational firm.", "inter-national", "international"),
        ("They out-\r\n  performed us.", "out-performed", "outperform"),
        ("We saw two ele\xadphants.", "ele\xadphants", "elephant"),
        ("We saw two ele\xad\nphants.", "ele\xadphants", "elephant"),
        ("She flung the door open.", "flung", "fling"),
        ("A bee stung him.", "stung", "sting"),
        ("Two oxen pulled the cart.", "oxen", "ox"),
        ("The knight slew the dragon.", "slew", "slay"),
        ("The thieves fled.", "fled", "flee"),
        ("Ann persuaded Bob to stay.", "persuaded", "persuade"),
        ("We met Mr. Jennings in Athens.", "Jennings", "Jennings"),
    ],
)
def test_lemmas(parser, text, form, lemma):
    assert {word.form: word.lemma for word in words(parser, text)}[form] == lemma


def test_a_broken_word_keeps_its_place_and_a_compound_its_parts(parser):
    text = "A well-\nknown pre-\nand post-war exam-\nple."
    found = words(parser, text)
    assert [word.form for word in found[:4]] == ["A", "well", "-", "known"]
    assert "and" in [word.form for word in found]
    assert text[found[-2].start : found[-2].end] == "exam-\nple"


@pytest.mark.parametrize("emoji", [["👍🏽"], ["🇳🇴", "🇸🇪"], ["👩‍👩‍👧", "❤️", "❤️"], ["1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿"]])
def test_each_emoji_is_a_token(parser, emoji):
    assert [w.form for w in words(parser, "Great!" + "".join(emoji))] == ["Great", "!", *emoji]


@pytest.mark.parametrize(
    "text",
    [
        "Its tail is long.",
        "The dog wagged its tail.",
        "I like the town and its very old walls.",
        "But its aim is not profit.",
    ],
)
def test_possessive_its_is_whole(parser, text):
    assert "its" in [word.form.lower() for word in words(parser, text)]


@pytest.mark.parametrize("verb", ["tried", "promised", "hoped"])
def test_tags_agree_with_the_tree(parser, verb):
    (sentence,) = parser(f"The boy who was not invited {verb} to call Ann.")
    assert [word.form for word in sentence.words if word.feature("Voice")] == ["invited"]


def test_a_gap_is_found_in_text(parser):
    (sentence,) = parser("Ann ordered fish, and Bob rice.")
    assert {"nsubj([ordered], Bob)", "obj([ordered], rice)"} <= added(sentence)


@pytest.mark.parametrize(("model", "las"), [("en", 88.8), ("en-fast", 87.5)])
def test_accuracy_and_validity(data, validate, model, las):
    gold = sentences_of("en_ewt", "test")
    system = udgraph.load(model)(raw_text(gold))
    assert udeval(gold, system)["LAS"] >= las
    assert validate(system) == []
    assert valid_share(system, "en") >= 97


def test_typeset_text_keeps_its_targets_in_place(examples):
    typesetter = Typesetter(one_by_one(list(udgraph.read(examples / "gold.conllu"))))
    passages = list(typesetter.passages(30_000, random.Random(1)))
    for text, targets in passages:
        assert len(text) == len(targets)
        assert targets[-1, SENTENCE_END] == 1
        assert not any(
            own[0] == 1 for letter, own in zip(text, targets, strict=True) if letter.isspace()
        )
    at_breaks = {
        p.targets[at - 1, SENTENCE_END]
        for p in passages
        for at, c in enumerate(p.text)
        if c == "\n"
    }
    assert at_breaks == {0, 1}


def test_training_sentences_are_made_with_gaps_and_with_variety(examples):
    clause = "{}/PROPN/2:nsubj drinks=drink/VERB/0:root {}/NOUN/2:obj"
    sources = [tree(clause.format(*pair)) for pair in (("Eva", "tea"), ("Max", "milk"))]
    made = [sentence for seed in range(5) for sentence in gapped(sources, seed)]
    assert made
    for sentence in made:
        subject, object_ = [w for w in sentence.words[3:] if w.upos in ("PROPN", "NOUN")]
        assert (subject.head, subject.deprel) == (2, "conj")
        assert (object_.head, object_.deprel) == (subject.id, "orphan")
    changed = list(varied(list(udgraph.read(examples / "gold.conllu"))))
    assert any(sentence.text.endswith("]") for sentence in changed)
    for sentence in changed:
        check_tree(sentence)
