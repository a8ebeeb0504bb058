"""How often "he" or "she", as a subject, gets the right referent, by the `Entity` marks of GUM.

The rules were developed on the `train` files. The errors of the `dev` files were read once.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import groupby

import udgraph
from support.corpora import print_table, split_of
from udgraph.conllu.nodes import attribute

PRONOUNS = "he", "she"
BRACKET = re.compile(r"\((\d+)[^()]*(\))?|(\d+)\)")


def mentions(sentence):
    """Each mention's entity, with its words."""
    opened = defaultdict(list)
    for word in sentence.words:
        for opens, is_single, closes in BRACKET.findall(attribute(word.misc, "Entity")):
            if opens:
                opened[opens].append(word.id)
            if (entity := closes or (is_single and opens)) and opened[entity]:
                yield entity, sentence.words[opened[entity].pop() - 1 : word.id]


def name_parts(words):
    """The proper nouns that name a mention itself, unlike "Ann" in "Ann's brother"."""
    ids = {word.id for word in words}
    parts = [word for word in words if word.head not in ids][:1]
    for part in parts:
        relations = ("flat", "appos", "compound") if part.upos == "PROPN" else ("flat", "appos")
        parts += [word for word in words if word.head == part.id and word.deprel in relations]
    return {word.form for word in parts if word.upos == "PROPN"}


def judged(document):
    """For each such pronoun: whether its person has a name, our referent, and if that is right."""
    entities, names = {}, defaultdict(list)
    for sentence in document:
        for entity, words in mentions(sentence):
            if len(words) == 1:
                entities[sentence.sent_id, words[0].id] = entity
            if parts := name_parts(words):
                names[entity].append((parts, "".join(word.form for word in words)))
    for sentence, frames in udgraph.iter_frames(document, "en"):
        referents = {a.head: a.referent for frame in frames for a in frame.arguments}
        for word in sentence.words:
            if word.form.lower() in PRONOUNS and word.deprel.startswith("nsubj"):
                ours = referents.get(str(word.id), "")
                known = names[entities.get((sentence.sent_id, word.id))]
                is_right = any(
                    ours.replace(" ", "") in text and any(part in ours for part in parts)
                    for parts, text in known
                )
                yield sentence, bool(known), ours, is_right


def row(split, errors):
    counts = Counter()
    sentences = [*split_of("en_gum", split), *split_of("en_gumnc", split)]
    for _, document in groupby(sentences, lambda sentence: sentence.doc_id):
        for sentence, is_named, ours, is_right in judged(list(document)):
            counts.update(all=1, named=is_named, ours=bool(ours), right=is_right)
            if errors and not is_right and (ours or is_named):
                print(sentence.sent_id, f"[{ours}]", sentence.text)
    shares = (100 * counts["right"] / counts[total] for total in ("ours", "named", "all"))
    return [split, counts["all"], counts["named"], *shares]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("splits", nargs="*", default=["dev"])
    arguments.add_argument("--errors", action="store_true", help="List the faults.")
    options = arguments.parse_args()
    header = "Files", "Pronouns", "With a name", "Precision", "Recall of those", "Recall of all"
    print_table(header, [row(split, options.errors) for split in options.splits])
