"""A profile: one treebank's conventions and filter, and the folder that holds them."""

import json
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from udgraph.conllu.treebanks import UNKNOWN_LANGUAGE
from udgraph.enhancement.classifier import Classifier
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.gaps.matcher import Matcher
from udgraph.errors import ModelError, expect, quote
from udgraph.files import PATH_TYPES, StrPath, open_output, read_packed
from udgraph.models.manifest import Manifest, bundled, reading

UNIVERSAL = "universal"

_TABLES = "tables.json.gz"
_TREES = "{name}.txt.gz"
_LANGUAGE = re.compile("[a-z]{2,3}")
_CODE = re.compile(r"([a-z]{2,3})(_[a-z0-9]+)?")
_PRIVATE_USE = re.compile("q[a-t][a-z]")
"""UD has such codes for mixed languages."""
_RELATIVE_KINDS = (
    "relativiser acl",
    *(f"antecedent {r}" for r in ("nsubj", "obj", "iobj", "obl", "nmod", "advmod", "det")),
)


@dataclass
class Profile:
    conventions: Conventions
    matcher: Matcher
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
            templates = {key: own for key, own in templates.items() if "relative" not in key}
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
            return cls(conventions, Matcher(**parts), edges, labels, tables["threshold"])


def load_profile(name: StrPath) -> Profile:
    """The profile of a language or a treebank, `universal`, or the one in a folder."""
    folder = profile_folder(name)
    return _read_bundled(folder) if folder in profile_names().values() else Profile.read(folder)


def language_profile(language: str | None) -> str:
    return language if language and language in profile_names() else UNIVERSAL


def profile_folder(name: StrPath) -> Path:
    """A language without a profile has `universal`."""
    expect(name, PATH_TYPES, "profile", "a name or a path")
    names = profile_names()
    if isinstance(name, str) and name in names:
        return names[name]
    if Path(name).is_dir():
        return Path(name)
    if _is_other_language(name):
        return names[UNIVERSAL]
    raise ModelError(
        f"there is no profile {quote(str(name))}. Use {UNIVERSAL} or the code of any language, a "
        f"folder from `udgraph train enhancer`, or one of these: {', '.join(sorted(names))}."
    )


def profile_language(name: StrPath) -> str | None:
    """The one language that a profile's name stands for, if there is one."""
    folder = profile_folder(name)
    if folder != Path(name) and name != UNIVERSAL:
        return str(name).partition("_")[0]
    languages = Manifest.read(folder, "profile").languages
    return languages[0] if len(languages) == 1 and languages != [UNKNOWN_LANGUAGE] else None


def language_codes() -> set[str]:
    from babel import Locale, core

    codes = {*Locale("en").languages, *core.get_global("likely_subtags")}
    return {code for code in codes if _LANGUAGE.fullmatch(code)} - {UNKNOWN_LANGUAGE}


def _is_other_language(name: StrPath) -> bool:
    """Whether this is the code of a language without a profile, or of one of its treebanks."""
    match = _CODE.fullmatch(name) if isinstance(name, str) else None
    if match is None or match[1] in profile_names():
        return False
    return bool(_PRIVATE_USE.fullmatch(match[1])) or match[1] in language_codes()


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
