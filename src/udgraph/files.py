"""Reading and writing text files: standard streams, compression and safe replacement."""

import bz2
import gzip
import hashlib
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


def read_lines(
    path: StrPath, longest: int, check: bool = True, newline: str | None = None
) -> Iterator[str]:
    """The lines of a UTF-8 file, with their ends. One past `longest` characters comes in parts.

    Without `check`, a byte that is not UTF-8 comes through as a lone surrogate. `newline` is as
    for `open`.
    """
    name = display_name(path)
    try:
        with ExitStack() as stack:
            raw = (
                sys.stdin.buffer
                if path == STANDARD_STREAM
                else stack.enter_context(open(path, "rb"))
            )
            text = {"encoding": "utf-8-sig", "errors": "surrogateescape", "newline": newline}
            stream = _wrap(raw, path, "rb", stack, **text)
            number = 1
            while line := stream.readline(longest):
                if check and ("\0" in line or not line.isascii()) and _UNDECODED.search(line):
                    raise error_at(name, number, "this is not UTF-8 text. Save the file as UTF-8.")
                number += line[-1] == "\n"
                yield line
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        if system_reason := getattr(error, "strerror", None):
            raise InputError(f"{name}: {system_reason}. Check the path.") from error
        raise InputError(
            f"{name}: cannot be unpacked ({error}). Fetch it again, or correct its extension."
        ) from error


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
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_packed(path: Path) -> str:
    """The whole text of one of a model's `.gz` files."""
    return gzip.decompress(path.read_bytes()).decode()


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
        yield _wrap(raw, path, "wb", stack, encoding="utf-8", newline="\n")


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
    return target.name if len(name) <= _LONGEST_STEM else hashlib.sha256(name).hexdigest()


def _wrap(raw: IO[bytes], path: StrPath, mode: str, stack: ExitStack, **text: Any) -> IO[str]:
    if compressor := COMPRESSORS.get(Path(path).suffix.lower()):
        raw = stack.enter_context(compressor(raw, mode))
    stream = io.TextIOWrapper(raw, **text)
    stack.callback(stream.detach)  # Flushes, and leaves a standard stream open.
    return stream
