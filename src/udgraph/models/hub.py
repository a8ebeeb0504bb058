"""Fetches models and encoders from the Hugging Face hub.

The hub's client starts an interrupted download afresh, so files come through `_download`, which
goes on from where it stopped.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from udgraph.errors import ModelError, UdgraphError, first_line
from udgraph.files import file_digest
from udgraph.models.manifest import reading

CONFIG = "config.json"
PIECES = {"xlm-roberta": "sentencepiece.bpe.model", "roberta": "tokenizer.json"}
"""The file of word pieces, for each type of encoder that can be frozen and shared."""
WEIGHTS = "model.safetensors"

_MODEL_FILES = ["*.json", "*.gz", "*.xz", "*.onnx", "*.npy", "*.npz"]
_ETAG = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
"""Git's name for a small file, or the SHA-256 of a large one."""
_WITHOUT_NETWORK = (
    " For a machine with no network, run `udgraph download MODEL` on another, and copy the folder "
    "that it names into UDGRAPH_CACHE."
)


def fetch_repository(repository: str) -> Path:
    """The folder of a model in the hub's cache. Without a network, the cached one is used."""
    from huggingface_hub import list_repo_files, snapshot_download

    failure = f"{repository} is no folder here, and no udgraph model of that name could be fetched"
    with _explaining(failure):
        # The manifest comes first, so that another kind of model is refused at once.
        folder = _into_hub_cache(repository, "manifest.json").parent
        try:
            files = list_repo_files(repository, revision=folder.name)
        except Exception:  # The client then looks in its cache, or names the cause.
            return Path(snapshot_download(repository, allow_patterns=_MODEL_FILES))
        for file in files:
            if any(fnmatch(file, p) for p in _MODEL_FILES) and not (folder / file).exists():
                _into_hub_cache(repository, file, revision=folder.name)
        return folder


@dataclass(frozen=True)
class EncoderSource:
    """An encoder, as a model's manifest names it."""

    repository: str
    """On the Hugging Face hub; or a folder, where there is no revision."""
    revision: str | None
    files: dict[str, dict[str, Any]]
    """The `sha256` and the `bytes` of each."""

    @classmethod
    def find(cls, name: str) -> tuple["EncoderSource", dict[str, Path]]:
        """The encoder that a repository or a folder holds today, with its files."""
        config = _locate(name, CONFIG)
        with reading(Path(name)):
            family = json.loads(config.read_bytes())["model_type"]
        if family not in PIECES:
            raise ModelError(
                f"--preset large needs an encoder of the type {' or '.join(PIECES)}, not {name}."
            )
        paths = {file: _locate(name, file) for file in (CONFIG, PIECES[family], WEIGHTS)}
        files = {file: _fingerprint(path) for file, path in paths.items()}
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), None, files), paths
        return cls(name, config.parent.name, files), paths

    def fetch(self, scratch: Path, spare_bytes: int) -> dict[str, Path]:
        """The checked files. Those that the machine lacks are downloaded into `scratch`."""
        from huggingface_hub import hf_hub_url

        paths = {file: path for file in self.files if (path := self._sound_copy(file, scratch))}
        missing = [file for file in self.files if file not in paths]
        if missing and not self.revision:
            raise ModelError(
                f"{Path(self.repository, missing[0])} is missing, or is not the file that this "
                "model was trained on. Put that file back."
            )
        size = sum(self.files[file]["bytes"] - _bytes_held(scratch / file) for file in missing)
        _check_space(scratch.parent, size + spare_bytes)
        if missing:
            announce(
                f"fetching the encoder {self.repository} ({_in_words(size)}) from the "
                f"Hugging Face hub, once. An 8-bit copy will stay in {scratch.parent}."
            )
        for file in missing:
            paths[file], wanted = scratch / file, self.files[file]
            failure = f"{file} of the encoder {self.repository} could not be fetched"
            with _explaining(failure, _WITHOUT_NETWORK):
                url = hf_hub_url(self.repository, file, revision=self.revision)
                _download(url, paths[file], wanted["bytes"], wanted["sha256"])
        return paths

    def _sound_copy(self, file: str, scratch: Path) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        paths = [Path(self.repository, file)]
        if self.revision:
            cached = try_to_load_from_cache(self.repository, file, revision=self.revision)
            paths = [Path(str(cached)), scratch / file]
        return next((p for p in paths if p.is_file() and _fingerprint(p) == self.files[file]), None)


def announce(message: str) -> None:
    """Of a wait that a library's caller must see too, so it is no warning to be filtered."""
    print(f"udgraph: {message}", file=sys.stderr)


def _locate(name: str, file: str) -> Path:
    if not Path(name).is_dir():
        with _explaining(f"{file} of the encoder {name} could not be fetched"):
            return _into_hub_cache(name, file)
    if not Path(name, file).is_file():
        raise ModelError(f"{name}: there is no {file}. Give --encoder XLM-R or RoBERTa.")
    return Path(name, file)


def _into_hub_cache(repository: str, file: str, revision: str | None = None) -> Path:
    """The client finds the content under its name among the `blobs`, and has only to link it."""
    import huggingface_hub as hub
    from filelock import FileLock

    about = None
    with suppress(Exception):  # The client then looks in its cache, or names the cause.
        about = hub.get_hf_file_metadata(hub.hf_hub_url(repository, file, revision=revision))
    if about and about.size and about.etag and _ETAG.fullmatch(about.etag):
        cache, name = Path(hub.constants.HF_HUB_CACHE), f"models--{repository.replace('/', '--')}"
        blob = cache / name / "blobs" / about.etag
        if not hub.try_to_load_from_cache(repository, file, revision=about.commit_hash):
            (locks := cache / ".locks" / name).mkdir(parents=True, exist_ok=True)
            with FileLock(locks / f"{about.etag}.lock"):
                if not blob.exists():
                    url = hub.hf_hub_url(repository, file, revision=about.commit_hash)
                    _download(url, blob, about.size, about.etag if len(about.etag) > 40 else None)
    return Path(hub.hf_hub_download(repository, file, revision=revision))


def _download(url: str, target: Path, size: int, sha256: str | None) -> None:
    """Fetch a file, going on from what an earlier try left. The caller holds a lock."""
    target.parent.mkdir(parents=True, exist_ok=True)
    part = _part_of(target)
    part.touch()
    while (before := _bytes_held(target)) < size:
        try:
            _fetch_rest(url, part, size)
        except Exception:  # A broken connection is tried again for as long as that gains anything.
            if _bytes_held(target) <= before:
                raise
        else:
            break
    if _bytes_held(target) != size or sha256 not in (None, file_digest(part)):
        part.unlink()
        raise ModelError(
            f"{url}: what arrived does not match the file's size and checksum. "
            "Try again; if that fails, check your proxy and HF_ENDPOINT."
        )
    part.replace(target)


def _fetch_rest(url: str, part: Path, size: int) -> None:
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    held = part.stat().st_size
    headers = build_hf_headers() | {"Accept-Encoding": "identity", "Range": f"bytes={held}-"}
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
        response.raise_for_status()
        with part.open("ab" if response.status_code == 206 else "wb") as stream:
            for chunk in _with_bar(response.iter_bytes(), stream.tell(), size):
                stream.write(chunk)
                stream.flush()  # A killed run then keeps all that arrived.
                if stream.tell() > size:
                    return


def _with_bar(chunks: Iterable[bytes], held: int, size: int) -> Iterator[bytes]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    is_unseen = not sys.stderr.isatty()
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=is_unseen,
    ) as bar:
        task = bar.add_task("", total=size, completed=held)
        for chunk in chunks:
            bar.advance(task, len(chunk))
            yield chunk


def _part_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.partial")


def _bytes_held(target: Path) -> int:
    part = _part_of(target)
    return part.stat().st_size if part.exists() else 0


@contextmanager
def _explaining(failure: str, without_network: str = "") -> Iterator[None]:
    """Turn the client's errors, which have no common base, into one with the cause and remedy."""
    from huggingface_hub import constants, errors

    try:
        yield
    except UdgraphError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise  # The disk's fault, not the network's.
        cause: BaseException = error
        while cause.__cause__ and _status(cause) is None:  # It reports a refusal as a cache miss.
            cause = cause.__cause__
        if constants.HF_HUB_OFFLINE:
            reason = "HF_HUB_OFFLINE is set, and the cache lacks it. Unset that variable."
            reason += without_network
        elif status := _status(cause):
            reason = _refusal(status)
        elif isinstance(cause, errors.HFValidationError):
            reason = "Check the path, or write the name as owner/name."
        else:
            reason = (
                f"The hub cannot be reached ({first_line(cause)}). Check your connection and try "
                f"again; what has arrived is kept.{without_network}"
            )
        raise ModelError(f"{failure} from the Hugging Face hub. {reason}") from error


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _refusal(status: int) -> str:
    if status == 403:
        return (
            "Access is forbidden (403). If the repository is gated, accept its terms and set "
            "HF_TOKEN. Otherwise a proxy or the mirror in HF_ENDPOINT blocks it."
        )
    if status in (401, 404):  # The hub does not tell a private repository from a missing one.
        return f"It is not there ({status}). Check the name, or set HF_TOKEN if it is private."
    return f"The hub answered with the status {status}. Try again later."


def _check_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise UdgraphError(
            f"{folder}: preparing the encoder needs {_in_words(needed)}, and {_in_words(free)} "
            "is free. Free some space, or set UDGRAPH_CACHE to a folder on another disk."
        )


def _fingerprint(path: Path) -> dict[str, Any]:
    return {"sha256": file_digest(path), "bytes": path.stat().st_size}


def _in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
