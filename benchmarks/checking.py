"""`check` on planted errors, and its speed: python -m benchmarks.checking planted [dev]|speed

A planted error in a tree is made in its graph too, so that no mere comparison of the two finds it.
`dev` plants in development files, for tuning; the models have seen those.
"""

import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import udgraph
from support.corpora import COMMAND, print_table, sentences_of
from support.planting import ERRORS, IN_GRAPHS, IN_TREES, READ, SENTENCES, found_kinds, plant

RUNS = [
    *(("en_ewt", None), ("en_ewt", "en"), ("fi_tdt", None), ("fi_tdt", "multi")),
    *(("nl_lassysmall", None), ("sk_snk", None), ("sv_talbanken", None)),
]


def planted(split="test"):
    rows, kinds = [], list(dict.fromkeys(IN_TREES + IN_GRAPHS))
    for name, model in RUNS:
        sentences = sentences_of(name, split)[:SENTENCES]
        found, total = found_kinds(sentences, plant(sentences), name, model)
        rows.append([name, model, total, found.total(), *(found[kind] for kind in kinds)])
    counts = Counter((IN_TREES + IN_GRAPHS) * (ERRORS // 10))
    names = (f"{kind.__name__.replace('_', ' ')} ({counts[kind]})" for kind in kinds)
    print_table(["Treebank", "`-m`", "Findings", f"Planted in the first {READ}", *names], rows)


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed():
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "all.conllu")
        udgraph.write(sentences_of("en_ewt", "train", "dev", "test"), path)
        enhancing, checking = (cpu_seconds(c, path, "-l", "en") for c in ("enhance", "check"))
    print_table(
        ["`enhance`, s", "`check`, s", "Ratio"], [[enhancing, checking, checking / enhancing]]
    )


if __name__ == "__main__":
    {"planted": planted, "speed": speed}[sys.argv[1]](*sys.argv[2:])
