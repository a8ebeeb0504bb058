import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

import udgraph
from support.corpora import COMMAND, DATA, REPOSITORY, udvalidate

# Tests run side by side, so each keeps to one core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def examples():
    return REPOSITORY / "examples"


@pytest.fixture(scope="session")
def format_1():
    """A tiny parser and a tiny profile, as the first release wrote them."""
    return Path(__file__).parent / "data" / "format-1"


@pytest.fixture(scope="session")
def english():
    return udgraph.load("en-fast", language="en")


@pytest.fixture
def run(tmp_path):
    """Runs the command in the test's folder, and checks its exit status."""

    def run(*arguments, stdin="", status=0, **options):
        command = [*COMMAND, *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options
        )
        assert "Traceback" not in result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def validate(tmp_path):
    def validate(sentences):
        udgraph.write(sentences, tmp_path / "validated.conllu")
        return udvalidate(tmp_path / "validated.conllu")

    return validate
