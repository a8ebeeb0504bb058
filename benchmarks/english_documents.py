"""English models on real documents: python -m benchmarks.english_documents MODEL... [PART...]

The parts are layout, gapping and lemmas. Prose comes from the last tenth of each file of text, and
headlines and items are short sentences of en_gumnc without their stops.
"""

import lzma
import random
import re
import sys
import textwrap

import udgraph
from benchmarks.enhancer_folds import gap_counts, has_gap, is_remnant
from recipes.english.teaching import text_files
from recipes.gapping_sentences import gapping_sentences
from support.corpora import REPOSITORY, print_table, split_of
from udgraph.conllu import Sentence, Word

TRIALS = 150
ABBREVIATED = [
    "The ratio is given in Eqs. 4 and 5 of the appx. below.",
    "Turn to pg. 12 and read para. 3 aloud.",
    "It weighs approx. ten lbs. more than the std. model.",
    "See Tab. 2, col. 3, for the avg. price.",
    "The dept. head met Prof. Okoro on Sept. 3 at 5 p.m. in the lab.",
    "Results appear in Sect. 4 and are discussed in Chs. 6 and 7.",
    "Add 2 tbsp. oil and 1 tsp. salt to the pan.",
    "The case is cited in vol. 3, no. 2, pp. 14 to 19.",
    "Our asst. manager handles the misc. expenses.",
    "Smith et al. found the same effect, cf. Fig. 9.",
]


def held_out_paragraphs():
    texts = (lzma.decompress(path.read_bytes()).decode() for path in text_files())
    lines = (line for text in texts for line in text[len(text) * 9 // 10 :].splitlines()[1:])
    return [line for line in lines if line.strip()]


def layouts(parser):
    """By kind: texts, each with the sentences that it should give."""
    choices, paragraphs = random.Random(1), held_out_paragraphs()
    prose = choices.sample([p for p in paragraphs if 200 < len(p) < 500], TRIALS)
    parsed = [[sentence.text for sentence in own] for own in parser.pipe(prose)]
    plain = [s for own in parsed for s in own if re.fullmatch(r"[A-Z][\w ,]{20,200}[a-z0-9]\.", s)]
    short = [s.text for name in ("dev", "train") for s in split_of("en_gumnc", name)]
    short = [
        text.rstrip(".") for text in short if re.fullmatch(r"[A-Z][\w ,’'-]{12,50}\w\.?", text)
    ]
    names = [f"By {name}" for p in paragraphs for name in re.findall(r"by ([A-Z]\w+ [A-Z]\w+)", p)]

    def trials(make):
        return [
            make(*choices.choices(plain, k=2), *choices.sample(short, 3)) for _ in range(TRIALS)
        ]

    def lines(*parts):
        return "\n".join(parts), parts

    def wrapped(text):
        return textwrap.fill(
            text, choices.randint(45, 100), break_on_hyphens=False, break_long_words=False
        )

    return {
        "Hard-wrapped prose": [(wrapped(p), own) for p, own in zip(prose, parsed, strict=True)],
        "A note mark": trials(
            lambda a, b, *_: (f"{a}[{len(a) % 30}] {b}", (f"{a}[{len(a) % 30}]", b))
        ),
        "A headline": trials(lambda a, b, h, *_: (f"{h}\n{a} {b}", (h, a, b))),
        "A headline, wrapped prose": trials(
            lambda a, b, h, *_: (f"{h}\n" + wrapped(f"{a} {b}"), (h, a, b))
        ),
        "A headline and byline": trials(lambda a, _, h, *__: lines(h, choices.choice(names), a)),
        "A Markdown heading": trials(lambda a, _, h, *__: lines(f"## {h}", a)),
        "A list": trials(lambda _, __, *items: lines(*(f"- {item}" for item in items))),
        "A numbered list": trials(
            lambda _, __, *i: lines(*(f"{n}. {x}" for n, x in enumerate(i, 1)))
        ),
        "Abbreviations": [(sentence, [sentence]) for sentence in ABBREVIATED],
    }


def layout(parser):
    for kind, trials in layouts(parser).items():
        results = zip(trials, parser.pipe(text for text, _ in trials), strict=True)
        right = sum(list(wanted) == [s.text for s in found] for (_, wanted), found in results)
        yield f"{kind}, % of {len(trials)} cut right", 100 * right / len(trials)
    paragraphs = held_out_paragraphs()
    pattern = r"(?:^|(?<=[.!?] ))[^.!?]*\b[Ii]ts\b[^.!?]*[.!?]"
    with_its = [sentence for p in paragraphs for sentence in re.findall(pattern, p)]
    tokens = (t for own in parser.pipe(with_its) for s in own for t in s.multiword_tokens)
    yield f'"its" split, in {len(with_its)} sentences', sum(t.form.lower() == "its" for t in tokens)
    words = [w for p in paragraphs[::9] for w in re.findall(r"(?<= )[a-z]{8,}(?= )", p)][:300]
    broken = [
        f"It is {word[:cut]}-\n{word[cut:]} now." for word in words for cut in [len(word) // 2]
    ]
    whole = sum(len(own[0].words) == 5 for own in parser.pipe(broken))
    yield f"A broken word, % of {len(broken)} whole", 100 * whole / len(broken)


def words_of(sentences):
    return [Sentence([Word(word.id, word.form) for word in s.words]) for s in sentences]


def gapping(parser):
    clear = gapping_sentences(REPOSITORY / "benchmarks" / "gapping_test.txt")
    for sentence in clear:
        sentence.words[0].form = sentence.words[0].form[0].upper() + sentence.words[0].form[1:]
    gum = split_of("en_gumnc", "train") + split_of("en_gumnc", "dev")
    for name, gold in (("clear cases", clear), ("of `en_gumnc`", list(filter(has_gap, gum)))):
        counts = gap_counts(gold, parser.reparse(words_of(gold)), is_remnant)
        yield f"Remnants' F1, {len(gold)} {name}", 100 * counts.f1
    # Not the `dev` files, on which the parser's doubt of an `orphan` was tuned.
    ordinary = split_of("en_ewt", "test") + split_of("en_gumnc", "train")[::3]
    ordinary = [
        s for s in ordinary if not s.empty_nodes and all(w.deprel != "orphan" for w in s.words)
    ]
    false = sum(bool(sentence.empty_nodes) for sentence in parser.reparse(words_of(ordinary)))
    yield f"False gaps in {len(ordinary):,} ordinary sentences", false


def lemmas(parser):
    """Only with words that the treebanks of training lack."""
    seen = {
        w.form.lower() for n in ("en_ewt", "en_gum") for s in split_of(n, "train") for w in s.words
    }
    gold = split_of("en_gumnc", "dev") + split_of("en_partut", "dev")
    pairs = [
        (word.lemma, found.lemma)
        for sentence, parsed in zip(gold, parser.reparse(gold), strict=True)
        for word, found in zip(sentence.words, parsed.words, strict=True)
        if word.form.lower() not in seen and word.upos in ("NOUN", "VERB", "ADJ")
    ]
    yield (
        f"Lemmas of {len(pairs)} unseen words, %",
        100 * sum(a == b for a, b in pairs) / len(pairs),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (layout, gapping, lemmas)}
    models = [argument for argument in sys.argv[1:] if argument not in parts]
    chosen = [part for name, part in parts.items() if name in sys.argv] or parts.values()
    results = [dict(row for part in chosen for row in part(udgraph.load(m))) for m in models]
    print_table(["", *models], [[name, *(own[name] for own in results)] for name in results[0]])
