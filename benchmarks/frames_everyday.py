"""Denials, questions and passives in 41 languages, against what their English translations show.

The word lists were developed on the even lines of each file, and the odd lines were held out.
"""

import argparse
import re
from pathlib import Path

import udgraph
from support.corpora import DATA, print_table

EVERYDAY = DATA / "everyday"
PARTS = {"development": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}
TESTS = "denials", "questions", "passives"
LONGEST = 8
"""In English words. A longer sentence has several clauses, and is translated more freely."""
DENIAL = re.compile(
    r"(?i)n['’]t\b|\b(not|never|no|nobody|nothing|none|nowhere|neither|cannot)\b(?!,)"
)


def parsed(texts, model, language, file):
    """One sentence for each text. With a file, a later run does not parse again."""
    if file and file.exists():
        return list(udgraph.read(file))
    sentences = [found[0] for found in udgraph.load(model, language=language).pipe(texts, "lines")]
    if file:
        udgraph.write(sentences, file)
    return sentences


def cases(language, options):
    """Each short sentence of the chosen part, with its frames and its parsed translation."""
    lines, folder = (EVERYDAY / f"{language}.tsv").read_text("utf-8").splitlines(), options.cache
    texts, translations = zip(*(line.split("\t") for line in lines), strict=True)
    sentences = parsed(texts, options.model, language, folder and folder / f"{language}.conllu")
    english = parsed(translations, "en-fast", "en", folder and folder / f"{language}-en.conllu")
    for sentence, translation in list(zip(sentences, english, strict=True))[PARTS[options.part]]:
        if len(translation.text.split()) <= LONGEST:
            yield sentence, udgraph.frames(sentence, language), translation


def judged(frames, translation):
    """For each test that applies: whether the translation has it, and whether a frame does."""
    is_question = "?" in translation.text
    yield "questions", is_question, any(frame.question for frame in frames)
    is_passive = any(word.deprel == "aux:pass" for word in translation.words)
    yield "passives", is_passive, any(frame.passive for frame in frames)
    if not is_question:
        yield "denials", bool(DENIAL.search(translation.text)), any(f.negated for f in frames)


def share(flags):
    return 100 * sum(flags) / len(flags) if flags else None


def row(language, options):
    outcomes = {(test, truth): [] for test in TESTS for truth in (True, False)}
    for sentence, frames, translation in cases(language, options):
        for test, truth, ours in judged(frames, translation):
            outcomes[test, truth].append(ours)
            if test == options.errors and truth != ours:
                print(language, "misses" if truth else "adds", sentence.text, "|", translation.text)
    return [language, len(outcomes["denials", True]), *map(share, outcomes.values())]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("languages", nargs="*")
    arguments.add_argument("--model", default="large-nc")
    arguments.add_argument("--part", choices=PARTS, default="held-out")
    arguments.add_argument("--cache", type=Path, help="A folder that keeps the parsed sentences.")
    arguments.add_argument("--errors", choices=TESTS, help="List the sentences that disagree.")
    options = arguments.parse_args()
    languages = options.languages or sorted(file.stem for file in EVERYDAY.glob("*.tsv"))
    header = [f"{test}: {name}" for test in TESTS for name in ("% found", "% of others")]
    rows = [row(language, options) for language in languages]
    print_table(["Language", "Denials", *header], rows, mean=True)
