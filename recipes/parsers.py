"""The recipe of each bundled parser: python -m recipes.parsers NAME FOLDER

NAME is en-teacher, en, en-fast, multi, large-start, large or large-nc. Some need another's folder
beside theirs: en and en-fast need en-teacher, large needs large-start, and large-nc needs large.
Further options go to `train parser`.
"""

import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import udgraph
from recipes.english.recipes import student, teacher
from support.corpora import COMMAND, DATA, read_tsv, treebank_file
from udgraph.conllu.treebanks import hold_out, read_treebanks, treebank_and_split
from udgraph.models.choice import choose

MULTI_DEV = [treebank_file(name, "dev") for name in ("uk_iu", "fr_sequoia")]

MAIN = """ar_padt cs_cac de_gsd el_gdt en_ewt es_gsd et_edt fi_tdt fr_sequoia he_iahltwiki it_isdt
it_markit nl_alpino no_bokmaal pl_pdb pt_bosque ru_gsd sv_talbanken ta_ttb zh_gsdsimp""".split()  # noqa: SIM905
"""Where a language has several treebanks, the first of these sets its convention."""
OLDER = "be_hse eu_bdt hr_set lt_alksnis pl_pdb ru_taiga sk_snk sv_lines sv_talbanken".split()  # noqa: SIM905
"""Their train files follow older guidelines, and so count as treebanks of their own."""
FEWEST_WORDS = 10_000
HELD_OUT_WORDS = 1200


def multi():
    # pl_lfg is under the GPL, which cannot be joined with the others' non-commercial licences.
    files = sorted((DATA / "treebanks").glob("*/*.conllu.xz"))
    files = [f for f in files if "-test" not in f.name and "pl_lfg" not in f.name]
    return [
        *(file for file in files if file not in MULTI_DEV),
        *(f"--dev={file}" for file in MULTI_DEV),
        *("--encoder", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        *("--layers", "8", "--epochs", "6", "--language-words", "16000", "--pieces", "68000"),
        *("--segmenter-epochs", "6", "--licence", "CC BY-NC-SA 4.0"),
    ]


def large_files(commercial):
    """Each language's main treebank first, and of that the dev file, whose end is held out."""
    rows = [
        row | dict(zip(("treebank", "split"), treebank_and_split(row["file"]), strict=True))
        for row in read_tsv(DATA / "manifest.tsv")
        if row["file"].startswith(("treebanks/", "extra/"))
    ]
    rows = [row for row in rows if row["split"] != "test" and row["treebank"] != "pl_lfg"]
    if commercial:  # What follows a bracket describes another release.
        rows = [row for row in rows if "NC" not in row["licence"].partition("(")[0]]
    words = Counter()
    for row in rows:
        words[row["treebank"][:2]] += int(row["words"])
    ranks = {name: rank for rank, name in enumerate(MAIN)}
    rows.sort(key=lambda r: (ranks.get(r["treebank"], len(MAIN)), r["treebank"], r["split"]))
    return [
        f"{row['treebank']}{'old' * is_older}={DATA / row['file']}"
        for row in rows
        for is_older in [row["treebank"] in OLDER and row["split"] == "train"]
        if words[row["treebank"][:2]] >= FEWEST_WORDS
    ]


def large_start():
    return [
        *large_files(commercial=True),
        *("--preset", "large", "--most-words", "36000", "--language-words", "28000"),
        *("--epochs", "4", "--segmenter-epochs", "3", "--dropout", "0.12"),
        *("--licence", "CC BY-SA 4.0"),
    ]


def large(work):
    return [
        *large_files(commercial=True),
        *continuing(work / "large-start"),
        *("--most-words", "80000", "--epochs", "5", "--segmenter-epochs", "3", "--rate", "0.002"),
        *("--licence", "CC BY-SA 4.0"),
    ]


def large_nc(work):
    return [
        *large_files(commercial=False),
        *continuing(work / "large"),
        *("--most-words", "100000", "--epochs", "4", "--segmenter-epochs", "4", "--rate", "0.0015"),
        *("--licence", "CC BY-NC-SA 4.0"),
    ]


def continuing(parent):
    """Both large models read much the same words, so they share the encoder's output."""
    return [
        *("--from", parent, "--vectors", parent.with_name("vectors")),
        *("--language-words", "80000", "--dropout", "0.14", "--batch-pieces", "900"),
    ]


def align_scores(large_folder):
    """`-l` compares the two large models' scores, so these must come from the same sentences.

    Where their main treebanks differ, `large` is scored on what `large-nc` held out.
    """
    path, manifest, _, _ = choose(large_folder, None)
    firsts = {}
    for argument in large_files(commercial=False):
        firsts.setdefault(argument[:2], argument)
    for language in manifest.languages:
        if firsts[language].partition("=")[0] not in manifest.treebanks:
            (treebank,) = read_treebanks([firsts[language]])
            gold = hold_out(treebank, HELD_OUT_WORDS).sentences
            parsed = udgraph.load(path, language=language, enhance=False).reparse(gold)
            score = udgraph.evaluate(gold, parsed).metrics["LAS"].f1
            manifest.language_scores[language] = round(score, 4)
    manifest.write(path)


if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    work = folder.resolve().parent
    recipes = {
        "en-teacher": teacher,
        "en": partial(student, name, work),
        "en-fast": partial(student, name, work),
        "multi": multi,
        "large-start": large_start,
        "large": partial(large, work),
        "large-nc": partial(large_nc, work),
    }
    arguments = [*recipes[name](), *sys.argv[3:]]
    subprocess.run([*COMMAND, "train", "parser", *arguments, "-o", folder], check=True)
    if name == "large-nc":
        align_scores(work / "large")
