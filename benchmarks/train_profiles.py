"""The recipe of every bundled profile: python benchmarks/train_profiles.py"""

import gc
from collections import Counter
from dataclasses import replace

from common import DATA, folds, read_tsv, reference, sentences_of, treebank_file
from gapping_sentences import gapping_sentences

from udgraph.enhancement.conventions import Conventions
from udgraph.enhancement.profile import UNIVERSAL, Profile
from udgraph.manifest import BUNDLED, FORMATS, Manifest
from udgraph.train.enhancer.boosting import Examples
from udgraph.train.enhancer.counting import GAP_MOVES, tree_conventions
from udgraph.train.enhancer.gaps import fit_matcher, gap_examples
from udgraph.train.enhancer.learning import fit_profile, study, tune

COMMERCIAL = [
    *("cs_cac", "en_ewt", "fi_tdt", "lt_alksnis", "lv_lvtb"),
    *("nl_alpino", "nl_lassysmall", "sk_snk", "sv_talbanken"),
]
COMMERCIAL_LICENCE = "CC BY-SA 4.0"
SECOND_TREEBANKS = {"cs_fictree", "nl_lassysmall", "pl_lfg", "fr_sequoia"}
"""Those that their language's name does not stand for."""
BY_THE_GUIDELINES = {"ar": "ar_pud", "fr": "fr_sequoia", "ru": "ru_gsd"}

GUIDELINE_TEMPLATES = {
    "tree obl": ["same marker case"],
    "tree nmod": ["same marker case"],
    "tree acl": ["same marker -"],
    "tree advcl": ["same marker -"],
    "tree conj": ["same marker -"],
    "control nsubj": ["xsubj - -"],
    "control csubj": ["xsubj - -"],
}
GUIDELINE_RULES = {"governor", "dependent", "neighbour", "control", "gap-argument"}
GUIDELINE_RULES |= {"relativiser", "antecedent", "bare-relative"}
OWN_WEIGHT = 3
UNIVERSAL_SENTENCES = 1500
"""From each treebank, so that no language's habits prevail."""


def treebanks():
    return [row["treebank"] for row in reference("enhancer-floor.tsv")]


def gaps_of(sentences):
    return gap_examples(sentences, tree_conventions(sentences, ""))


def own_gaps(english, sentences):
    """The model-labelled gaps, seen through what an English treebank shows of roles."""
    return gap_examples(sentences, tree_conventions(english, ""))


def universal_lessons(data, matcher):
    samples = {name: sentences[-UNIVERSAL_SENTENCES:] for name, sentences in data.items()}
    return {name: study(sample, UNIVERSAL, matcher) for name, sample in samples.items()}


def borrowing(lesson, others, matcher):
    """A treebank's profile, whose filter also learns a little from other treebanks' examples."""
    if not others:
        return fit_profile(lesson, matcher)
    edges = Examples(
        Counter({example: OWN_WEIGHT * n for example, n in lesson.edges.counts.items()})
    )
    for other in others:
        edges.counts.update(other.edges.counts)
    return replace(
        fit_profile(replace(lesson, edges=Examples()), matcher), edges=edges.fit(200, 40)
    )


def is_in_guidelines(kind):
    """They share content words, but neither function words nor the root."""
    rule, relation = kind.split()
    is_shared = rule in ("dependent", "neighbour", "gap-argument")
    is_function_word = relation in ("aux", "case", "cop", "det", "mark")
    return rule in GUIDELINE_RULES and relation != "root" and not (is_shared and is_function_word)


def universal_profile(lessons, matcher):
    """One filter from all the lessons, with the guidelines' rules and labels."""
    kinds = Counter(kind for lesson in lessons for kind in lesson.conventions.kinds)
    edges, shares = Examples(), {}
    for lesson in lessons:
        edges.counts.update(lesson.edges.counts)
        for look, roles in lesson.conventions.role_shares.items():
            shares.setdefault(look, []).append(roles)
    conventions = Conventions(
        UNIVERSAL,
        kinds=sorted(filter(is_in_guidelines, kinds)),
        templates=GUIDELINE_TEMPLATES,
        relativisers=sorted({w for lesson in lessons for w in lesson.conventions.relativisers}),
        gap_moves=list(GAP_MOVES),
        role_shares={look: _mean_shares(tables) for look, tables in sorted(shares.items())},
    )
    return Profile(conventions, matcher, edges.fit(trees=150, leaves=31), None)


def _mean_shares(tables):
    roles = sorted({role for table in tables for role in table})
    return {r: round(sum(table.get(r, 0) for table in tables) / len(tables), 2) for r in roles}


def with_own_words(universal, sentences):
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
    )
    return replace(universal, conventions=conventions)


def save(profile, name, languages, sources, licence, scores, serves=()):
    folder = BUNDLED / "profiles" / name
    folder.mkdir(parents=True, exist_ok=True)
    files = (treebank_file(source, split) for source in sources for split in ("train", "dev"))
    data = [file.name for file in files if file.exists()]
    settings = {"serves": list(serves), "gap_data": [*COMMERCIAL, "model-labelled English"]}
    manifest = Manifest("profile", FORMATS["profile"], languages, data, licence, scores, settings)
    profile.save(folder, manifest)
    print(name, profile.threshold, scores, flush=True)


def main():
    gc.disable()
    files = [row for row in read_tsv(DATA / "manifest.tsv") if row["file"].startswith("treebanks/")]
    licences = {row["file"].split("/")[1]: row["licence"] for row in files if "-dev" in row["file"]}
    data = {name: sentences_of(name, "train", "dev") for name in treebanks()}
    gaps = {name: gaps_of(data[name]) for name in COMMERCIAL}
    gaps["own"] = own_gaps(data["en_ewt"], gapping_sentences())
    matcher = fit_matcher(gaps.values())

    lessons = universal_lessons({name: data[name] for name in COMMERCIAL}, matcher)
    universal = universal_profile(lessons.values(), matcher)
    save(universal, UNIVERSAL, ["und"], COMMERCIAL, COMMERCIAL_LICENCE, {})
    for language, source in BY_THE_GUIDELINES.items():
        profile = with_own_words(universal, sentences_of(source, "train", "dev"))
        licence = "; ".join(dict.fromkeys([COMMERCIAL_LICENCE, licences[source]]))
        save(profile, language, [language], [source, *COMMERCIAL], licence, {})

    for name, sentences in data.items():
        others = [other for other in COMMERCIAL if other != name]
        lenders = [] if treebank_file(name, "train").exists() else others
        borrowed = [lessons[lender] for lender in lenders]
        # The held-out score must not profit from a matcher that saw this treebank's gaps.
        unseen = fit_matcher(gaps[other] for other in others) if name in gaps else matcher
        profile = borrowing(study(sentences, name, matcher), borrowed, matcher)
        profile.threshold, scores = tune(
            (borrowing(study(rest, name, unseen), borrowed, unseen), part)
            for rest, part in folds(sentences, 3)
        )
        language = name.split("_")[0]
        serves = [] if name in SECOND_TREEBANKS else [language]
        save(profile, name, [language], [name, *lenders], licences[name], scores, serves)
        gc.collect()


if __name__ == "__main__":
    main()
