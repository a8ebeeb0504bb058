import pytest

from tests.documents import PARAGRAPH, drawn, pdf


@pytest.fixture
def saved(tmp_path):
    """Writes a file in the test's folder, and gives its path."""

    def saved(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved


@pytest.fixture
def parse(format_1):
    return ["parse", "-m", str(format_1 / "parser"), "-l", "en", "--no-enhance"]


@pytest.fixture
def corpus(saved, tmp_path):
    """Thirty documents of three formats, which take long enough for a run to be interrupted."""
    for number in range(0, 30, 3):
        lines = [f"Part {number}.", *[PARAGRAPH] * 50]
        saved(f"corpus/sub/{number:02}.txt", " ".join(lines))
        saved(f"corpus/sub/{number + 1:02}.html", "<p>".join(lines))
        saved(f"corpus/sub/{number + 2:02}.pdf", pdf(drawn("\n".join(lines))))
    return tmp_path / "corpus"
