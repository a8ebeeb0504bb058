"""Treebank files: how UD names them, where they lie in a folder, and their language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from udgraph.conllu.reader import read
from udgraph.conllu.sentence import Sentence
from udgraph.conllu.tree import check_tree
from udgraph.errors import InputError
from udgraph.files import files_within, plain_name

UNKNOWN_LANGUAGE = "und"

_HELD_OUT_SHARE = 10
_SUFFIXES = (".conllu", ".conllup", ".conll", ".conllx")
_UD_NAME = re.compile(r"(?P<treebank>.+)-ud-(?P<split>train|dev|test)\b.*")
_TREEBANK_CODE = re.compile(r"([a-z]{2,3})_[a-z0-9]+-ud-")
_LANGUAGE_PREFIX = re.compile(r"([\w-]+)=(.+)")


@dataclass
class Treebank:
    path: str
    language: str
    sentences: list[Sentence]


def read_treebanks(arguments: Iterable[str]) -> list[Treebank]:
    """Read and check whole files, each given as `FILE` or `LANG=FILE`."""
    treebanks = []
    for argument in arguments:
        language, path = language_and_path(argument)
        sentences = list(read(path))
        if not sentences:
            raise InputError(f"{path}: the file has no sentences. Give a CoNLL-U treebank.")
        for sentence in sentences:
            check_tree(sentence)
        treebanks.append(Treebank(path, language, sentences))
    return treebanks


def language_and_path(argument: str) -> tuple[str, str]:
    if (prefixed := _LANGUAGE_PREFIX.fullmatch(argument)) and not Path(argument).exists():
        return prefixed[1], prefixed[2]
    code = _TREEBANK_CODE.match(Path(argument).name)
    return code[1] if code else UNKNOWN_LANGUAGE, argument


def hold_out(treebank: Treebank, most_words: int | None = None) -> Treebank:
    """Move a treebank's last tenth, which is still running text, into a new one."""
    if len(treebank.sentences) < 2:
        raise InputError(
            f"{treebank.path}: one sentence is too few to hold some out. Add more, or --dev."
        )
    cut = -max(len(treebank.sentences) // _HELD_OUT_SHARE, 1)
    if most_words:
        sizes = accumulate(len(sentence.words) for sentence in reversed(treebank.sentences))
        cut = max(cut, -max(sum(size <= most_words for size in sizes), 1))
    held_out = replace(treebank, sentences=treebank.sentences[cut:])
    del treebank.sentences[cut:]
    return held_out


def find_files(path: str | Path) -> list[Path]:
    """The CoNLL-U files in a folder, at any depth. Any other path stands for itself."""
    folder = Path(path)
    if not folder.is_dir():
        return [folder]
    files = [
        file
        for file in files_within(folder)
        if plain_name(file).lower().endswith(_SUFFIXES) and file.is_file()
    ]
    if not files:
        raise InputError(f"{folder}: there is no .conllu file in this folder. Check the path.")
    return files


def treebank_and_split(path: str | Path) -> tuple[str, str]:
    """`("en_ewt", "dev")` for en_ewt-ud-dev.conllu, and `("en_ewt", "")` for en_ewt.conllu."""
    stem = Path(plain_name(path)).stem
    match = _UD_NAME.fullmatch(stem)
    return (match["treebank"], match["split"]) if match else (stem, "")


def is_synthetic(sentence: Sentence) -> bool:
    return sentence.comment("synthetic") == "yes"


def paragraphs(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    groups: list[list[Sentence]] = []
    for sentence in sentences:
        if sentence.starts_paragraph or not groups:
            groups.append([])
        groups[-1].append(sentence)
    return groups
