"""Models by repository name, against a stand-in for the hub on loopback."""

import os

import pytest

from tests.stand_in_hub import hub_with


@pytest.fixture
def hub(format_1):
    with hub_with(format_1 / "parser") as (settings, _):
        yield settings


def test_a_model_is_fetched_and_cached(run, hub, tmp_path, format_1):
    env = os.environ | hub | {"HF_HUB_CACHE": str(tmp_path / "cache")}
    expected = run("parse", "-m", format_1 / "parser", stdin="Ann sings.").stdout
    assert run("parse", "-m", "owner/tiny", stdin="Ann sings.", env=env).stdout == expected
    assert "Check the name" in run("parse", "-m", "owner/other", env=env, status=1).stderr
    env["HF_HUB_OFFLINE"] = "1"
    assert run("parse", "-m", "owner/tiny", stdin="Ann sings.", env=env).stdout == expected
    assert "your connection" in run("parse", "-m", "owner/other", env=env, status=1).stderr
