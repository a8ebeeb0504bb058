"""A profile: one treebank's conventions and filter, and the folder that holds them."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.remnants import Matcher
from udgraph.errors import ModelError, expect, quote
from udgraph.files import PATH_TYPES, StrPath, open_output, read_packed
from udgraph.manifest import Manifest, bundled, reading

UNIVERSAL = "universal"

_TABLES = "tables.json.gz"
_TREES = "{name}.txt.gz"


@dataclass
class Profile:
    conventions: Conventions
    matcher: Matcher
    edges: Classifier | None
    """None where the training data gave no example to choose by: every candidate is kept."""
    labels: Classifier | None
    """None where each relation has one template."""
    threshold: float = 0.5

    def save(self, folder: Path, manifest: Manifest) -> None:
        parts = {"gaps": self.matcher.classifier, "edges": self.edges, "labels": self.labels}
        classifiers = {name: part for name, part in parts.items() if part}
        tables = {
            "conventions": vars(self.conventions),
            "threshold": self.threshold,
            "vocabularies": {name: part.vocabularies for name, part in classifiers.items()},
        }
        texts = {_TREES.format(name=name): part.trees for name, part in classifiers.items()}
        for name, text in (texts | {_TABLES: json.dumps(tables, ensure_ascii=False)}).items():
            with open_output(folder / name) as stream:
                stream.write(text)
        manifest.write(folder)

    @classmethod
    def read(cls, folder: Path) -> "Profile":
        Manifest.read(folder, "profile")
        with reading(folder):
            tables = json.loads(read_packed(folder / _TABLES))
            parts = {
                name: Classifier(vocabularies, read_packed(folder / _TREES.format(name=name)))
                for name, vocabularies in tables["vocabularies"].items()
            }
            conventions = Conventions(**tables["conventions"])
            edges, labels = parts.get("edges"), parts.get("labels")
            return cls(conventions, Matcher(parts["gaps"]), edges, labels, tables["threshold"])


def load_profile(name: StrPath) -> Profile:
    """The profile of a language or a treebank, `universal`, or the one in a folder."""
    folder = profile_folder(name)
    return _read_bundled(folder) if folder in profile_names().values() else Profile.read(folder)


def language_profile(language: str | None) -> str:
    return language if language and language in profile_names() else UNIVERSAL


def profile_folder(name: StrPath) -> Path:
    expect(name, PATH_TYPES, "profile", "a name or a path")
    names = profile_names()
    if isinstance(name, str) and name in names:
        return names[name]
    if Path(name).is_dir():
        return Path(name)
    raise ModelError(
        f"there is no profile {quote(str(name))}. Use {UNIVERSAL} for any language, a folder from "
        f"`udgraph train enhancer`, or one of these: {', '.join(sorted(names))}."
    )


@lru_cache(maxsize=1)
def profile_names() -> dict[str, Path]:
    """The bundled profiles, under their own names and those of the languages that they serve."""
    folders = bundled("profile")
    served = {
        language: folder
        for folder in folders.values()
        for language in Manifest.read(folder, "profile").settings.get("serves", ())
    }
    return served | folders


_read_bundled = lru_cache(maxsize=4)(Profile.read)
