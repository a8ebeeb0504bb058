"""English models on text: python -m benchmarks.english MODEL... [--plot FILE.svg]"""

import argparse
from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure

import udgraph
from support.corpora import print_table, raw_text, sentences_of, split_of, udeval, valid_share
from udgraph.deepening.nesting import deepen

METRICS = ["Words", "Sentences", "UPOS", "Lemmas", "UAS", "LAS", "ELAS"]
DEPTHS = (2, 3, 4, 5)
SENTENCES_A_DEPTH = 200
OTHER_ENGLISH = ("en_gumnc", "en_lines", "en_partut")


def one_a_line(parser, gold):
    return parser("\n".join(sentence.text for sentence in gold), "lines")


def right_chains(parser, gold):
    pairs = zip(gold, one_a_line(parser, gold), strict=True)
    return sum(udgraph.compchain(a) == udgraph.compchain(b) for a, b in pairs)


def measure(model, test, natural, deepened):
    parser = udgraph.load(model)
    parsed = parser(raw_text(test))
    official = udeval(test, parsed)
    others = [split_of(name, "dev") for name in OTHER_ENGLISH]
    other_parsed = [parser(raw_text(gold)) for gold in others]
    lines = udgraph.evaluate(test, one_a_line(parser, test))
    chains, by_depth = lines.compchains, lines.arguments_by_depth
    return (
        [*(official[metric] for metric in METRICS), valid_share(parsed, "en")],
        [udeval(*pair)["LAS"] for pair in zip(others, other_parsed, strict=True)],
        [
            *(
                f"{f1:.3f}"
                for f1 in (chains.weighted_f1, *(chains.classes[c].f1 for c in ("RC", "RX")))
            ),
            right_chains(parser, natural),
            *(100 * right_chains(parser, gold) / len(gold) for gold in deepened),
        ],
        [100 * counts.f1 for counts in (lines.arguments, *(by_depth[depth] for depth in "012"))],
    )


def plot(accuracies, path):
    figure = Figure((5.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, values in accuracies.items():
        axes.plot(DEPTHS, values, marker="o", label=name)
    axes.set(
        xlabel="Depth", ylabel="Deepened test sentences\nwith the right chain, %", xticks=DEPTHS
    )
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main():
    options = argparse.ArgumentParser()
    options.add_argument("models", nargs="+")
    options.add_argument("--plot")
    arguments = options.parse_args()
    test = sentences_of("en_ewt", "test")
    dev = [s for name in ("en_gum", "en_gumnc", "en_lines") for s in split_of(name, "dev")]
    natural = [s for s in test + dev if len(udgraph.compchain(s) or "") > 2]
    deepened = [list(islice(deepen(test, depth, 1), SENTENCES_A_DEPTH)) for depth in DEPTHS]
    for depth, sentences in zip(DEPTHS, deepened, strict=True):
        links = [(s, w) for s in sentences for w in s.words if w.deprel in ("ccomp", "xcomp")]
        verbs = {sentence.words[word.head - 1].lemma for sentence, word in links}
        print(f"depth {depth}: {len(sentences)} sentences, {len(verbs)} governing verbs")
    results = {Path(m).name: measure(m, test, natural, deepened) for m in arguments.models}
    headers = (
        [*METRICS, "Valid"],
        OTHER_ENGLISH,
        ["Weighted F1", "RC", "RX", f"Of {len(natural)} natural", *(f"Depth {d}" for d in DEPTHS)],
        ["Arguments", "Depth 0", "Depth 1", "Depth 2"],
    )
    for index, header in enumerate(headers):
        print_table(["Model", *header], [[name, *rows[index]] for name, rows in results.items()])
    if arguments.plot:
        plot({name: rows[2][-len(DEPTHS) :] for name, rows in results.items()}, arguments.plot)


if __name__ == "__main__":
    main()
