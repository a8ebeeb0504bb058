"""How well languages are told: python -m benchmarks.languages dev|test [--lingua]

`dev` has the English dev files and the odd lines of the everyday sentences, on which the priors
were tuned. `test` has the English test files and the even lines.
"""

import argparse
import time
from collections import Counter

from support.corpora import DATA, print_table, raw_text, split_of
from udgraph.models.choice import Chooser
from udgraph.models.identification import LanguageIdentifier

FEWEST_WORDS = 5
UNSPACED = ("ja", "zh")
"""Their sentences are measured by the words of the English translation."""


def everyday(split):
    """Each sentence that is long enough, with its language."""
    for path in sorted(DATA.glob("everyday/*.tsv")):
        for line in path.read_text("utf-8").splitlines()[split == "test" :: 2]:
            text, english = line.split("\t")[:2]
            if len((english if path.stem in UNSPACED else text).split()) >= FEWEST_WORDS:
                yield path.stem, text


def english_files(split):
    """The paragraphs of each English file."""
    paths = sorted(DATA.glob(f"*/en_*/en_*-ud-{split}.conllu.xz"))
    return [raw_text(split_of(path.parent.name, split)).strip().split("\n\n") for path in paths]


def lingua():
    from lingua import LanguageDetectorBuilder

    detector = LanguageDetectorBuilder.from_all_languages().build()
    same = {"nb": "no", "nn": "no", "bs": "hr"}

    def tell(paragraphs):
        found = map(detector.detect_language_of, paragraphs)
        codes = (one.iso_code_639_1.name.lower() if one else "en" for one in found)
        return [same.get(code, code) for code in codes]

    return tell


def measure(name, tell, sentences, files):
    started = time.process_time()
    told = [(language, tell([text])[0]) for language, text in sentences]
    in_file = [language for paragraphs in files for language in tell(paragraphs)]
    alone = [tell([paragraph])[0] for paragraphs in files for paragraph in paragraphs]
    errors = Counter(f"{meant} as {found}" for meant, found in told if meant != found)
    return [
        name,
        100 - 100 * errors.total() / len(told),
        *(100 - 100 * languages.count("en") / len(languages) for languages in (in_file, alone)),
        time.process_time() - started,
        ", ".join(f"{error} ({count})" for error, count in errors.most_common(3)),
    ]


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("split", choices=["dev", "test"])
    options.add_argument("--lingua", action="store_true", help="needs lingua-language-detector")
    arguments = options.parse_args()
    sentences, files = list(everyday(arguments.split)), english_files(arguments.split)
    print(f"{len(sentences):,} everyday sentences, {sum(map(len, files)):,} English paragraphs")
    tellers = {"udgraph": LanguageIdentifier(Chooser()).languages}
    if arguments.lingua:
        tellers["lingua"] = lingua()
    header = "Everyday right", "English lost, in its file", "English lost, alone", "CPU seconds"
    rows = (measure(name, tell, sentences, files) for name, tell in tellers.items())
    print_table(["", *header, "Commonest errors"], rows)
