"""Has the teacher label English prose. The last tenth of each file is left for benchmarks."""

import lzma
import random
from collections import Counter
from itertools import chain, pairwise

from support.corpora import DATA
from udgraph.models.manifest import Manifest
from udgraph.parallel import batched
from udgraph.parse.native import NativeBackend, open_model, stretches_of

SHORTEST, LONGEST = 3, 55
SHARES = {"gap": 0.25, "github_policies": 0.2, "openstax_psychology": 0.3, "rust_book": 0.3}
"""How much of a file's sentences are labelled, beside those that may be deep."""
USUAL_SHARE = 0.45
BATCH_WORDS = 4000


def paragraphs_of(path):
    """All that lie within the first nine tenths, whether by characters or by lines."""
    text = lzma.decompress(path.read_bytes()).decode()
    lines = text[: len(text) * 9 // 10].splitlines()[: text.count("\n") * 9 // 10][:-1]
    return [line for line in lines if line.strip()]


def governors(sentences):
    """The forms that often take a clause."""
    seen = Counter(w.form.lower() for s in sentences for w in s.words)
    links = [(s, w) for s in sentences for w in s.words if w.deprel in ("ccomp", "xcomp")]
    taking = Counter(s.words[w.head - 1].form.lower() for s, w in links)
    return {form for form, count in taking.items() if count > 1 and count > 0.3 * seen[form]}


def label(teacher, name, paragraphs, verbs):
    """The parses of a sample of a text. A sentence with two of the verbs may be deep."""
    backend = NativeBackend(open_model(teacher, Manifest.read(teacher, "parser")), "en_ewt")
    choices, share = random.Random(name), SHARES.get(name, USUAL_SHARE)
    chosen = [
        stretch
        for lines in batched(paragraphs, len, 100_000)
        for tokens in backend.tokens(lines)
        for stretch in stretches_of(tokens)
        if SHORTEST <= len(stretch) <= LONGEST
        if choices.random() < share or sum(token.form.lower() in verbs for token in stretch) > 1
    ]
    for batch in batched(chosen, len, BATCH_WORDS):
        for sentence in chain.from_iterable(backend.parse_stretches(batch)):
            sentence.comments = ["# synthetic = yes"]
            yield spaced(sentence)


def spaced(sentence):
    """Near enough for the sentences that are made from this one."""
    tokens = [token for token, _ in sentence.tokens()]
    for token, following in pairwise(tokens):
        if following.form in ",.;:!?)%-" or token.form in "($-":
            token.misc = "SpaceAfter=No"
    return sentence


def text_files():
    return sorted(DATA.glob("text/en/*.txt.xz"))
