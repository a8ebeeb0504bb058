"""Coverage-guided fuzzing of a reader, with atheris.

python -m benchmarks.fuzz conllu|text|jsonl|word-order -max_total_time=600 -timeout=10
"""

import contextlib
import sys
import tempfile
from pathlib import Path
from unicodedata import normalize

import atheris

with atheris.instrument_imports(include=["udgraph"]):
    from udgraph.conllu import read, to_conllu
    from udgraph.corpus.read.corpus import read_documents
    from udgraph.enhancement.enhancer import EnhanceOptions, Enhancer
    from udgraph.enhancement.profile import load_profile
    from udgraph.errors import UdgraphError, accepted
    from udgraph.evaluation.scorer import evaluate
    from udgraph.evaluation.study import read_word_orders
    from udgraph.files import read_lines
    from udgraph.framing.frames import frames
    from udgraph.parse.text import passages
    from udgraph.report.draw import svg, terminal

ENHANCER = Enhancer(load_profile("universal"), EnhanceOptions(rules_only=True))
EXAMPLES = Path(__file__).parents[1] / "examples"


def conllu(path):
    sentences = list(read(path, on_invalid=str))
    for sentence in sentences:
        to_conllu(sentence)
    evaluate(sentences, ENHANCER.enhance(sentence.copy() for sentence in sentences))
    for sentence in sentences:
        frames(sentence)
        svg.sentence_svg(sentence)
        terminal.sentence_text(sentence)


def text(path):
    passages.LONGEST_PASSAGE = 30  # So that short inputs get cut.
    lines = list(read_lines(path, 16))
    for mode in (passages.Input.TEXT, passages.Input.LINES):
        texts = [passage.text for passage in accepted(passages.split_passages(lines, mode))]
        assert all(part.strip() for part in texts)
        if texts or "".join(lines).strip():
            assert normalize("NFD", "".join(texts)) == normalize("NFD", "".join(lines))


def jsonl(path):
    list(read_documents(path))


READERS = {
    "conllu": (conllu, (EXAMPLES / "gold.conllu").read_text("utf-8").split("\n\n")),
    "text": (text, ["  It rains. Well, it pours!\r\n\nOne more\tline.  \n"]),
    "jsonl": (jsonl, ['{"id": 1, "text": "It\\u0020rains."}\n\n[{"text": null}]']),
    "word-order": (read_word_orders, ['treebank\torder\nen_ewt\tVO\n"ja_gsd";OV\n']),
}

if __name__ == "__main__":
    reader, seeds = READERS[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, "utf-8")
        file = Path(scratch, "input.jsonl")

        def try_input(data):
            file.write_bytes(data)
            with contextlib.suppress(UdgraphError):
                reader(file)

        atheris.Setup([*sys.argv, corpus], try_input)
        atheris.Fuzz()
