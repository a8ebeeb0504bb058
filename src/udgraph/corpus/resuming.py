"""Parses a corpus into a folder, in which a stopped run can go on and no other file is harmed.

Each part of the corpus becomes one file. A journal in the folder records the run's settings, and
for each finished part a digest of its input and one of its output.
"""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from udgraph.conllu.writer import texts_of, write_rendered
from udgraph.corpus.parsing import ParsedPart, ParseJob, Stream
from udgraph.corpus.read.corpus import InputCorpus, Part
from udgraph.corpus.read.source import InputFile, ReadOptions
from udgraph.errors import DocumentError, InputError, UdgraphError, warn
from udgraph.files import file_digest, open_output, refuse_read_only, remove_scratch
from udgraph.framing import vocabulary
from udgraph.models.catalogue import installed_models, profile_folder

_JOURNAL = ".udgraph-journal.jsonl"
_REMEDY = "Give -o another folder, or delete this one to start afresh."
_FIRST_ID = re.compile(rb"# sent_id = (.*-)1$")
_LATER_SETTINGS = {"--ranges": False, "--keep-fields": []}
"""The first journals did not note these, and were written with these values."""
_EMPTY = hashlib.sha256().hexdigest()


def parse_corpus_into(folder: Path, corpus: InputCorpus, job: ParseJob) -> Stream:
    """Write each part that is still missing, and then yield its errors and its sentences."""
    corpus.check_part_names()
    settings = _settings(job, corpus.options)
    try:
        journal = _Journal(folder, settings)
        _refuse_strangers(folder, corpus, job, journal)
        journal.open()
        due = (part for part in corpus.parts() if not journal.is_finished(part))
        for result in job.parts(due, journal.prefixes):
            output = _output_digest(result)
            if output and (fault := _deliver(result, output, folder, journal)):
                result.errors.append(DocumentError(fault))
                output = None
            journal.record(result.part, bool(result.errors), output)
            yield from result.stream()
        journal.close()
    except OSError as error:
        raise UdgraphError(
            f"{folder}: cannot be written: {error.strerror}. Mend that, and run the same command."
        ) from error


def _refuse_strangers(
    folder: Path, corpus: InputCorpus, job: ParseJob, journal: "_Journal"
) -> None:
    """Stop, with nothing yet written, if a file that the journal does not know is in the way.

    One that holds just what would be written is ours: a kill may come before its entry is made.
    """
    sources = {
        name: source
        for source in corpus.sources
        for name in _outputs_present(source, corpus, folder)
        if not journal.written(name) and os.path.getsize(folder / name)
    }
    read = chain.from_iterable(map(corpus.parts_of, dict.fromkeys(sources.values())))
    parts = (part for part in read if part.name in sources)
    if first := next(parts, None):
        for result in job.parts(chain([first], parts), journal.prefixes):
            part = result.part
            if _output_digest(result) not in (None, file_digest(folder / part.name)):
                raise UdgraphError(
                    f"{folder / part.name}: this run did not write this file, and would replace "
                    "it. Move it away, or give -o another folder."
                )


def _outputs_present(source: InputFile, corpus: InputCorpus, folder: Path) -> list[str]:
    """The files of an output folder that may bear the name of one of this source's parts."""
    if corpus.format(source).has_records:
        found = glob.glob(f"{glob.escape(source.name)}-*.conllu", root_dir=folder)
        names = [Path(name).as_posix() for name in found]
    else:
        names = [f"{source.name}.conllu"]
    return [name for name in names if os.path.isfile(folder / name)]


def _output_digest(result: ParsedPart) -> str | None:
    """None if only bad documents came, for which no file is written."""
    if not result.sentences and any(isinstance(error, DocumentError) for error in result.errors):
        return None
    return _digest(text.encode() for text in texts_of(result.sentences))


def _deliver(result: ParsedPart, output: str, folder: Path, journal: "_Journal") -> str | None:
    """Write a part's file, or say why this one cannot be. A full disk still stops the run."""
    name = result.part.name
    file, found = folder / name, None
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            found = file_digest(file)
        if found == output:
            return None
        refuse_read_only(file)
    except OSError as error:
        return f"{file}: cannot be written: {error.strerror}. Rename its input."
    except UdgraphError as error:
        return str(error)
    if found not in (None, _EMPTY, journal.written(name)):
        return f"{file}: this has changed since it was written, and would be lost. Move it away."
    write_rendered(result.sentences, file)
    return None


def _settings(job: ParseJob, reading: ReadOptions) -> dict[str, object]:
    options, chooser = job.pipeline.options, job.pipeline.chooser
    choice = chooser.default
    profile = profile_folder(options.profile or choice.profile)
    others = {} if chooser.is_fixed or chooser.named else installed_models()
    return {
        "model": files_digest(choice.path),
        # A manifest has the checksums of its model's other files.
        **{f"model {name}": file_digest(path / "manifest.json") for name, path in others.items()},
        "language": choice.treebank or choice.language,
        "-l": chooser.is_fixed,
        "profile": files_digest(profile) if options.enhance else None,
        "--input": job.mode,
        "--text-field": reading.text_column,
        "--id-field": reading.id_column,
        "--keep-fields": list(reading.kept_fields),
        "--ranges": options.ranges,
    }


class _Journal:
    """The run's settings on the first line, then a line for each part that is finished.

    It writes nothing until `open`.
    """

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder, self._path, self._settings = folder, folder / _JOURNAL, settings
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
        if entry["input"] != _input_digest(part):
            raise InputError(f"{self._folder}: the input of {part.name} has changed. {_REMEDY}")
        return part.name in self._present

    def written(self, name: str) -> str | None:
        """The digest of what was last written under a name, if anything was."""
        return self._entries.get(name, {}).get("output")

    def record(self, part: Part, had_faults: bool, output: str | None) -> None:
        entry = {
            "part": part.name,
            "input": _input_digest(part),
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


def _digest(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def files_digest(path: Path) -> str:
    """Of a model or a profile, wherever it lies. Words for frames play no part in parsing."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    used = (file for file in files if file.is_file() and not file.match(vocabulary.FILES))
    return _digest(file.read_bytes() for file in used)


def _input_digest(part: Part) -> str:
    """It covers the text as it was extracted, and so the effect of `--encoding` too."""
    documents = [(d.id, d.text, *d.comments, *d.marks) for d in part.documents]
    return _digest([json.dumps(documents).encode()])
