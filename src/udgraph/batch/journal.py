"""What an output folder holds so far, and from what it was made."""

import hashlib
import json
from pathlib import Path
from typing import Any

from udgraph.batch.documents import Part
from udgraph.errors import UdgraphError
from udgraph.files import open_output

_FILE = ".udgraph-journal.jsonl"
_REMEDY = "Give -o another folder, or delete this one to start afresh."


class Journal:
    """The run's settings on the first line, then a line for each part that is finished."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder, self._path, self._settings = folder, folder / _FILE, settings
        self._entries: dict[str, dict[str, Any]] = {}
        self._seen: list[str] = []
        if self._path.exists():
            self._resume()
        self._rewrite(list(self._entries))

    def is_finished(self, part: Part) -> bool:
        self._seen.append(part.name)
        entry = self._entries.get(part.name)
        if entry is None:
            return False
        # A part with a bad document is tried again, since its input may have been mended.
        if not entry["had_faults"] and entry["input"] != _digest(part):
            raise UdgraphError(f"{self._folder}: the input of {part.name} has changed. {_REMEDY}")
        return not entry["had_faults"] and (self._folder / part.name).exists()

    def record(self, part: Part, had_faults: bool) -> None:
        entry = {"part": part.name, "input": _digest(part), "had_faults": had_faults}
        self._entries[part.name] = entry
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")

    def close(self) -> None:
        """End a whole run, with the journal as an undisturbed run would have left it."""
        seen = set(self._seen)
        gone = [name for name in self._entries if name not in seen]
        if stale := [name for name in gone if (self._folder / name).exists()]:
            raise UdgraphError(
                f"{self._folder}: the input has changed: nothing in it gives {stale[0]} any more. "
                f"Delete that file. Or: {_REMEDY}"
            )
        self._rewrite(self._seen)

    def _resume(self) -> None:
        try:
            whole_lines = self._path.read_text("utf-8").split("\n")[:-1]
            earlier, *entries = map(json.loads, whole_lines)
            changed = [key for key, value in self._settings.items() if earlier[key] != value]
            self._entries = {entry["part"]: entry for entry in entries}
        except (ValueError, KeyError, TypeError) as error:
            raise UdgraphError(f"{self._path}: this journal is damaged. {_REMEDY}") from error
        if changed:
            raise UdgraphError(
                f"{self._folder} was begun with another {' and '.join(changed)}. "
                f"Repeat that run's options to finish it. Or: {_REMEDY}"
            )
        for scratch in self._folder.rglob(".*.partial"):
            scratch.unlink()

    def _rewrite(self, names: list[str]) -> None:
        with open_output(self._path) as stream:
            for line in (self._settings, *(self._entries[name] for name in names)):
                stream.write(json.dumps(line) + "\n")


def files_digest(path: Path) -> str:
    """Of a model or a profile, wherever it lies."""
    digest = hashlib.sha256()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _digest(part: Part) -> str:
    return hashlib.sha256(json.dumps([d[:2] for d in part.documents]).encode()).hexdigest()
