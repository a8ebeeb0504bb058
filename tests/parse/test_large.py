"""The large models, on sentences that none of them learned from. They need their encoder."""

import os

import pytest

import udgraph
from tests.notation import added
from udgraph.models.choice import choose

ODD_TEXTS = [
    "  Two  spaces,\ta tab\nand 👩‍👩‍👧 a\u00a0break.",
    "# not a comment | a\\b _ [SEP] <s>",
    "An inter-\n  national, well-\nknown ex\xadam\xad\nple.",
]


@pytest.fixture(scope="module")
def large():
    """Holds the model open, so that all its languages share it."""
    if not (os.environ.get("CI") or choose("large-nc", None).is_ready()):
        pytest.skip("needs a download of 1.1 GB: run `udgraph download large`")
    return udgraph.load("large-nc")


def parse(language, text, model="large-nc"):
    return udgraph.load(model, language=language)(text)


@pytest.mark.parametrize("model", ["large", "large-nc"])
def test_german_text_to_graph(large, run, model):
    text = "Die Frau, die im Garten arbeitet, versucht zu singen. Er schläft."
    output = run("parse", "-m", model, "-l", "German", stdin=text).stdout
    assert output.count("# sent_id") == 2
    assert "\tim\t_" in output and "\tversucht\tversuchen\tVERB" in output
    assert {"ref(Frau, die)", "nsubj(arbeitet, Frau)"} <= added(parse("de", text)[0])


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("it", "Volevo dirtelo ieri.", "Volevo|dir|te|lo|ieri|."),
        ("es", "Quiero contárselo.", "Quiero|contar|se|lo|."),
        ("pt", "Amanhã de manhã vou buscá-los.", "Amanhã|de|manhã|vou|buscá|los|."),
        ("de", "Was machst du heute?", "Was|machst|du|heute|?"),
        ("es", "Tienes que dármelo hoy.", "Tienes|que|dar|me|lo|hoy|."),
        ("he", "הילד הלך לבית הספר.", "ה|ילד|הלך|ל|בית|ה|ספר|."),
        ("ar", "وقال الوزير إن بلاده تدعم السلام.", "و|قال|الوزير|إن|بلاد|ه|تدعم|السلام|."),
        ("zh", "我们今天在北京学习历史。", "我们|今天|在|北京|学习|历史|。"),
        ("ja", "私は東京で本を読む。", "私|は|東京|で|本|を|読む|。"),
        ("vi", "Sinh viên đang học ở Hà Nội.", "Sinh viên|đang|học|ở|Hà Nội|."),
    ],
)
def test_words_are_found(large, validate, language, text, words):
    sentences = large(text)
    assert [s.comment("lang") for s in sentences] == [language]
    assert [word.form for word in sentences[0].words] == words.split("|")
    assert validate(sentences) == []


@pytest.mark.parametrize(
    ("language", "text", "place", "lemma"),
    [
        ("de", "Er schläft.", 1, "schlafen"),
        ("de", "Kannst du kommen?", 0, "können"),
        ("de", "Du bist müde.", 1, "sein"),
        ("de", "Er hat es gewusst.", 3, "wissen"),
        ("de", "Sie bat um Hilfe.", 1, "bitten"),
        ("es", "¿Puedes venir?", 1, "poder"),
        ("es", "¿Cuándo vuelves?", 2, "volver"),
        ("es", "Dijo que vendría.", 2, "venir"),
        ("fr", "Vous buvez du thé.", 1, "boire"),
        ("ru", "Я приду завтра.", 1, "прийти"),
        ("ru", "Она́ чита́ет кни́гу.", 0, "она"),
        ("ru", "Она́ чита́ет кни́гу.", 1, "читать"),
        ("ru", "Она́ чита́ет кни́гу.", 2, "книга"),
        ("it", "Scrivimi domani.", 0, "scrivere"),
        ("fi", "Ostin uuden kaulakorun.", 2, "kaula#koru"),
        ("fr", "Il a promis de venir.", 2, "promettre"),
        ("ru", "Пожалуйста, отключите телефон.", 2, "отключить"),
        ("en", "Noting the delay, she left.", 0, "note"),
    ],
)
def test_lemmas(large, language, text, place, lemma):
    assert parse(language, text)[0].words[place].lemma == lemma


@pytest.mark.parametrize("model", ["large", "large-nc"])
@pytest.mark.parametrize(
    ("language", "text", "tags"),
    [
        ("de", "Er schläft.", "PRON VERB PUNCT"),
        ("ar", "نام الولد.", "VERB NOUN PUNCT"),
        ("fr", "Avez-vous faim ?", "VERB PRON NOUN PUNCT"),
        ("it", "Scrivimi domani.", "VERB PRON ADV PUNCT"),
        ("pt", "Vou buscá-los.", "AUX VERB PRON PUNCT"),
    ],
)
def test_short_sentences(large, model, language, text, tags):
    (sentence,) = parse(language, text, model)
    assert [word.upos for word in sentence.words] == tags.split()


@pytest.mark.parametrize("model", ["large", "large-nc"])
@pytest.mark.parametrize(("language", "text"), [("tr", "Gitme!"), ("it", "Scrivimi domani.")])
def test_orders(large, model, language, text):
    assert parse(language, text, model)[0].words[0].feature("Mood") == "Imp"


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("zh", "真的吗？！", "我不相信。"),
        ("ja", "本当ですか？！", "信じられません。"),
        ("hi", "मैं घर जा रहा हूँ. ", "तुम कहाँ हो."),
    ],
)
def test_a_run_of_marks_or_a_foreign_one_ends_a_sentence(large, language, first, second):
    assert [s.text for s in parse(language, first + second)] == [first.strip(), second]


@pytest.mark.parametrize(
    "model",
    ["large", pytest.param("large-nc", marks=pytest.mark.xfail(reason="cuts it", strict=True))],
)
def test_a_greeting_that_no_treebank_has_is_one_word(large, model):
    assert [word.form for word in parse("ja", "こんにちは。", model)[0].words] == [
        "こんにちは",
        "。",
    ]


@pytest.mark.parametrize("language", ["ar", "fi", "vi", "zh"])
def test_any_text_is_valid_and_comes_back(large, validate, language):
    text = "\n\n".join([*ODD_TEXTS, "a" * 3000, "İ \u0301\u0301 ß"])
    sentences = parse(language, text)
    forms = "".join(token.form for sentence in sentences for token, _ in sentence.tokens())
    assert "".join(forms.split()) == "".join(text.split())
    assert validate(sentences) == []


def test_a_headline_is_a_sentence_and_wrapped_lines_are_joined(large):
    text = (
        "Le musée rouvre ses portes\nLe musée a été fondé en 1902.[3] "
        "Il accueille des milliers de\nvisiteurs chaque année."
    )
    assert [s.words[-1].form for s in parse("fr", text)] == ["portes", "]", "."]
