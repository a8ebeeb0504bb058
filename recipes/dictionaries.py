"""Gives a large model its dictionaries: python -m recipes.dictionaries MODEL_FOLDER WORK_FOLDER

They are made from the word lists of simplemma, which pip installs into WORK_FOLDER. The model also
moves to today's revision of the rules, and its weights stay as they are.

 dictionaries.tsv says which release of simplemma serves each language:

- Release 2.0.0 is the better one, but it holds corrections that were mined from the `train` files
  of UD. A commercial model gets it only where all of a language's such files allow commercial use.
- Spanish has both releases, since some of those corrections are slips: "vener" for "venir".
- Slovene may hold words of a non-commercial lexicon, and the Turkish source names no licence.
- The Persian and Hindi lists made held-out lemmas worse.
"""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from support.corpora import read_tsv
from udgraph.files import file_digest, read_packed
from udgraph.models.folder import DICTIONARY, TABLES, Folder, write_json
from udgraph.models.manifest import Manifest
from udgraph.parse.convention import REVISION
from udgraph.parse.lexicon import form_key, without_stress
from udgraph.parse.word_list import Dictionary

SOURCES = read_tsv(Path(__file__).with_name("dictionaries.tsv"))


def add_dictionaries(model, work):
    manifest = Manifest.read(model, "parser")
    manifest.data = [name for name in manifest.data if not name.startswith("simplemma")]
    for row in SOURCES:
        release = row["non-commercial" if manifest.non_commercial else "commercial"]
        if release != "none" and row["language"] in manifest.languages:
            name = DICTIONARY.format(row["language"])
            shutil.copyfile(dictionary_file(row["lists"], release, work), model / name)
            manifest.checksums[name] = file_digest(model / name)
            manifest.data.append(f"simplemma-{release}-{row['language']}")
    write_json(Folder(model, manifest).tables | {"revision": REVISION}, model / TABLES)
    manifest.checksums[TABLES] = file_digest(model / TABLES)
    manifest.write(model)


def credit_dictionaries(model):
    """In the model's card, since its own licence does not cover them."""
    card = model / "README.md"
    credit = (
        "- Dictionaries: made from simplemma's lists, under the licences in the package's NOTICE"
    )
    card.write_text(card.read_text("utf-8").replace("- Licence:", f"{credit}\n- Licence:"), "utf-8")


def dictionary_file(lists, release, work):
    package, path = work / f"simplemma-{release}", work / f"simplemma-{release}-{lists}.json.xz"
    if "+" in release and not path.exists():
        parts = (dictionary_file(lists, part, work) for part in release.split("+"))
        pairs = (Dictionary(**json.loads(read_packed(part))).pairs() for part in parts)
        write_json(vars(Dictionary.of(chain.from_iterable(pairs))), path)
    if not (path.exists() or package.exists()):
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*install, package, f"simplemma=={release}"], check=True)
    if not path.exists():
        with ProcessPoolExecutor(1) as pool:  # One process cannot import two releases.
            pool.submit(convert, package, lists, path).result()
    return path


def convert(package, lists, path):
    sys.path.insert(0, str(package))
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    pairs = []
    for code in lists.split("+"):
        words = DefaultDictionaryFactory().get_dictionary(code)
        text = normalize("NFC", "\n".join(map("\t".join, words.items())))
        pairs += (line.split("\t") for line in form_key(without_stress(text)).split("\n"))
    write_json(vars(Dictionary.of(filter(is_word, pairs))), path)


def is_word(pair):
    """The lists also hold numbers, affixes and phrases."""
    return len(pair) == 2 and all(word[:1].isalpha() and " " not in word for word in pair)


if __name__ == "__main__":
    add_dictionaries(*map(Path, sys.argv[1:]))
