"""The recipe of each shipped parser: python -m recipes.parsers NAME WORK_FOLDER

The model is written to WORK_FOLDER/NAME, after any stages that it needs and that are not there
yet. The same command resumes a stopped run. docs/training.md says what a rerun reproduces.
"""

import argparse
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import udgraph
from recipes.dictionaries import add_dictionaries, credit_dictionaries
from recipes.english.files import KINDS, write_files
from recipes.english.word_list import write_word_list
from recipes.everyday.sentences import write_everyday
from support.corpora import DATA, read_tsv, treebank_file
from udgraph.conllu.treebanks import hold_out, language_and_path, read_treebanks, treebank_and_split
from udgraph.models.folder import CHARACTERS, SEGMENTER
from udgraph.models.manifest import Manifest, is_model
from udgraph.train.parent import Parent
from udgraph.train.recipe import PRESETS, Recipe
from udgraph.train.trainer import STEPS, train_parser

FREE, NON_COMMERCIAL = "CC BY-SA 4.0", "CC BY-NC-SA 4.0"

EWT, EWT_DEV = (str(treebank_file("en_ewt", split)) for split in ("train", "dev"))
GUM, PRONOUNS = (
    f"{DATA}/extra/{name}/{name}-ud-train.conllu.xz" for name in ("en_gum", "en_pronouns")
)
MULTI_DEV = [str(treebank_file(name, "dev")) for name in ("uk_iu", "fr_sequoia")]

MAIN = """ar_padt cs_cac de_gsd el_gdt en_ewt es_gsd et_edt fi_tdt fr_sequoia he_iahltwiki it_isdt
it_markit nl_alpino no_bokmaal pl_pdb pt_bosque ru_gsd sv_talbanken ta_ttb zh_gsdsimp""".split()  # noqa: SIM905
"""Where a language has several treebanks, the first of these sets its convention."""
OLDER = "be_hse eu_bdt hr_set lt_alksnis pl_pdb ru_taiga sk_snk sv_lines sv_talbanken".split()  # noqa: SIM905
"""Their train files follow older guidelines, and so count as separate treebanks."""
FEWEST_WORDS = 10_000
HELD_OUT_WORDS = 1200

TINY = {"epochs": 1, "segmenter_epochs": 1, "most_words": 100, "language_words": 100}
TINY_SENTENCES, TINY_ENGLISH_SENTENCES, TINY_LAYERS = 6, 150, 2


@dataclass
class Stage:
    data: str
    """The method of `Builder` that gives the training files."""
    settings: dict
    base: Recipe | str
    """The settings to start from, or the stage that is continued."""
    licence: str = FREE
    dev: list[str] = field(default_factory=list)
    everyday: int = 0
    """The draw of everyday sentences that joins the files, if any."""
    ancestor: str = ""
    """The stage that has the `parent_share` of the final weights, if that is not the base."""


STUDENT = {"segmenter_epochs": 14, "rate": 2e-3, "skims": True}
CONTINUED = {"language_words": 80_000, "dropout": 0.14, "batch_pieces": 900}
EVERYDAY = {
    "rehearsed_words": 12_000,
    "parent_share": 0.3,
    "epochs": 2,
    "segmenter_epochs": 2,
    "rate": 6e-4,
    "dropout": 0.14,
    "batch_pieces": 900,
}
LAST = EVERYDAY | {"epochs": 1, "segmenter_epochs": 3}
STAGES = {
    "en-teacher": Stage(
        "english_treebanks",
        {"encoder": "FacebookAI/roberta-base", "epochs": 7, "segmenter_epochs": 3},
        PRESETS["large"],
        dev=[EWT_DEV],
    ),
    "en-start": Stage("ewt", {"segmenter_epochs": 1}, PRESETS["accurate"], dev=[EWT_DEV]),
    "en-fast-start": Stage(
        "ewt", {"segmenter_epochs": 1, "pieces": None}, PRESETS["fast"], dev=[EWT_DEV]
    ),
    "en": Stage(
        "english",
        STUDENT | {"epochs": 4, "dropout": 0.15, "encoder_rate": 2e-4},
        "en-start",
        dev=[EWT_DEV],
    ),
    "en-fast": Stage(
        "english",
        STUDENT | {"epochs": 7, "dropout": 0.1, "encoder_rate": 4e-4, "pieces": 23_300},
        "en-fast-start",
        dev=[EWT_DEV],
    ),
    "multi": Stage(
        "multilingual",
        {"epochs": 6, "segmenter_epochs": 6, "language_words": 16_000, "pieces": 68_000},
        Recipe("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", layers=8),
        NON_COMMERCIAL,
        MULTI_DEV,
    ),
    "large-start": Stage(
        "commercial",
        {"most_words": 36_000, "language_words": 28_000}
        | {"epochs": 4, "segmenter_epochs": 3, "dropout": 0.12},
        PRESETS["large"],
    ),
    "large-treebanks": Stage(
        "commercial",
        CONTINUED | {"most_words": 80_000, "epochs": 5, "segmenter_epochs": 3, "rate": 2e-3},
        "large-start",
    ),
    "large-nc-treebanks": Stage(
        "every_treebank",
        CONTINUED | {"most_words": 100_000, "epochs": 4, "segmenter_epochs": 4, "rate": 1.5e-3},
        "large-treebanks",
        NON_COMMERCIAL,
    ),
    "large-everyday": Stage("commercial", EVERYDAY, "large-treebanks", everyday=1),
    "large-nc-everyday": Stage(
        "every_treebank", EVERYDAY, "large-nc-treebanks", NON_COMMERCIAL, everyday=1
    ),
    "large": Stage("commercial", LAST, "large-everyday", everyday=2),
    "large-nc": Stage(
        "every_treebank",
        LAST,
        "large-nc-everyday",
        NON_COMMERCIAL,
        everyday=2,
        ancestor="large-nc-treebanks",
    ),
}
LARGE = ("large", "large-nc")


@dataclass
class Builder:
    """Trains stages in a folder. A `tiny` run takes every step, on a few sentences of each file."""

    folder: Path
    tiny: bool = False
    languages: list[str] | None = None

    def model(self, name, after_step=lambda step: None):
        path, stage = self.folder / name, STAGES[name]
        if is_model(path):
            return path
        parent = Parent(self.model(stage.base)) if isinstance(stage.base, str) else None
        recipe = replace(parent.recipe if parent else stage.base, **stage.settings)
        if self.tiny:
            recipe = replace(recipe, **TINY, layers=recipe.layers if parent else TINY_LAYERS)
        is_student = stage.data == "english"
        files = getattr(self, stage.data)()
        if stage.everyday:
            files += write_everyday(files, parent, self.folder / f"{name}-data", stage.everyday)
        train_parser(
            files,
            self.given(stage.dev),
            path,
            recipe,
            stage.licence,
            parent,
            vectors=self.folder / "vectors",
            word_lists=[self.wordnet()] if is_student else [],
            after_step=after_step,
            ancestor=Parent(self.model(stage.ancestor)) if stage.ancestor else None,
        )
        self.finish(name)
        return path

    def finish(self, name):
        if name == "en":
            copy_segmenter(self.model("en-fast"), self.folder / name)
        elif name.endswith("-treebanks"):
            add_dictionaries(self.folder / name, self.folder / "dictionaries")
        elif name in LARGE:
            credit_dictionaries(self.folder / name)
            if all(is_model(self.folder / member) for member in LARGE):
                align_scores(self.folder / "large", self.every_treebank())

    def given(self, arguments):
        """The arguments of `train parser` for these files, or for a trial's samples of them."""
        chosen = []
        for argument in arguments:
            code, path = language_and_path(argument)
            if self.languages and code[:2] not in self.languages:
                continue
            if self.tiny:
                sample = self.folder / "samples" / Path(path).name
                sample.parent.mkdir(parents=True, exist_ok=True)
                count = TINY_ENGLISH_SENTENCES if path == EWT else TINY_SENTENCES
                udgraph.write(islice(udgraph.read(path), count), sample)
                argument = argument.replace(path, str(sample))
            chosen.append(argument)
        return chosen

    def ewt(self):
        return self.given([EWT])

    def english_treebanks(self):
        return self.given([EWT, GUM, PRONOUNS])

    def english(self):
        ewt, gum, pronouns = self.english_treebanks()
        paths = [self.folder / f"en-{kind}.conllu" for kind in KINDS]
        if not paths[-1].exists():
            write_files(paths, ewt, gum, self.model("en-teacher"), 20 if self.tiny else None)
        varied, *made = (f"en={path}" for path in paths)
        return [ewt, varied, gum, pronouns, *made]

    def wordnet(self):
        write_word_list(path := self.folder / "wordnet-3.0.tsv")
        return str(path)

    def multilingual(self):
        # pl_lfg is under the GPL, which cannot be joined with the others' non-commercial licences.
        files = sorted((DATA / "treebanks").glob("*/*.conllu.xz"))
        files = [str(f) for f in files if "-test" not in f.name and "pl_lfg" not in f.name]
        return self.given(file for file in files if file not in MULTI_DEV)

    def commercial(self):
        return self.given(large_files(commercial=True))

    def every_treebank(self):
        return self.given(large_files(commercial=False))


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


def copy_segmenter(source, target):
    """`en` and `en-fast` train their segmenters alike, and both ship that of `en-fast`."""
    theirs, manifest = Manifest.read(source, "parser"), Manifest.read(target, "parser")
    for name in (SEGMENTER, CHARACTERS):
        shutil.copyfile(source / name, target / name)
        manifest.checksums[name] = theirs.checksums[name]
    manifest.scores |= {name: theirs.scores[name] for name in ("Word ends", "Sentence ends")}
    manifest.write(target)


def align_scores(large, files_of_large_nc):
    """`-l` compares the two large models' scores, so these must come from the same sentences.

    Where their main treebanks differ, `large` is scored on what `large-nc` held out.
    """
    manifest, firsts = Manifest.read(large, "parser"), {}
    for argument in files_of_large_nc:
        firsts.setdefault(argument[:2], argument)
    for language in manifest.languages:
        if firsts[language].partition("=")[0] not in manifest.treebanks:
            (treebank,) = read_treebanks([firsts[language]])
            gold = hold_out(treebank, HELD_OUT_WORDS).sentences
            parsed = udgraph.load(large, language=language, enhance=False).reparse(gold)
            score = udgraph.evaluate(gold, parsed).metrics["LAS"].f1
            manifest.language_scores[language] = round(score, 4)
    manifest.write(large)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("name", choices=STAGES)
    options.add_argument("folder", type=Path)
    options.add_argument("--tiny", action="store_true", help="try every step on a few sentences")
    options.add_argument("--languages", type=lambda codes: codes.split(","), help="such as de,fi")
    options.add_argument("--until", choices=STEPS, help="stop after this step of the last stage")
    given = options.parse_args()

    def stop_if_asked(step):
        if step == given.until:
            sys.exit()

    Builder(given.folder.resolve(), given.tiny, given.languages).model(given.name, stop_if_asked)


if __name__ == "__main__":
    main()
