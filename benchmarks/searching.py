"""Search beside its peers, and the UCxn rules on EWT: python -m benchmarks.searching [PYTHON]

PYTHON is an interpreter that has treesearch-ud, which needs Python 3.12.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import udgraph
from support.corpora import COMMAND, print_table, sentences_of, trees_only
from support.processes import run
from support.ucxn import found_by_rules, marked, ucxn_rules

COPIES = 4
"""Of EWT, which makes a million words."""
UDAPI = "import sys, udapi; udapi.Document(sys.argv[1])"
# Reading a few trees at a time spares Udapi the collector's work on a whole corpus.
UDAPI_STREAMING = """
import sys
from udapi.block.read.conllu import Conllu
from udapi.core.document import Document
reader = Conllu(files=sys.argv[1], bundles_per_doc=100)
while not reader.finished:
    reader.apply_on_document(Document())
"""
TREESEARCH = """
import sys, treesearch
print(sum(1 for _ in treesearch.search(sys.argv[2], treesearch.compile_query(sys.argv[1]))))
"""
REQUESTS = {
    "a rare lemma": (
        'pattern { V [lemma="bloom"|"persuade"]; V -> D }',
        'MATCH { V [lemma="bloom" | lemma="persuade"]; D []; V -> D; }',
    ),
    "a subject after its head": (
        "pattern { V -[nsubj]-> S; V << S }",
        "MATCH { V []; S []; V -[nsubj]-> S; V << S; }",
    ),
}


def constructions(sentences):
    found, expected = found_by_rules(sentences), marked(sentences)
    names = sorted(found)
    rows = [[n, len(expected[n]), len(found[n]), len(found[n] & expected[n])] for n in names]
    rows.append(["all", *(sum(row[column] for row in rows) for column in (1, 2, 3))])
    print_table(["Construction", "Marked in EWT", "Found", "Both"], rows)
    for name in names:
        for place in sorted(found[name] ^ expected[name]):
            print(name, *place, "is not marked" if place in found[name] else "is not found")


def counting(request, corpus, *options):
    return [*COMMAND, "search", request, corpus, "--count", *options]


def speed(corpus, small, trees, peer_python):
    readers = [run([sys.executable, "-c", code, corpus]).cpu for code in (UDAPI, UDAPI_STREAMING)]
    udapi = min(readers)
    print(f"\nUdapi reads it in {readers[0]:.1f} s whole, and in {readers[1]:.1f} s as a stream.")
    rows = []
    for name, (request, query) in REQUESTS.items():
        commands = [counting(request, corpus)]
        if peer_python:
            commands.append([peer_python, "-c", TREESEARCH, query, trees])
        counts = {subprocess.check_output(command, text=True).strip() for command in commands}
        ratios = [udapi / run(command).cpu for command in commands]
        rows.append([name, " or ".join(sorted(counts)), *ratios, *[None] * (not peer_python)])
    times = sorted((run(counting(r.request, corpus)).cpu, r.name) for r in ucxn_rules())
    for rank, (seconds, name) in (("median", times[len(times) // 2]), ("slowest", times[-1])):
        rows.append([f"the {rank} UCxn request ({name})", None, udapi / seconds, None])
    print_table(["Times as fast as Udapi reads", "Matches", "udgraph", "treesearch-ud"], rows)
    request = REQUESTS["a subject after its head"][0]
    sizes = [run([*COMMAND, "search", request, path]).megabytes for path in (small, corpus)]
    print(f"\nPeak memory: {sizes[0]:.0f} MB for one copy of EWT, {sizes[1]:.0f} MB for {COPIES}.")


def main():
    sentences = sentences_of("en_ewt", "train", "dev", "test")
    constructions(sentences)
    with tempfile.TemporaryDirectory() as folder:
        corpus, small, trees = (Path(folder, f"{name}.conllu") for name in ("all", "one", "trees"))
        udgraph.write(trees_only(sentences), trees)  # treesearch-ud refuses a file with DEPS.
        trees.write_bytes(trees.read_bytes() * COPIES)
        udgraph.write(sentences, small)
        corpus.write_bytes(small.read_bytes() * COPIES)
        speed(corpus, small, trees, sys.argv[1] if len(sys.argv) > 1 else None)


if __name__ == "__main__":
    main()
