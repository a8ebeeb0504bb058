"""Uvicorn's HTTP, with a bound on a URL."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_LONGEST_URL = 65_535


class BoundedUrls(HttpToolsProtocol):
    """Its parent would hold a URL of any length, and then call a long one malformed.

    One that is cut short here still has too long a query for the gate, which says what to do.
    """

    def on_url(self, url: bytes) -> None:
        super().on_url(url[: _LONGEST_URL - len(self.url)])
