"""A profile: one treebank's conventions and filter, and the folder that holds them."""

import json
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.gaps.matcher import GapMatcher
from udgraph.files import StrPath, open_output, read_packed
from udgraph.models.catalogue import profile_folder, profile_names
from udgraph.models.manifest import Manifest, reading

_TABLES = "tables.json.gz"
_TREES = "{name}.txt.gz"
_RELATIVE_KINDS = (
    "relativiser acl",
    *(f"antecedent {r}" for r in ("nsubj", "obj", "iobj", "obl", "nmod", "advmod", "det")),
)


@dataclass
class Profile:
    conventions: Conventions
    matcher: GapMatcher
    edges: Classifier | None
    """None where the training data gave no example to choose by: every candidate is kept."""
    labels: Classifier | None
    """None where each relation has one template."""
    threshold: float = 0.5

    def with_relativisers(self, lemmas: Collection[str]) -> "Profile":
        """A copy that takes these words for relativisers."""
        if not lemmas:
            return self
        named = (unicodedata.normalize("NFC", lemma).lower() for lemma in lemmas)
        templates = self.conventions.templates
        if _RELATIVE_KINDS[0] not in self.conventions.kinds:  # Its labels are for other clauses.
            templates = {key: names for key, names in templates.items() if "relative" not in key}
        conventions = replace(
            self.conventions,
            templates=templates,
            sure_relativisers=[*self.conventions.sure_relativisers, *named],
            kinds=sorted({*self.conventions.kinds, *_RELATIVE_KINDS}),
        )
        return replace(self, conventions=conventions)

    def save(self, folder: Path, manifest: Manifest) -> None:
        parts = vars(self.matcher) | {"edges": self.edges, "labels": self.labels}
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
            edges, labels = parts.pop("edges", None), parts.pop("labels", None)
            return cls(conventions, GapMatcher(**parts), edges, labels, tables["threshold"])


def load_profile(name: StrPath) -> Profile:
    """The profile of a language or a treebank, `universal`, or the one in a folder."""
    folder = profile_folder(name)
    return _read_bundled(folder) if folder in profile_names().values() else Profile.read(folder)


_read_bundled = lru_cache(maxsize=4)(Profile.read)
