"""What `-l` means, which model it picks, and the warning about text in another language."""

import json
import warnings
from dataclasses import replace

import pytest

import udgraph
from udgraph.models import catalogue
from udgraph.models.catalogue import choose, installed_models, packages
from udgraph.models.languages import understand
from udgraph.models.manifest import Manifest

GERMAN = "Die Regierung will die Steuern im nächsten Jahr nicht erhöhen, sagte der Minister."


@pytest.mark.parametrize(
    ("names", "wish"),
    [
        ("fr FR fra fre French français fr-CA fr_FR.UTF-8", ("fr", "")),
        ("pt-BR pt_br por portuguese", ("pt", "")),
        ("deu ger German Deutsch", ("de", "")),
        ("el ell Greek", ("el", "")),
        ("zh zho cmn Chinese zh-CN zh-Hans", ("zh", "")),
        ("zh-TW zh-Hant-TW zh_gsd", ("zh", "zh_gsd")),
        ("nn nno nn-NO no_nynorsk", ("no", "no_nynorsk")),
        ("cs_fictree CS_FicTree Czech-FicTree", ("cs", "cs_fictree")),
        ("xx Klingon ../en _ tlh", None),
    ],
)
def test_names_of_languages(names, wish):
    assert {understand(name, packages()["large-nc"]) for name in names.split()} == {wish}


def test_the_list_of_packages_is_true():
    folders = installed_models()
    assert packages() == {
        name: [code for code in Manifest.read(folders[name], "parser").languages if code != "und"]
        for name in ("large", "large-nc", "multi")
    }


def test_the_manifests_scores_pick_the_model(tmp_path, monkeypatch):
    folders = {name: installed_models()[name] for name in ("en", "multi")}
    plain = Manifest("parser", 2, ["en", "fi", "fr"], [], "CC0")
    for name, fi, fr in (("one", 0.8, 0.1), ("two", 0.7, 0.2)):
        folders[name] = tmp_path / name
        folders[name].mkdir()
        treebanks = {f"{code}_{name}": {"language": code} for code in plain.languages}
        scores = {"en": 0.99, "fi": fi, "fr": fr}
        replace(plain, treebanks=treebanks, language_scores=scores).write(folders[name])
    monkeypatch.setattr(catalogue, "installed_models", lambda: folders)
    picks = {
        "fi": "one",
        "fr": "two",
        "fi_two": "two",
        "uk": "multi",
        "English": "en",
        "en_ewt": "en",
    }
    assert {wish: choose(None, wish).path for wish in picks} == {
        wish: folders[name] for wish, name in picks.items()
    }
    with pytest.raises(udgraph.ModelError, match=r"pip install ./packages/udgraph-large-nc"):
        choose(None, "Hindi")


def test_a_treebank_brings_its_convention_and_its_profile():
    choice = choose(None, "cs_fictree")
    assert (choice.convention, choice.profile) == ("cs_fictree", "cs_fictree")
    assert choose(None, "cs").convention == "cs_cac"
    with pytest.warns(udgraph.UdgraphWarning, match="did not learn from pl_lfg.*pl_pdb"):
        assert choose("large-nc", "pl_lfg").profile == "pl_lfg"


def test_another_language_gets_one_warning(run, tmp_path):
    (tmp_path / "texts.jsonl").write_text(f"{json.dumps({'text': GERMAN})}\n" * 3)
    for arguments in ([], ["texts.jsonl", "-j", 2]):
        result = run("parse", "-m", "en-fast", *arguments, stdin=GERMAN)
        assert result.stderr.count("seems to be in German") == result.stderr.count("-l de.") == 1
        assert "Regierung" in result.stdout
    with pytest.warns(udgraph.UdgraphWarning, match="Give -l de"):
        udgraph.load("multi", language="nl")(GERMAN)


@pytest.mark.parametrize(
    "text",
    [
        "Mitochondrial phosphorylation upregulates hepatocellular glycogenolysis.",
        "Angela Merkel met François Hollande at Schloss Meseberg on Tuesday.",
        "http://example.org/der/die/das/und/nicht/eine 12345 67890",
        "Danke!",
    ],
)
def test_odd_english_gets_no_warning(text):
    with warnings.catch_warnings(action="error", category=udgraph.UdgraphWarning):
        assert udgraph.load("en-fast")(text)
