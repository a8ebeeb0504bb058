"""Models and encoders by repository name, against a stand-in for the hub on loopback."""

import hashlib
import os

import huggingface_hub
import pytest
from huggingface_hub import constants

from tests.stand_in_hub import COMMIT, Faults, hub_with
from udgraph import ModelError
from udgraph.models.hub import EncoderSource, fetch_repository


@pytest.fixture
def model(format_1):
    return format_1 / "parser"


@pytest.fixture
def faults(model, tmp_path, monkeypatch):
    """Leads this process's client to the stand-in, and gives it an empty cache."""
    with hub_with(model, faults := Faults()) as (settings, _):
        endpoint = settings["HF_ENDPOINT"]
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        huggingface_hub.close_session()
        yield faults
        huggingface_hub.close_session()


def contents(paths):
    return {path.name: path.read_bytes() for path in paths if path.name != "README.md"}


@pytest.fixture(params=["model", "encoder"])
def fetch(request, model, tmp_path):
    """Fetches the same files in either way, and gives their contents."""
    if request.param == "model":
        return lambda: contents(fetch_repository("owner/tiny").iterdir())
    files = {
        name: {"sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)}
        for name, content in contents(model.iterdir()).items()
    }
    source = EncoderSource("owner/tiny", COMMIT, files)
    return lambda: contents(source.fetch(tmp_path / "download", 0).values())


def leftovers(folder):
    return [*folder.rglob("*.incomplete"), *folder.rglob("*.partial")]


def test_the_next_run_goes_on_where_a_download_stopped(fetch, faults, model, tmp_path):
    expected = contents(model.iterdir())
    size = sum(map(len, expected.values()))
    for _ in range(2):
        faults.budget = size // 3
        with pytest.raises(ModelError, match=r"cannot be reached .* what has arrived is kept"):
            fetch()
        assert len(leftovers(tmp_path)) == 1
    faults.budget = None
    assert fetch() == expected
    assert sum(faults.sent) == size
    assert leftovers(tmp_path) == []


def test_a_connection_that_keeps_breaking_is_taken_up_again(fetch, faults, model):
    expected = contents(model.iterdir())
    faults.breaks_after = max(map(len, expected.values())) // 4
    assert fetch() == expected
    assert sum(faults.sent) == sum(map(len, expected.values()))


@pytest.mark.parametrize("fault", ["no ranges", "damaged part"])
def test_a_part_that_cannot_be_used_is_fetched_again(fetch, faults, model, tmp_path, fault):
    expected = contents(model.iterdir())
    faults.budget = sum(map(len, expected.values())) // 2
    with pytest.raises(ModelError):
        fetch()
    faults.budget, faults.ignores_ranges = None, fault == "no ranges"
    if fault == "damaged part":
        (part,) = leftovers(tmp_path)
        part.write_bytes(bytes(part.stat().st_size))
        with pytest.raises(ModelError, match="does not match"):
            fetch()
    assert fetch() == expected


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(403, "gated.*proxy"), (401, "Check the name"), (404, "Check the name"), (400, "later")],
)
def test_a_refusal_is_not_blamed_on_the_connection(fetch, faults, status, remedy):
    faults.status = status
    with pytest.raises(ModelError, match=f"{status}.*{remedy}") as caught:
        fetch()
    assert "connection" not in str(caught.value)


def test_offline_mode_is_named_and_reads_the_cache(fetch, faults, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE is set"):
        fetch()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    expected = fetch()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch() == expected


def test_the_command_parses_with_a_model_from_the_hub(run, tmp_path, model):
    expected = run("parse", "-m", model, stdin="Ann sings.").stdout
    with hub_with(model) as (settings, _):
        env = os.environ | settings | {"HF_HUB_CACHE": str(tmp_path / "cache")}
        assert run("parse", "-m", "owner/tiny", stdin="Ann sings.", env=env).stdout == expected
        assert "Check the name" in run("parse", "-m", "owner/other", env=env, status=1).stderr
