"""Reads a request's parameters from its query and its body, as UDPipe does.

Starlette's own reader takes bytes that are not UTF-8, and even `curl -d data=café`, for Latin-1.
"""

from email.parser import BytesParser
from email.utils import collapse_rfc2231_value
from urllib.parse import parse_qsl

from udgraph.errors import InputError, quote

_MOST_PARAMETERS = 1000
_URL_ENCODED = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"


def parameters(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    """Of two with one name the later counts, and the body comes after the query."""
    kind = content_type.partition(";")[0].strip().lower()
    try:
        found = _url_encoded(query)
        if body and kind == _URL_ENCODED:
            found |= _url_encoded(body)
        elif body and kind == _MULTIPART:
            found |= _multipart(content_type, body)
        elif body:
            raise InputError(
                f"Unsupported payload Content-Type {quote(kind)}. "
                f"Send {_URL_ENCODED} or {_MULTIPART}."
            )
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} of a parameter is not in UTF-8. Save the text as UTF-8."
        ) from None
    return found


def _url_encoded(content: bytes) -> dict[str, str]:
    _check_count(content.count(b"&"))
    return dict(parse_qsl(content.decode(), keep_blank_values=True, errors="strict"))


def _multipart(content_type: str, body: bytes) -> dict[str, str]:
    header = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
    if boundary := BytesParser().parsebytes(header).get_boundary():
        _check_count(body.count(b"\n--" + boundary.encode(errors="surrogateescape")))
    message = BytesParser().parsebytes(header + body)
    if message.defects or not message.is_multipart():
        raise InputError(f"Cannot parse the {_MULTIPART} payload. Check its boundary.")
    found = {}
    for part in message.walk():
        name = part.get_param("name", header="Content-Disposition")
        if name and isinstance(content := part.get_payload(decode=True), bytes):
            found[collapse_rfc2231_value(name)] = content.decode()
    return found


def _check_count(count: int) -> None:
    if count > _MOST_PARAMETERS:
        raise InputError(
            f"A request may have {_MOST_PARAMETERS:,} parameters. Is the text URL-encoded?"
        )
