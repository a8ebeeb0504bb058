"""Reading and writing text files: standard streams, compression and safe replacement."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from udgraph.errors import InputError, UdgraphError, error_at, warn

StrPath = str | os.PathLike[str]
PATH_TYPES = (str, os.PathLike)
"""`StrPath`, for `isinstance`."""

STANDARD_STREAM = "-"
COMPRESSORS: dict[str, Callable[..., Any]] = {
    # With no name and no time in the header, equal text gives equal bytes.
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".xz": lzma.LZMAFile,
    ".bz2": bz2.BZ2File,
}
_UNDECODED = re.compile("[\udc80-\udcff\0]")
_SCRATCH = re.compile(r"\.(.+)\.[0-9]+\.partial", re.DOTALL)
_LONGEST_STEM = 230
"""In bytes: what leaves room for the rest of a scratch file's name."""


def display_name(path: StrPath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def plain_name(path: StrPath) -> str:
    """A file's name without its folder and its compression suffix."""
    file = Path(path)
    return file.stem if file.suffix.lower() in COMPRESSORS else file.name


@contextmanager
def open_input(path: StrPath) -> Iterator[IO[bytes]]:
    """The bytes of a file or of standard input, unpacked if its name says that they are packed."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            if path == STANDARD_STREAM:
                yield sys.stdin.buffer
            else:
                yield _compressed(stack.enter_context(open(path, "rb")), path, "rb", stack)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        if system_reason := getattr(error, "strerror", None):
            raise InputError(f"{name}: {system_reason}. Check the path.") from error
        raise InputError(
            f"{name}: cannot be unpacked ({error}). Fetch it again, or correct its extension."
        ) from error


def read_lines(
    path: StrPath,
    longest: int,
    check: bool = True,
    newline: str | None = None,
    encoding: str | None = None,
) -> Iterator[str]:
    """The lines of a text file, with their ends. One past `longest` characters comes in parts.

    Without `check`, a byte that cannot be decoded comes through as a lone surrogate. `newline` is
    as for `open`. `encoding` is None for a command that reads only UTF-8.
    """
    codec = "utf-8-sig" if encoding in (None, "utf-8") else encoding
    with open_input(path) as raw, ExitStack() as stack:
        stream = _as_text(raw, stack, encoding=codec, errors="surrogateescape", newline=newline)
        number = 1
        try:
            while line := stream.readline(longest):
                if check and ("\0" in line or not line.isascii()) and is_undecoded(line):
                    raise UnicodeError
                number += line[-1] == "\n"
                yield line
        except UnicodeError:
            raise error_at(display_name(path), number, undecodable(encoding)) from None


def is_undecoded(text: str) -> bool:
    """Whether text that was read with `surrogateescape` holds bytes that are not text."""
    return _UNDECODED.search(text) is not None


def undecodable(encoding: str | None) -> str:
    """The message for bytes that are not text in an encoding."""
    if encoding is None:
        return "this is not UTF-8 text. Save the file as UTF-8."
    return (
        f"this is not {encoding.upper()} text. Name its encoding with --encoding, "
        "such as cp1252 or utf-16, or save it as UTF-8."
    )


def files_within(folder: Path) -> list[Path]:
    """A folder's files at any depth, in order, except hidden ones. It warns of what it leaves."""

    def unreadable(error: OSError) -> None:
        warn(f"{error.filename}: this folder is left out: {error.strerror}.")

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in folders):
            if path.is_symlink():
                warn(f"{path}: this link to a folder is not followed. Name it as an input itself.")
        files += (Path(parent, name) for name in names if not name.startswith("."))
    return sorted(files)


def file_digest(path: Path) -> str:
    import hashlib  # It loads OpenSSL, which most commands do without.

    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_packed(path: Path) -> str:
    """The whole text of one of a model's `.gz` or `.xz` files."""
    decompress = lzma.decompress if path.suffix == ".xz" else gzip.decompress
    return decompress(path.read_bytes()).decode()


@contextmanager
def open_output(path: StrPath) -> Iterator[IO[str]]:
    """A UTF-8 stream whose text replaces `path` only when the block ends without an error."""
    if path == STANDARD_STREAM and not hasattr(sys.stdout, "buffer"):
        yield sys.stdout  # A notebook's takes only text.
        return
    with ExitStack() as stack:
        if path == STANDARD_STREAM:
            sys.stdout.flush()
            raw: IO[bytes] = sys.stdout.buffer
        else:
            raw = stack.enter_context(open(stack.enter_context(replacing(path)), "wb"))
        yield _as_text(_compressed(raw, path, "wb", stack), stack, encoding="utf-8", newline="\n")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path that takes the place of `path` when the block ends without an error."""
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)  # A device or a pipe can only be written to.
        return
    refuse_read_only(path)
    target = Path(path).resolve()
    scratch = target.with_name(f".{_scratch_stem(target)}.{os.getpid()}.partial")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise UdgraphError(
            f"{path}: cannot be written: {error.strerror}. Check its folder and the free space."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def refuse_read_only(path: StrPath) -> None:
    """Renaming over a file needs no right to write it, so the system would not refuse."""
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise UdgraphError(f"{path}: this file is read-only. Write elsewhere, or make it writable.")


def remove_scratch(output: Path) -> None:
    """Delete what a killed run left of an output file, or anywhere in an output folder."""
    target = output.resolve()
    is_folder = os.path.isdir(target)
    for file in target.rglob(".*.partial") if is_folder else target.parent.glob(".*.partial"):
        match = _SCRATCH.fullmatch(file.name)
        if match and (is_folder or match[1] == _scratch_stem(target)):
            with suppress(OSError):  # Another user's leftover need not stop this run.
                file.unlink()


def _scratch_stem(target: Path) -> str:
    name = os.fsencode(target.name)
    if len(name) <= _LONGEST_STEM:
        return target.name
    import hashlib

    return hashlib.sha256(name).hexdigest()


def _compressed(raw: IO[bytes], path: StrPath, mode: str, stack: ExitStack) -> IO[bytes]:
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    return stack.enter_context(compressor(raw, mode)) if compressor else raw


def _as_text(raw: IO[bytes], stack: ExitStack, **settings: Any) -> IO[str]:
    stream = io.TextIOWrapper(raw, **settings)
    stack.callback(stream.detach)  # Flushes, and leaves a standard stream open.
    return stream
