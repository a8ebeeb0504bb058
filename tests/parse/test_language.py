"""Without `-l`, each paragraph is parsed in its own language, or marked as foreign."""

import json
from dataclasses import replace

import pytest

import udgraph
from recipes.english_words import english_words
from udgraph.files import read_packed
from udgraph.models import choice, identification
from udgraph.models.choice import Chooser
from udgraph.models.identification import LanguageIdentifier
from udgraph.models.manifest import Manifest, bundled

ENGLISH = "The council met on Monday, and its members agreed that the bridge should be repaired."
GERMAN = "Die Regierung will die Steuern im nächsten Jahr nicht erhöhen, sagte der Minister."
FRENCH = "Le gouvernement a annoncé une nouvelle réforme des retraites hier soir."
WELSH = "Mae'r tywydd yn braf heddiw, ac rydyn ni'n mynd i'r traeth. Wyt ti eisiau dod gyda ni?"


@pytest.fixture(scope="module")
def tell():
    return LanguageIdentifier(Chooser()).languages


@pytest.fixture(scope="module")
def parser():
    return udgraph.load("en-fast")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ich habe keine Zeit.", "de"),
        ("Wat is er aan de hand?", "nl"),
        ("ICH HABE HEUTE LEIDER KEINE ZEIT", "de"),
        ("我不相信。", "zh"),
        ("Привет, как дела?", "ru"),
        (WELSH, "cy"),
        ("Mitochondrial phosphorylation upregulates hepatocellular glycogenolysis.", "en"),
        ("Angela Merkel met François Hollande at Schloss Meseberg on Tuesday.", "en"),
        ("http://example.org/der/die/das/und/nicht/eine 12345 67890", "en"),
        ("Giovanni Battista Piranesi", "en"),
        ("Rio de Janeiro", "en"),
        ("*** 42 :-)", "en"),
        ("α = 2π", "en"),
    ],
)
def test_a_text_alone(tell, text, language):
    assert tell([text]) == [language]


def test_a_short_paragraph_takes_the_language_of_those_around_it(tell):
    paragraphs = ["Hotel Adlon", GERMAN, "2024", GERMAN, ENGLISH, "Hotel Adlon", ENGLISH]
    assert tell(paragraphs) == ["de"] * 4 + ["en"] * 3
    assert tell([GERMAN, GERMAN, ENGLISH, "Keine Schule am Montag"]) == ["de", "de", "en", "de"]


@pytest.mark.parametrize(
    ("aside", "language"), [(FRENCH, "fr"), (GERMAN.upper(), "de"), ("我不相信。", "zh")]
)
def test_one_foreign_paragraph_amid_many_english_ones(tell, aside, language):
    assert tell([*[ENGLISH] * 10, aside, ENGLISH])[-3:] == ["en", language, "en"]


@pytest.mark.parametrize("gap", ["\n\n", "\n", " \r\n  "])
def test_a_paragraph_in_an_unknown_language_is_foreign(parser, validate, gap):
    text = gap.join([ENGLISH, ENGLISH, f"«{WELSH}»", ENGLISH])
    sentences = parser(text)
    assert [s.comment("lang") for s in sentences] == [None, None, "cy", "cy", None]
    assert [text[s.start : s.end] for s in sentences] == [s.text for s in sentences]
    words = [word for word in sentences[2].words if word.upos != "PUNCT"]
    assert {(w.upos, w.feats, w.deprel) for w in words[1:]} == {("X", "Foreign=Yes", "flat")}
    assert (words[0].form, words[0].deps) == ("Mae'r", "0:root")
    assert udgraph.frames(sentences[2]) == []
    assert validate(sentences) == []


def test_each_language_goes_to_an_installed_model_that_knows_it(monkeypatch):
    folders = {name: choice.installed_models()[name] for name in ("en", "multi")}
    monkeypatch.setattr(choice, "installed_models", lambda: folders)
    *_, english, french = udgraph.load()(f"{ENGLISH}\n\n" * 60 + FRENCH)
    assert (english.comment("lang"), french.comment("lang")) == (None, "fr")
    (named,) = udgraph.load("multi", language="fr")(FRENCH)
    assert (french.words, french.comments[-1]) == (named.words, named.comments[-1])


def test_a_document_that_no_model_knows_is_refused_with_the_remedy(monkeypatch, parser):
    with pytest.raises(udgraph.ModelError, match=r"text 2: .*Welsh.*train parser"):
        list(parser.pipe([ENGLISH, WELSH]))
    monkeypatch.setattr(choice, "installed_models", lambda: bundled("parser"))
    with pytest.raises(udgraph.ModelError, match=r"German.*pip install ./packages/udgraph-large$"):
        udgraph.load()(f"{ENGLISH}\n\n{GERMAN} {GERMAN}")


def test_a_corpus_goes_on_past_a_refused_document(run, tmp_path):
    texts = ENGLISH, GERMAN, "Ann sings."
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    result = run("parse", "-m", "en-fast", "texts.jsonl", status=1)
    assert "line 2: this text is in German" in result.stderr
    assert ("Regierung" in result.stdout, "sings" in result.stdout) == (False, True)


def test_a_named_language_is_obeyed_with_one_warning():
    with pytest.warns(udgraph.UdgraphWarning, match="text 2 seems to be in French") as warned:
        *_, (last,) = udgraph.load("en-fast", language="en").pipe([ENGLISH, FRENCH, GERMAN])
    assert (len(warned), last.language, last.comment("lang")) == (1, "en", None)


def test_a_bad_sentence_does_not_hide_the_rest_of_its_document(run, tmp_path):
    lines = [FRENCH, "x" * 100_001, *[ENGLISH] * 5]
    (tmp_path / "lines.txt").write_text("\n".join(lines), "utf-8")
    result = run("parse", "-m", "en-fast", "--input", "lines", "--skip-invalid", "lines.txt")
    assert (result.stdout.count("# lang = fr"), result.stdout.count("\tcouncil\tNOUN")) == (1, 5)


@pytest.mark.parametrize(
    ("model", "language", "paragraphs"),
    [
        ("multi", "fr", [FRENCH]),
        ("en", "en", [ENGLISH]),
        ("en", None, [*[ENGLISH] * 10, "Wolfgang Schäuble, Annegret Karrenbauer"]),
    ],
)
def test_familiar_words_need_no_identifier(monkeypatch, model, language, paragraphs):
    monkeypatch.setattr(identification, "_py3langid", lambda: pytest.fail("it was loaded"))
    assert udgraph.load(model, language=language)("\n\n".join(paragraphs))


def test_the_list_of_english_words_is_that_of_the_lexicon():
    assert read_packed(identification.ENGLISH_WORDS).split() == english_words()


def test_a_model_of_a_language_that_cannot_be_recognised_parses_any_text(format_1, tmp_path):
    replace(Manifest.read(format_1 / "parser", "parser"), languages=["wo"]).write(tmp_path)
    assert not LanguageIdentifier(Chooser([tmp_path])).can_tell
    assert LanguageIdentifier(Chooser(["en-fast"])).can_tell


def test_stanza_documents_get_the_profile_of_their_language(parser):
    from stanza.utils.conll import CoNLL

    (graph,) = parser("Ann has lived in Oslo since the war, and she wants to stay.")
    document = CoNLL.conll2doc(input_str=udgraph.load(enhance=False)(graph.text)[0].to_conllu())

    def deps(*profile):
        return [word.deps for word in udgraph.enhance_stanza(document, *profile).iter_words()]

    assert deps() == deps("en")
    assert deps() != deps("sv")
