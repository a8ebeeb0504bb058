"""`multi` on raw text, scored by udeval: python benchmarks/multilingual.py first400|whole"""

import sys
import tempfile
from pathlib import Path

from common import print_table, raw_text, sentences_of, udeval, udvalidate

import udgraph

ENHANCED = """bg_btb cs_cac en_ewt et_edt fi_tdt fr_sequoia it_isdt lt_alksnis lv_lvtb nl_alpino
pl_pdb sk_snk sv_talbanken ta_ttb uk_iu""".split()  # noqa: SIM905
BASIC = ["ar_pud", "ru_gsd"]
COLUMNS = ["Tokens", "Words", "Sentences", "UPOS", "XPOS", "Lemmas", "UAS", "LAS", "CLAS", "MLAS"]
GRAPH_COLUMNS = ["EULAS", "ELAS"]


def parsed(treebank, gold):
    profile = treebank if treebank in ENHANCED else None
    return udgraph.load("multi", language=treebank[:2], profile=profile)(raw_text(gold))


def first400():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "parsed.conllu"
        for treebank in ENHANCED + BASIC:
            gold = sentences_of(treebank, "test")[:400]
            system = parsed(treebank, gold)
            udgraph.write(system, path)
            scores = udeval(gold, system) if treebank in ENHANCED else {}
            rows.append([treebank, scores.get("LAS"), scores.get("ELAS"), len(udvalidate(path))])
    print_table(["Treebank", "LAS", "ELAS", "Validator's errors"], rows, mean=True)


def whole():
    rows = []
    for treebank in sorted(ENHANCED + BASIC):
        gold = sentences_of(treebank, "test")
        scores = udeval(gold, parsed(treebank, gold))
        graphs = [scores[name] if treebank in ENHANCED else None for name in GRAPH_COLUMNS]
        rows.append([treebank, *(scores[name] for name in COLUMNS), *graphs])
    print_table(["Treebank", *COLUMNS, *GRAPH_COLUMNS], rows, mean=True)


if __name__ == "__main__":
    {"first400": first400, "whole": whole}[sys.argv[1]]()
