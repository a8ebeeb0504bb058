"""English lemmas and irregular forms, from WordNet 3.0 (Debian's `wordnet-base`)."""

import os
import re
from collections import defaultdict
from pathlib import Path

WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
LICENCE_LINES = 29
KINDS = {"verb": "VERB", "noun": "NOUN", "adj": "ADJ"}


def feats_of(form, upos):
    if upos == "NOUN":
        return "Number=Plur"
    if upos == "ADJ":
        return "Degree=Sup" if form.endswith("st") else "Degree=Cmp"
    if form.endswith("ing"):
        return "_"
    return "Tense=Pres" if form.endswith("s") and form != "was" else "Tense=Past"


def regular_forms(lemma, upos):
    """Apart from those that double a consonant, which WordNet lists."""
    has_y = re.search("[^aeiou]y$", lemma)
    stem = lemma[:-1] + "i" if has_y else lemma.removesuffix("e")
    takes_e = has_y or re.search("(s|x|z|ch|sh)$", lemma)
    if upos != "ADJ":
        yield stem + "es" if takes_e else lemma + "s"
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", lemma):
        return
    if upos == "VERB":
        yield from (stem + "ed", re.sub("(?<![eoy])e$", "", lemma) + "ing")
    elif upos == "ADJ":
        yield from (stem + "er", stem + "est")


def is_strong(form, upos):
    return upos == "VERB" and not form.endswith(("ed", "ing", "s"))


def ranks_of(name):
    """For each lemma, how many of its senses were met in text, how many it has, and its length."""
    rows = map(str.split, (WORDNET / f"index.{name}").read_text().splitlines()[LICENCE_LINES:])
    ranks = {row[0]: (int(row[5 + int(row[3])]), int(row[2]), len(row[0])) for row in rows}
    return {lemma: rank for lemma, rank in ranks.items() if lemma.isalpha() and len(lemma) > 1}


def rows():
    """Every lemma, every irregular form, and each regular form that two lemmas could have."""
    for name, upos in KINDS.items():
        ranks, irregular, regular = ranks_of(name), {}, defaultdict(list)
        for form, *bases in map(str.split, (WORDNET / f"{name}.exc").read_text().splitlines()):
            if form.isalpha() and form not in bases:
                irregular.setdefault(form, []).extend(filter(str.isalpha, bases))
        strong = {bases[0] for form, bases in irregular.items() if bases and is_strong(form, upos)}
        for lemma in ranks:
            bases = [ranks.get(base, (0, 0)) for base in irregular.get(lemma, ())]
            if upos != "NOUN" or all(base[:2] <= ranks[lemma][:2] for base in bases):  # Not "oxen".
                yield lemma, lemma, upos, "_"
            for form in regular_forms(lemma, upos):
                if lemma not in strong or not form.endswith("ed"):
                    regular[form].append(lemma)
        shared = {
            f: lemmas
            for f, lemmas in regular.items()
            if len(lemmas) > 1 or lemmas[0].endswith("ie")
        }
        for lemmas in shared.values():
            lemmas.sort(key=ranks.get, reverse=True)
        for form, lemmas in (shared | irregular).items():
            if lemmas:
                lemma = next((base for base in lemmas if base in ranks), lemmas[0])
                yield form, lemma, upos, feats_of(form, upos)


def write_word_list(path):
    path.write_text("".join("\t".join(row) + "\n" for row in rows()), "utf-8")
