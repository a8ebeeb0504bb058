"""Which models are served, and which one a name means."""

import shutil
from dataclasses import replace

import pytest

import udgraph
from udgraph.models.catalogue import installed_models
from udgraph.models.identification import LanguageIdentifier
from udgraph.models.manifest import Manifest
from udgraph.serve import served as offer
from udgraph.serve.served import ServedModels
from udgraph.serve.work import tasks as loading


@pytest.fixture(scope="module")
def three():
    if "multi" not in installed_models():
        pytest.skip("needs the model multi")
    return ServedModels(["en-fast", "multi", "en"])


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        ("en eng EN en_ewt english english-ewt english-ewt-udgraph", "english-ewt-udgraph-en"),
        ("english-ewt-ud english-ewt-ud-2.15-241121", "english-ewt-udgraph-en"),
        ("english-ewt-udgraph-en", "english-ewt-udgraph-en"),
        ("en-fast english-ewt-udgraph-en-fast", "english-ewt-udgraph-en-fast"),
        ("cs ces cze czech cs_cac czech-cac-udgraph", "czech-cac-udgraph-multi"),
        ("cs_fictree czech-fictree", "czech-fictree-udgraph-multi"),
        ("fr fra fr-CA fr_sequoia", "french-sequoia-udgraph-multi"),
    ],
)
def test_names(three, names, meant):
    assert {three.find(name).name for name in names.split()} == {meant}


@pytest.mark.parametrize(
    "name", ["engl", "english-e", "en_lines", "czech-pdt", "de", "und", "-", " "]
)
def test_what_is_not_served_is_refused(three, name):
    with pytest.raises(udgraph.InputError, match="does not exist"):
        three.find(name)


def test_a_model_that_cannot_tell_the_language_asks_for_it(three):
    with pytest.raises(udgraph.InputError, match="multi needs a language"):
        three.find("multi")


def test_each_language_is_listed_once_a_model_with_its_usual_profile(three):
    assert three.find("").model == "en-fast"
    assert len({(own.model, own.language) for own in three.listed}) == len(three.listed) == 19
    profiles = [three.find(name).choice.profile for name in ("fr", "cs", "cs_fictree")]
    assert profiles == ["fr", "cs", "cs_fictree"]


def test_the_languages_of_a_model_share_its_networks(three):
    french, czech = (loading.backend(three.find(name)) for name in ("fr", "cs"))
    assert french is not czech
    assert french._model is czech._model


def test_a_folder_is_named_without_its_path(format_1, tmp_path):
    own = shutil.copytree(format_1 / "parser", tmp_path / "my parser")
    (served,) = ServedModels([own]).listed
    assert served.name.endswith("-udgraph-my_parser")
    twin = shutil.copytree(own, tmp_path / "other" / own.name)
    with pytest.raises(udgraph.InputError, match="two models have the name"):
        ServedModels([own, twin])


def test_treebanks_and_scores_of_format_2(tmp_path, monkeypatch):
    treebanks = {name: {"language": name[:2]} for name in ("no_bokmaal", "no_nynorsk", "fi_tdt")}
    manifest = Manifest("parser", 2, ["fi", "no"], [], "MIT", treebanks=treebanks)
    for name, scores in (("big", {"fi": 0.9, "no": 0.8}), ("big-nc", {"fi": 0.8, "no": 0.9})):
        (tmp_path / name).mkdir()
        replace(manifest, language_scores=scores).write(tmp_path / name)
    monkeypatch.setattr(LanguageIdentifier, "languages", lambda _, texts: texts)
    both = ServedModels([tmp_path / "big", tmp_path / "big-nc"])
    assert both.find("finnish").name == "finnish-tdt-udgraph-big"
    assert both.find("nn").name == "norwegian-nynorsk-udgraph-big-nc"
    assert both.find("nn").choice.convention == "no_nynorsk"
    assert both.find("big", "no").name == "norwegian-bokmaal-udgraph-big"


def test_a_model_that_needs_a_download_is_neither_served_nor_fetched(monkeypatch):
    monkeypatch.setattr(offer, "is_ready", lambda choice: choice.path.name == "en")
    with pytest.warns(udgraph.UdgraphWarning) as warned:
        (served,) = ServedModels([]).listed
    assert "Run: udgraph download en-fast" in str(warned[0].message)
    monkeypatch.setattr(loading, "is_ready", lambda choice: False)
    with pytest.raises(udgraph.ModelError, match="is gone"):
        loading.backend(replace(served, name="new", model="new"))


def test_a_udpipe_model_keeps_its_name(data):
    path = next(data.glob("udpipe/french*"))
    served = ServedModels([path])
    assert {served.find(name).name for name in ("", "fr", "french-spoken")} == {path.stem}
