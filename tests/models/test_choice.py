"""What `-l` means, and which model and profile it picks."""

from dataclasses import replace

import pytest

import udgraph
from udgraph.models import choice as choosing
from udgraph.models.catalogue import installed_models, packages
from udgraph.models.choice import choose
from udgraph.models.languages import understand
from udgraph.models.manifest import Manifest


@pytest.mark.parametrize(
    ("names", "variety"),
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
def test_names_of_languages(names, variety):
    assert {understand(name, packages()["large-nc"]) for name in names.split()} == {variety}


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
    monkeypatch.setattr(choosing, "installed_models", lambda: folders)
    picks = {
        "fi": "one",
        "fr": "two",
        "fi_two": "two",
        "uk": "multi",
        "English": "en",
        "en_ewt": "en",
    }
    assert {variety: choose(None, variety).path for variety in picks} == {
        variety: folders[name] for variety, name in picks.items()
    }
    with pytest.raises(udgraph.ModelError, match=r"pip install ./packages/udgraph-large-nc"):
        choose(None, "Hindi")


def test_a_treebank_brings_its_convention_and_its_profile():
    choice = choose(None, "cs_fictree")
    assert (choice.convention, choice.profile) == ("cs_fictree", "cs_fictree")
    assert choose(None, "cs").convention == "cs_cac"
    with pytest.warns(udgraph.UdgraphWarning, match="did not learn from pl_lfg.*pl_pdb"):
        assert choose("large-nc", "pl_lfg").profile == "pl_lfg"


@pytest.mark.parametrize("language", ["it", "it_markit"])
def test_a_free_model_brings_no_profile_that_forbids_commercial_use(language):
    assert choose("large", language).profile == "universal"
    assert choose("large-nc", "it").profile == "it"
    assert choose("large", "fi").profile == "fi"
