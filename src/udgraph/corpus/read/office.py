"""Opens the ZIP archive that a Word or an Excel file is, and refuses one that is locked or huge."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from udgraph.corpus.read.source import LARGEST_FILE, InputFile
from udgraph.errors import LimitError, UdgraphError

MOST_XML = 200_000_000
"""In bytes, unpacked. XML takes several times as much memory once it is parsed."""

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
"""Opens the formats that Office used before 2007, and any Office file that has a password."""


@contextmanager
def open_package(source: InputFile, suffix: str) -> Iterator[tuple[io.BytesIO, ZipFile]]:
    """The file's bytes and its archive. A library's failure within the block means damage."""
    data = source.data()
    if data.startswith(_OLE_SIGNATURE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise source.error("this file is locked. Save a copy without the password.")
        raise source.error(f"this file is in the format of Office 97. Save it as {suffix}.")
    try:
        package = ZipFile(io.BytesIO(data))
        members = package.infolist()
        xml = sum(member.file_size for member in members if "/media/" not in member.filename)
        if xml > MOST_XML or sum(member.file_size for member in members) > LARGEST_FILE:
            raise source.error(
                f"a {suffix} file may unpack to {MOST_XML // 10**6} MB, or to "
                f"{LARGEST_FILE // 10**6} MB with its pictures. Split it.",
                kind=LimitError,
            )
        yield io.BytesIO(data), package
    except UdgraphError:
        raise
    except Exception as error:  # The libraries raise whatever a missing part happens to cause.
        raise source.error(
            f"this is no {suffix} file, or a damaged one. Open it, and save it as {suffix}."
        ) from error
