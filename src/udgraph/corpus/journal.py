"""What an output folder holds so far, and from what it was made."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from udgraph.corpus.read.documents import Part
from udgraph.errors import InputError, UdgraphError, warn
from udgraph.files import file_digest, open_output, remove_scratch
from udgraph.framing import vocabulary

_FILE = ".udgraph-journal.jsonl"
_REMEDY = "Give -o another folder, or delete this one to start afresh."
_FIRST_ID = re.compile(rb"# sent_id = (.*-)1$")
_LATER_SETTINGS = {"--ranges": False}
"""The first journals did not note these, and were written with these values."""


class Journal:
    """The run's settings on the first line, then a line for each part that is finished.

    It writes nothing until `open`.
    """

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder, self._path, self._settings = folder, folder / _FILE, settings
        self._entries: dict[str, dict[str, Any]] = {}
        self._seen: list[str] = []
        self._present: set[str] = set()
        self.prefixes: list[str] = []
        """Of the `sent_id`s in the parts that will stay as they are."""
        if self._path.exists():
            self._resume()

    def open(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        remove_scratch(self._folder)
        self._rewrite(list(self._entries))

    def is_finished(self, part: Part) -> bool:
        self._seen.append(part.name)
        entry = self._entries.get(part.name)
        # A part with a bad document is tried again, since its input may have been mended.
        if entry is None or entry["had_faults"]:
            return False
        if entry["input"] != _digest(part):
            raise InputError(f"{self._folder}: the input of {part.name} has changed. {_REMEDY}")
        return part.name in self._present

    def written(self, name: str) -> str | None:
        """The digest of what was last written under a name, if anything was."""
        return self._entries.get(name, {}).get("output")

    def record(self, part: Part, had_faults: bool, output: str | None) -> None:
        entry = {
            "part": part.name,
            "input": _digest(part),
            "had_faults": had_faults,
            "output": output or self.written(part.name),
        }
        self._entries[part.name] = entry
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(entry) + "\n")

    def close(self) -> None:
        """End a whole run, with the journal as an undisturbed run would have left it."""
        seen = set(self._seen)
        gone = [name for name in self._entries if name not in seen]
        if stale := [name for name in gone if os.path.exists(self._folder / name)]:
            raise InputError(
                f"{self._folder}: the input has changed: nothing in it gives {stale[0]} any more. "
                f"Delete that file. Or: {_REMEDY}"
            )
        self._rewrite(self._seen)

    def _resume(self) -> None:
        try:
            whole_lines = self._path.read_text("utf-8").split("\n")[:-1]
            earlier, *entries = map(json.loads, whole_lines)
            earlier = _LATER_SETTINGS | earlier
            # A setting that the earlier run did not note, such as a model installed since, is free.
            changed = [key for key, now in self._settings.items() if earlier.get(key, now) != now]
            self._entries = {entry["part"]: entry for entry in entries}
            if not changed:
                for name, entry in self._entries.items():
                    self._inspect(name, entry)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._path}: this journal is damaged. {_REMEDY}") from error
        if changed:
            raise UdgraphError(
                f"{self._folder} was begun with another {' and '.join(changed)}. "
                "What it holds stays as it is. To finish it, repeat that run's options, with the "
                f"same release of udgraph and of its model. Or: {_REMEDY}"
            )

    def _inspect(self, name: str, entry: dict[str, Any]) -> None:
        """Compare a part's file with its entry."""
        file = self._folder / name
        if not os.path.isfile(file):
            entry.setdefault("output", None)
            return
        found, size = file_digest(file), os.path.getsize(file)
        # The first journals noted no output. Whatever is there is taken for it.
        is_intact = entry.setdefault("output", found if size else None) == found
        if entry["had_faults"] or not (size or is_intact):
            return
        if not is_intact:
            warn(
                f"{file}: this has changed since it was written, and is kept. Delete it to redo it."
            )
        self._present.add(name)
        with file.open("rb") as lines:
            matches = filter(None, map(_FIRST_ID.match, lines))
            self.prefixes += (match[1].decode(errors="replace") for match in matches)

    def _rewrite(self, names: list[str]) -> None:
        with open_output(self._path) as stream:
            for line in (self._settings, *(self._entries[name] for name in names)):
                stream.write(json.dumps(line) + "\n")


def digest_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def files_digest(path: Path) -> str:
    """Of a model or a profile, wherever it lies. Words for frames play no part in parsing."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    used = (file for file in files if file.is_file() and not file.match(vocabulary.FILES))
    return digest_of(file.read_bytes() for file in used)


def _digest(part: Part) -> str:
    return digest_of([json.dumps([d[:2] for d in part.documents]).encode()])
