"""The recipes match the shipped models, and their rules make sound sentences."""

from dataclasses import asdict, replace
from pathlib import Path

import pytest

from recipes.everyday.sentences import SentenceMaker
from recipes.parsers import STAGES, Builder
from support.corpora import REPOSITORY
from tests.notation import tree
from udgraph.conllu.tree import check_tree
from udgraph.models.manifest import Manifest, bundled
from udgraph.parse.word_list import Dictionary
from udgraph.train.recipe import continuation

FOLDERS = bundled("parser") | {
    package.name.removeprefix("udgraph-"): next(package.glob("src/udgraph_*"))
    for package in REPOSITORY.glob("packages/*")
}
THIRD = "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
SAYS = "lo/PRON/2:obj dijeron=decir/VERB/0:root ./PUNCT/2:punct"


def settings_of(name):
    base = STAGES[name].base
    return asdict(
        replace(
            continuation(settings_of(base)) if base in STAGES else base, **STAGES[name].settings
        )
    )


@pytest.mark.parametrize("name", sorted(FOLDERS))
def test_a_recipe_has_the_settings_of_its_shipped_model(name):
    shipped, settings = Manifest.read(FOLDERS[name], "parser"), settings_of(name)
    differing = {
        key for key in settings if settings[key] != shipped.settings.get(key, settings[key])
    }
    assert differing == ({"encoder"} if name.startswith("en") else set())
    assert STAGES[name].licence == shipped.licence


@pytest.mark.parametrize("name", ["multi", "large", "large-nc"])
def test_a_recipe_has_the_treebanks_of_its_shipped_model(data, tmp_path, name):
    files = {Path(argument).name for argument in getattr(Builder(tmp_path), STAGES[name].data)()}
    assert files == {name for name in Manifest.read(FOLDERS[name], "parser").data if "-ud-" in name}


def made(treebank, pairs, *notations):
    sources = [tree(notation) for notation in notations] * 150
    sentences = list(SentenceMaker(sources, treebank, Dictionary.of(pairs)).sentences(10_000))
    for sentence in sentences:
        check_tree(sentence)
    return {sentence.text: sentence for sentence in sentences}


def test_a_clause_is_cut_out_and_put_in_another_person_as_a_question_or_an_order():
    sentences = made(
        "de_gsd",
        [("liest", "lesen"), ("lies", "lesen")],
        f"""Eva=Eva/PROPN/2:nsubj liest=lesen/VERB/0:root/{THIRD} weil/SCONJ/4:mark
        regnet/VERB/2:advcl ./PUNCT/2:punct""",
        "du/PRON/2:nsubj gehst/VERB/0:root ?/PUNCT/2:punct",
    )
    assert {"Eva liest.", "Du liest.", "Liest du?", "Lies!", "eva liest."} <= sentences.keys()
    assert not any("lest" in text.lower() for text in sentences)  # The dictionary lacks it.
    verb, subject, _ = sentences["Liest du?"].words
    assert (verb.feature("Person"), subject.head, subject.deprel) == ("2", 1, "nsubj")
    assert sentences["Lies!"].words[0].feature("Mood") == "Imp"


def test_clitics_replace_an_object():
    sentences = made(
        "es_gsd",
        [],
        """Quiso=querer/VERB/0:root pagar/VERB/1:xcomp/VerbForm=Inf todo/NOUN/2:obj
        ./PUNCT/1:punct""",
        "se/PRON/3:iobj lo/PRON/3:obj da/VERB/0:root",
    )
    words = sentences["Quiso pagárselo."].words
    assert [(w.form, w.head, w.deprel) for w in words[1:4]] == [
        ("pagar", 1, "xcomp"),
        ("se", 2, "iobj"),
        ("lo", 2, "obj"),
    ]


def test_any_verb_gives_a_bare_order_with_clitics():
    sentences = made("es_gsd", [], "lo/PRON/2:obj pagaron=pagar/VERB/0:root ./PUNCT/2:punct", SAYS)
    assert [word.form for word in sentences["Págalo!"].words] == ["Paga", "lo", "!"]
    assert sentences["Dilo!"].words[0].feature("Mood") == "Imp"
