"""The recipe of every bundled profile: python -m recipes.profiles FOLDER [NAME]... [--tiny]

Each profile is written to FOLDER/NAME. With names, only those are trained. They start from the
`universal` in FOLDER if there is one, and otherwise from the bundled one.
"""

import argparse
import gc
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from recipes.gapping_sentences import gapping_sentences
from support.corpora import DATA, read_tsv, reference
from udgraph.conllu.reader import sentences_in
from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.profile import Profile
from udgraph.models.catalogue import UNIVERSAL
from udgraph.models.manifest import BUNDLED, FORMATS, Manifest
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.counting import GAP_MOVES, tree_conventions
from udgraph.train.enhancer.gaps import (
    adapted_matcher,
    fit_matcher,
    gap_examples,
)
from udgraph.train.enhancer.learning import collect_examples, fit_profile, tune

COMMERCIAL = [
    *("be_hse", "cs_cac", "cs_cltt", "en_ewt", "en_gum", "fi_tdt", "lt_alksnis", "lv_lvtb"),
    *("nl_alpino", "nl_lassysmall", "pt_porttinari", "sk_snk", "sv_talbanken"),
]
COMMERCIAL_LICENCE = "CC BY-SA 4.0"
FURTHER_TREEBANKS = ["be_hse", "pt_porttinari", "en_gum"]
"""Those with a profile, besides the 18 that have a floor."""
SECOND_TREEBANKS = {"cs_fictree", "nl_lassysmall", "pl_lfg", "fr_sequoia", "en_gum"}
"""Those that their language's name does not stand for."""
BY_THE_GUIDELINES = {"ar": "ar_pud", "fr": "fr_sequoia", "ru": "ru_gsd"}
KIN = {"cs_cac": ["cs_cltt"], "cs_fictree": ["cs_cltt", "cs_pdtc"]}
"""Treebanks with the same conventions, and no stricter a licence."""
GAP_KIN = {"nl_lassysmall": "nl_alpino"}
OLDER_RELEASES = {"lt_alksnis-ud-train.conllu.xz", "pl_pdb-ud-train.conllu.xz"}
"""These teach only the filter, as separate treebanks."""

GUIDELINE_TEMPLATES = {
    "tree obl": ["same marker case"],
    "tree nmod": ["same marker case"],
    "tree acl": ["same marker -"],
    "tree advcl": ["same marker -"],
    "tree conj": ["same marker -"],
    "control nsubj": ["voice+xsubj - -"],
    "control csubj": ["voice+xsubj - -"],
}
GUIDELINE_RULES = {"governor", "dependent", "neighbour", "control", "gap-argument"}
GUIDELINE_RULES |= {"relativiser", "antecedent", "bare-relative"}
GUIDELINE_KINDS = {
    *(f"antecedent {relation}" for relation in ("xcomp", "ccomp", "dislocated", "amod", "dep")),
    *("predicate nsubj", "predicate csubj", "dependent aux", "governor mark"),
}
"""What the guidelines call for, though few treebanks have it."""
CURRENT_WEIGHT = 3
UNIVERSAL_SENTENCES = 1200
"""From each treebank, so that no language's habits prevail."""
LARGE = 5000
"""With so many sentences, a treebank's filter does not start from `universal`'s."""
TINY_SENTENCES = 30


def treebanks():
    return [row["treebank"] for row in reference("enhancer-floor.tsv")]


@cache
def licences():
    """By file, for the `train` and `dev` files that have graphs."""
    rows = (row for row in read_tsv(DATA / "manifest.tsv") if row["enhanced"] == "yes")
    return {
        DATA / row["file"]: row["licence"]
        for row in rows
        if row["file"].startswith(("treebanks/", "extra/")) and "-test." not in row["file"]
    }


def files_of(name, older=False):
    files = [file for file in licences() if file.parent.name == name]
    files = files or list(DATA.glob(f"treebanks/{name}/*-dev.*"))
    wanted = (file for file in files if (file.name in OLDER_RELEASES) == older)
    return sorted(wanted, key=lambda file: file.name, reverse=True)


@cache
def data_of(name, older=False, most=None):
    """A trial takes at `most` so many sentences of each file."""
    return [s for file in files_of(name, older) for s in islice(sentences_in(file, "file"), most)]


def split(sentences):
    """What to learn from, and what to score: every 25th sentence of many, else the first fifth."""
    if len(sentences) >= LARGE:
        return [s for index, s in enumerate(sentences) if index % 25], sentences[::25]
    return sentences[len(sentences) // 5 :], sentences[: len(sentences) // 5]


def listed_words(language=None):
    """The model-labelled lists of a language, or of all."""
    lists = {"subject_control": [], "object_control": {}, "sure_relativisers": []}
    for row in read_tsv(Path(__file__).with_name("profile_words.tsv")):
        for word in row["words"].split() if language in (None, row["language"]) else ():
            lemma, *markers = word.split(":")
            if row["list"] == "object_control":
                lists[row["list"]][lemma] = markers
            else:
                lists[row["list"]].append(lemma)
    return lists


def general_gaps(sentences, name):
    """What a treebank teaches the matcher of every profile."""
    conventions = replace(tree_conventions(sentences[-LARGE:], name), gap_signs=[])
    if name == "en_gum":  # Its gaps are left for its profile, and so can score the others.
        sentences = [sentence for sentence in sentences if not sentence.empty_nodes]
    return gap_examples(sentences, conventions, 300 if name.startswith("en_") else 100)


def labelled_gaps(english, sentences):
    """The model-labelled gaps, seen through what an English treebank shows of roles."""
    return gap_examples(sentences, tree_conventions(english[-LARGE:], "en_ewt"), simulated=0)


def universal_examples(sentences, matcher):
    sample = sentences[-UNIVERSAL_SENTENCES:]
    return collect_examples(
        sample, replace(tree_conventions(sample, UNIVERSAL), gap_signs=[]), matcher
    )


def is_in_guidelines(kind):
    """They share content words, but neither function words nor the root."""
    rule, relation = kind.split()
    is_shared = rule in ("dependent", "neighbour", "gap-argument")
    is_function_word = relation in ("aux", "case", "cop", "det", "mark")
    return rule in GUIDELINE_RULES and relation != "root" and not (is_shared and is_function_word)


def universal_profile(parts, matcher):
    """One filter from the examples of all the treebanks, with the guidelines' rules and labels."""
    kinds = {kind for examples in parts for kind in examples.conventions.kinds}
    shares = {}
    for examples in parts:
        for look, roles in examples.conventions.role_shares.items():
            shares.setdefault(look, []).append(roles)
    conventions = Conventions(
        UNIVERSAL,
        kinds=sorted({*filter(is_in_guidelines, kinds), *GUIDELINE_KINDS}),
        templates=GUIDELINE_TEMPLATES,
        relativisers=sorted({w for examples in parts for w in examples.conventions.relativisers}),
        gap_moves=list(GAP_MOVES),
        role_shares={look: _mean_shares(tables) for look, tables in sorted(shares.items())},
        follows_guidelines=True,
        **listed_words(),
    )
    edges = Examples.pooled(examples.edges for examples in parts)
    return Profile(conventions, matcher, edges.fit(trees=160, leaves=36), None)


def _mean_shares(tables):
    roles = sorted({role for table in tables for role in table})
    return {r: round(sum(table.get(r, 0) for table in tables) / len(tables), 2) for r in roles}


def with_words_of(universal, sentences, language):
    """The universal profile, with the relativisers and roles that a language's trees show."""
    everywhere, relativising = Counter(), Counter()
    for sentence in sentences:
        for word in sentence.words:
            if word.upos == "PRON":
                clause = sentence.words[word.head - 1]
                everywhere[word.lemma.lower()] += 1
                relativising[word.lemma.lower()] += clause.deprel == "acl:relcl"
    conventions = replace(
        universal.conventions,
        relativisers=sorted(w for w, n in relativising.items() if n > max(2, everywhere[w] / 2)),
        role_shares=tree_conventions(sentences, "").role_shares,
        **listed_words(language),
    )
    return replace(universal, conventions=conventions)


def treebank_profile(name, sentences, universal, most=None):
    sentences = [*(s for kin in KIN.get(name, ()) for s in data_of(kin, most=most)), *sentences]
    conventions = tree_conventions(sentences, name)
    gapped = [*(data_of(GAP_KIN[name], most=most) if name in GAP_KIN else ()), *sentences]
    if name.startswith("en_"):
        conventions.subject_control = listed_words("en")["subject_control"]
        conventions.copies_chains = True
    matcher = adapted_matcher(gap_examples(gapped, conventions, simulated=0), universal.matcher)
    examples = collect_examples(sentences, conventions, matcher)
    if older := data_of(name, older=True, most=most):
        counts = Counter(
            {example: CURRENT_WEIGHT * n for example, n in examples.edges.counts.items()}
        )
        lent = collect_examples(older, tree_conventions(older, "older"), matcher).edges
        examples.edges = Examples.pooled([Examples(counts), lent])
    return fit_profile(examples, matcher, None if len(sentences) >= LARGE else universal.edges)


def save(profile, folder, language, files, licence, scores, serves=()):
    folder.mkdir(parents=True, exist_ok=True)
    for part in ("edges", "labels", "gaps", "moves", "finder"):
        (folder / f"{part}.txt.gz").unlink(missing_ok=True)
    settings = {"serves": list(serves), "general_data": [*COMMERCIAL, "model-labelled"]}
    data = [file.name for file in files]
    manifest = Manifest("profile", FORMATS["profile"], [language], data, licence, scores, settings)
    profile.save(folder, manifest)
    print(folder.name, scores, flush=True)


def train_universal(folder, most):
    """It sees none of the sentences on which the other profiles are scored."""
    data = {name: split(data_of(name, most=most))[0] for name in COMMERCIAL}
    gaps = [general_gaps(sentences, name) for name, sentences in data.items()]
    matcher = fit_matcher([*gaps, labelled_gaps(data["en_ewt"], gapping_sentences())])
    universal = universal_profile([universal_examples(s, matcher) for s in data.values()], matcher)
    files = [file for name in COMMERCIAL for file in files_of(name)]
    save(universal, folder / UNIVERSAL, "und", files, COMMERCIAL_LICENCE, {})


def train_language(language, universal, folder, most):
    source = BY_THE_GUIDELINES[language]
    rows = read_tsv(DATA / "manifest.tsv")
    licence_of_data = next(row["licence"] for row in rows if f"{source}-ud-dev" in row["file"])
    licence = "; ".join(dict.fromkeys([COMMERCIAL_LICENCE, licence_of_data]))
    profile = with_words_of(universal, data_of(source, most=most), language)
    save(profile, folder / language, language, files_of(source), licence, {})


def train_treebank(name, universal, folder, most):
    sentences = data_of(name, most=most)
    rest, held_out = split(sentences)
    profile = treebank_profile(name, rest, universal, most)
    _, scores = tune([(profile, held_out)], [profile.threshold])
    if len(sentences) < LARGE:
        profile = treebank_profile(name, sentences, universal, most)
    sources = [name, *KIN.get(name, ()), *filter(None, [GAP_KIN.get(name)])]
    files = [*(file for source in sources for file in files_of(source)), *files_of(name, True)]
    licence_of_data = next(licences()[file] for file in files if "-dev." in file.name)
    language = name.split("_")[0]
    serves = [] if name in SECOND_TREEBANKS else [language]
    licence = COMMERCIAL_LICENCE if name in COMMERCIAL else licence_of_data
    save(profile, folder / name, language, files, licence, scores, serves)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("names", nargs="*")
    options.add_argument("--tiny", action="store_true", help="try every step on a few sentences")
    given = options.parse_args()
    names = given.names or [UNIVERSAL, *BY_THE_GUIDELINES, *treebanks(), *FURTHER_TREEBANKS]
    folder, most = given.folder, TINY_SENTENCES if given.tiny else None
    gc.disable()
    if UNIVERSAL in names:
        train_universal(folder, most)
    home = folder if (folder / UNIVERSAL).exists() else BUNDLED / "profiles"
    universal = Profile.read(home / UNIVERSAL)
    for name in names:
        if name in BY_THE_GUIDELINES:
            train_language(name, universal, folder, most)
        elif name != UNIVERSAL:
            train_treebank(name, universal, folder, most)
        gc.collect()
        gc.freeze()


if __name__ == "__main__":
    main()
