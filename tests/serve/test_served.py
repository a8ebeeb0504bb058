"""Which models are served, and which one a name means."""

import shutil
from dataclasses import replace

import pytest

import udgraph
from udgraph.models.catalogue import installed_models
from udgraph.models.choice import Choice
from udgraph.models.manifest import Manifest
from udgraph.serve.served import ServedModels
from udgraph.serve.work.tasks import pipeline_for


@pytest.fixture(scope="module")
def three():
    if "multi" not in installed_models():
        pytest.skip("needs the model multi")
    return ServedModels(["en-fast", "multi", "en"])


def find(models, model, language=""):
    """What parses a text that gives no sign of its language."""
    return models.served_as(pipeline_for(models.options(model, language)).chooser.default)


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        ("en eng EN en_ewt english english-ewt english-ewt-udgraph", "english-ewt-udgraph-en"),
        ("english-ewt-ud english-ewt-ud-2.15-241121", "english-ewt-udgraph-en"),
        ("english-ewt-udgraph-en", "english-ewt-udgraph-en"),
        ("en-fast english-ewt-udgraph-en-fast", "english-ewt-udgraph-en-fast"),
        ("cs ces cze czech cs_cac czech-cac-udgraph", "czech-cac-udgraph-multi"),
        ("cs_fictree czech-fictree", "czech-fictree-udgraph-multi"),
        ("czech-pdtc1.0-231122 cs_pdtc-ud-2.17-251125", "czech-cac-udgraph-multi"),
        ("en_lines english-lines english-atis-ud-2.17", "english-ewt-udgraph-en"),
        ("russian-syntagrus ru_syntagrus-ud-2.17-251125 rus", "russian-gsd-udgraph-multi"),
        ("fr fra fr-CA fr_sequoia", "french-sequoia-udgraph-multi"),
    ],
)
def test_names(three, names, meant):
    assert {find(three, name).name for name in names.split()} == {meant}


@pytest.mark.parametrize(
    "name", ["engl", "en-slow", "czech-cac-udgraph-x", "french_creole-x-ud", "de", "und", "-", " "]
)
def test_what_is_not_served_is_refused(three, name):
    with pytest.raises(udgraph.InputError, match="does not exist"):
        find(three, name)


def test_a_model_and_a_language_narrow_each_other(three):
    assert three.options().models == ("en-fast", "multi", "en")
    assert (three.options("multi").models, three.options("multi").language) == (("multi",), None)
    assert find(three, "multi", "English").name == "english-ewt-udgraph-multi"
    assert find(three, "", "cs_fictree").name == "czech-fictree-udgraph-multi"
    with pytest.raises(udgraph.InputError, match="en-fast does not know the language 'fr'"):
        three.options("en-fast", "fr")


def test_each_language_is_listed_once_a_model_with_its_usual_profile(three):
    assert find(three, "").model == "en-fast"
    assert len({(s.model, s.language) for s in three.listed}) == len(three.listed) == 19
    profiles = [find(three, name).profile for name in ("fr", "cs", "cs_fictree")]
    assert profiles == ["fr", "cs", "cs_fictree"]


def test_the_languages_of_a_model_share_its_networks(three):
    french, czech = (pipeline_for(three.options(name)).backend("") for name in ("fr", "cs"))
    assert french is not czech
    assert french._model is czech._model


def test_a_folder_is_named_without_its_path(format_1, tmp_path):
    folder = shutil.copytree(format_1 / "parser", tmp_path / "my parser")
    (served,) = ServedModels([folder]).listed
    assert served.name.endswith("-udgraph-my_parser")
    twin = shutil.copytree(folder, tmp_path / "other" / folder.name)
    with pytest.raises(udgraph.InputError, match="two models have the name"):
        ServedModels([folder, twin])


def test_treebanks_and_scores_of_format_2(tmp_path):
    treebanks = {name: {"language": name[:2]} for name in ("no_bokmaal", "no_nynorsk", "fi_tdt")}
    manifest = Manifest("parser", 2, ["fi", "no"], [], "MIT", treebanks=treebanks)
    for name, scores in (("big", {"fi": 0.9, "no": 0.8}), ("big-nc", {"fi": 0.8, "no": 0.9})):
        (tmp_path / name).mkdir()
        replace(manifest, language_scores=scores).write(tmp_path / name)
    both = ServedModels([tmp_path / "big", tmp_path / "big-nc"])
    assert find(both, "finnish").name == "finnish-tdt-udgraph-big"
    assert find(both, "nn").name == "norwegian-nynorsk-udgraph-big-nc"
    assert find(both, "nn").choice.convention == "no_nynorsk"
    assert find(both, "big", "no").name == "norwegian-bokmaal-udgraph-big"


def test_a_model_that_needs_a_download_is_neither_served_nor_fetched(monkeypatch):
    monkeypatch.setattr(Choice, "is_ready", lambda choice: choice.name == "en")
    with pytest.warns(udgraph.UdgraphWarning) as warned:
        (served,) = ServedModels([]).listed
    assert "Run: udgraph download en-fast" in str(warned[0].message)
    monkeypatch.setattr(Choice, "is_ready", lambda choice: False)
    with pytest.raises(udgraph.ModelError, match="is gone"):
        pipeline_for.__wrapped__(served.options).backend("")


def test_a_udpipe_model_keeps_its_name(data):
    path = next(data.glob("udpipe/french*"))
    served = ServedModels([path])
    assert {find(served, name).name for name in ("", "fr", "french-spoken")} == {path.stem}
