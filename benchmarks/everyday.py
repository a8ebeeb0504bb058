"""A large model on everyday sentences, which have English translations but no trees.

python -m benchmarks.everyday FOLDER MODEL [--sentences N] [--languages CODE,...]

Each language is parsed a line at a time, and then as running text. FOLDER keeps the results, so
that a stopped run goes on, and the verbs with their lemmas, for reading.
"""

import argparse
import json
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

import udgraph
from support.corpora import DATA, print_table
from udgraph.models.choice import choose
from udgraph.models.folder import Folder
from udgraph.parse.model import read_dictionary, read_lexicons

REFERENCE = "large-nc"
"""Whatever the model, lemmas and splits are held against this one's dictionaries and lexicons."""
UNSPACED = ("ja", "zh")
COLUMNS = ["Verb lemmas listed", "Splits ruled out", "With a clause", "One sentence"]
NOTATION = re.compile(r"-?\(\w+\)|-се$|[#_=+\u064b-\u0652]")


class Words:
    """What the treebanks and the dictionary of a language hold."""

    def __init__(self, language):
        choice = choose(REFERENCE, language)
        folder = Folder(choice.path, choice.manifest)
        lexicons = read_lexicons(folder, language).values()
        self.dictionary = read_dictionary(folder, language)
        self.whole = Counter()
        for entry in (entry for lexicon in lexicons for entry in lexicon.entries()):
            self.whole[entry.form.lower()] += entry.times
        self.split = {token for lexicon in lexicons for token in lexicon.expansions}
        readings = (r for lexicon in lexicons for rs in lexicon.expansions.values() for r in rs)
        self.parts = {part for reading in readings for part in reading.split("\t")}

    def is_lemma(self, lemma):
        lemma = NOTATION.sub("", lemma.lower())
        return lemma in self.dictionary.lemmas(lemma)

    def rules_out(self, token, parts):
        """No treebank splits it. Either they have it whole twice, or two of its parts are new."""
        is_new = [part.form.lower() not in self.parts for part in parts]
        return token not in self.split and (self.whole[token] > 1 or sum(is_new) > 1)


def is_one_clause(sentences):
    return len(sentences) == 1 and any("VerbForm=Fin" in word.feats for word in sentences[0].words)


def by_line(parser, lines, gap):
    """For each line, the sentences that overlap it, and whether it is exactly one of them."""
    sentences = parser(gap.join(lines))
    starts = list(accumulate((len(line) + len(gap) for line in lines), initial=0))
    spans = [(s.words[0].start, s.words[-1].end) for s in sentences]
    for start, line in zip(starts, lines, strict=False):
        end = start + len(line)
        found = [s for s, (a, b) in zip(sentences, spans, strict=True) if a < end and b > start]
        yield found, (start, end) in spans


def measure(parsed, is_clause, words):
    sentences = list({id(s): s for found, _ in parsed for s in found}.values())
    verbs = [word for s in sentences for word in s.words if word.upos == "VERB"]
    splits = [
        f"{token.form}>{'+'.join(part.form for part in parts)}"
        for sentence in sentences
        for token, parts in sentence.tokens()
        if len(parts) > 1 and words.rules_out(token.form.lower(), parts)
    ]
    clauses = [line for line, is_wanted in zip(parsed, is_clause, strict=True) if is_wanted]
    has_clause = [
        any(w.upos in ("VERB", "AUX") or "subj" in w.deprel for s in found for w in s.words)
        for found, _ in clauses
    ]
    listed = percent([words.is_lemma(verb.lemma) for verb in verbs]) if words.dictionary else None
    return {
        "scores": [listed, len(splits), percent(has_clause), percent([one for _, one in clauses])],
        "splits": splits,
        "verbs": [f"{verb.form}>{verb.lemma}" for verb in verbs],
    }


def percent(flags):
    return 100 * sum(flags) / len(flags) if flags else None


def results(model, language, most, english):
    rows = (DATA / f"everyday/{language}.tsv").read_text("utf-8").splitlines()
    rows = rows[:: max(len(rows) // most, 1)][:most] if most else rows
    lines, translations = zip(*(row.split("\t") for row in rows), strict=True)
    lines = [line.strip() for line in lines]
    is_clause = [is_one_clause(found) for found, _ in by_line(english, translations, "\n\n")]
    parser, words = udgraph.load(model, language=language, enhance=False), Words(language)
    gaps = "\n\n", "" if language in UNSPACED else " "
    return [measure(list(by_line(parser, lines, gap)), is_clause, words) for gap in gaps]


def main():
    options = argparse.ArgumentParser()
    options.add_argument("folder", type=Path)
    options.add_argument("model")
    options.add_argument("--sentences", type=int, help="of each language, evenly spread")
    options.add_argument("--languages", type=lambda codes: codes.split(","))
    given = options.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    known = choose(given.model, None).manifest.languages
    english, rows = udgraph.load("en-fast", language="en", enhance=False), []
    for language in given.languages or [p.stem for p in sorted(DATA.glob("everyday/*.tsv"))]:
        if language in known:
            path = given.folder / f"{Path(given.model).name}-{language}-{given.sentences}.json"
            if not path.exists():
                found = results(given.model, language, given.sentences, english)
                path.write_text(json.dumps(found, ensure_ascii=False), "utf-8")
            lines, running = json.loads(path.read_text("utf-8"))
            rows.append([language, *lines["scores"], *running["scores"]])
    print_table(["Language", *COLUMNS, *(f"Running: {name}" for name in COLUMNS)], rows, mean=True)


if __name__ == "__main__":
    main()
