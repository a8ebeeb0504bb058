"""Writes the files that `en` and `en-fast` learn from, beside the treebanks."""

from itertools import islice

import udgraph
from recipes.english.clauses import after_passive_relatives, bare_clauses
from recipes.english.gaps import gapped
from recipes.english.teaching import governors, label, paragraphs_of, text_files
from recipes.english.variety import varied
from udgraph.deepening.nesting import deepen

KINDS = "varied", "deepened", "gapped", "clauses", "taught"
DEEPENED = {2: 400, 3: 250, 4: 150, 5: 100}
"""How many sentences of each depth."""
GAPPED, BARE_GAPPED, RELATIVES = 2400, 1800, 600


def write_files(paths, ewt_file, gum_file, teacher, most=None):
    """Write a file for each of the `KINDS`. A trial takes at `most` so many of anything."""
    ewt, gum = list(udgraph.read(ewt_file)), list(udgraph.read(gum_file))
    taught = taught_sentences(teacher, governors(ewt + gum), most)
    deep = [sentence for sentence in taught if len(udgraph.compchain(sentence) or "") > 2]
    contents = [
        varied(ewt),
        (s for depth, count in DEEPENED.items() for s in islice(deepen(ewt, depth, 1), count)),
        islice(gapped(ewt + gum + taught), GAPPED),
        rare_clauses(ewt + gum + taught),
        taught + deep,
    ]
    for path, sentences in zip(paths, contents, strict=True):
        udgraph.write(islice(sentences, most), path)


def rare_clauses(sentences):
    yield from islice(gapped(bare_clauses(sentences)), BARE_GAPPED)
    yield from islice(after_passive_relatives(sentences), RELATIVES)


def taught_sentences(teacher, verbs, most):
    """The teacher's labels are kept beside it, a file at a time, so that a stopped run goes on."""
    folder = teacher.with_name("labels")
    folder.mkdir(exist_ok=True)
    sentences = []
    for text in text_files():
        name = text.name.partition(".")[0]
        if not (path := folder / f"{name}.conllu").exists():
            lines = paragraphs_of(text)[: most and most // 10]
            udgraph.write(label(teacher, name, lines, verbs), path)
        sentences += udgraph.read(path)
    return sentences
