import pytest

from support.serving import serving


@pytest.fixture(scope="session")
def server():
    with serving("-m", "en-fast", "--allow-origin", "HTTPS://Lab.example:443/") as server:
        yield server
        server.process.terminate()
        assert server.process.communicate()[1] == ""  # No text, warning or traceback was logged.
