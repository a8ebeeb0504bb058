"""The multilingual models on raw text, by the installed command, scored by udeval.

python -m benchmarks.multilingual FOLDER MODEL... [--words N] [--treebanks NAME,...]

FOLDER keeps each result, so that a stopped run goes on. --words scores a sample of each test file.
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import fmean

import udgraph
from support.corpora import COMMAND, print_table, raw_text, reference, split_of, udeval, udvalidate
from udgraph.models.choice import choose
from udgraph.parallel import batched

ENHANCED = """bg_btb cs_cac en_ewt et_edt fi_tdt fr_sequoia it_isdt lt_alksnis lv_lvtb nl_alpino
pl_pdb sk_snk sv_talbanken ta_ttb uk_iu""".split()  # noqa: SIM905
PAPER = sorted([*ENHANCED, "ar_padt", "ru_gsd"])
FURTHER = """be_hse ca_ancora da_ddt de_gsd el_gdt es_gsd eu_bdt fa_seraji gl_treegal he_iahltwiki
hi_hdtb hr_set hu_szeged id_gsd ja_gsd ko_gsd no_bokmaal pt_bosque ro_rrt sl_ssj sr_set tr_boun
ur_udtb vi_vtb zh_gsdsimp""".split()  # noqa: SIM905
COLUMNS = [
    "Words",
    "Sentences",
    "UPOS",
    "UFeats",
    "Lemmas",
    "Verb lemma errors",
    "LAS",
    "MLAS",
    "ELAS",
]
RUN_WORDS = 500


def sample(sentences, words):
    """Runs of sentences, evenly spread over the file, each of which starts a paragraph."""
    runs = list(batched(sentences, lambda sentence: len(sentence.words), RUN_WORDS))
    if not words or len(runs) <= (count := words // RUN_WORDS):
        return sentences
    chosen = [runs[index * len(runs) // count] for index in range(count)]
    for run in chosen:
        run[0].comments.insert(0, "# newpar")
    return [sentence for run in chosen for sentence in run]


def score(model, treebank, words, folder):
    """None if the model lacks the language."""
    manifest = choose(model, None).manifest
    if treebank[:2] not in manifest.languages:
        return None
    result = folder / f"{Path(model).name}-{treebank}-{words or 'whole'}.json"
    if not result.exists():
        gold, parsed = sample(split_of(treebank, "test"), words), result.with_suffix(".conllu")
        command = [*COMMAND, "parse", "-m", model, "-l", treebank, "-o", parsed]
        subprocess.run(command, input=raw_text(gold).encode(), check=True)
        scores = udeval(gold, udgraph.read(parsed)) | {"errors": len(udvalidate(parsed))}
        scores["Verb lemma errors"] = verb_lemma_errors(gold, udgraph.read(parsed))
        result.write_text(json.dumps(scores))
    found = [t for t in manifest.treebanks.values() if t["language"] == treebank[:2]]
    return json.loads(result.read_text()) | {
        "trained": sum(t["parser_words"] for t in found),
        "learned": treebank in manifest.treebanks,
    }


def verb_lemma_errors(gold, system):
    """In per cent of the gold verbs that the system found as words."""

    def placed(sentences):
        place = 0
        for token, words in (pair for sentence in sentences for pair in sentence.tokens()):
            yield from (((place, len(token.form), n), word) for n, word in enumerate(words))
            place += len("".join(token.form.split()))

    found = dict(placed(system))
    verbs = [(w, found[at]) for at, w in placed(gold) if w.upos == "VERB" and at in found]
    return 100 * fmean(verb.lemma not in ("_", word.lemma) for verb, word in verbs)


def heinecke(treebank):
    """The official scores of his system."""
    for row in reference("iwpt-results.tsv"):
        is_his = row["year"] == "2020" and "heinecke" in row["system"].lower()
        if is_his and row["Treebank"].lower().endswith("-" + treebank.partition("_")[2]):
            return {name: float(row[name]) for name in ("LAS", "ELAS")}
    return {}


def cells(treebank, scores, columns):
    has_graphs = treebank in ENHANCED
    return [(scores or {}).get(name) if name != "ELAS" or has_graphs else None for name in columns]


def table(treebanks, results):
    """The first model in full, and the others' LAS."""
    (first, *others), rows = results, []
    peer = ["LAS", "ELAS"] if treebanks[0] in PAPER else []
    columns = COLUMNS if peer else COLUMNS[:-1]
    for treebank in treebanks:
        row = [treebank, thousands(results[first][treebank])]
        row += cells(treebank, results[first][treebank], columns)
        row += cells(treebank, heinecke(treebank), peer)
        for scores in (results[model][treebank] for model in others):
            row += [thousands(scores), scores and scores["LAS"]]
        rows.append(row)
    header = ["Treebank", "Trained on", *columns, *(f"His {name}" for name in peer)]
    for model in others:
        header += [f"`{Path(model).name}`: trained on", "Its LAS"]
    print_table(header, rows, mean=True)


def thousands(scores):
    """The words of the language. A star marks a model that never saw the treebank."""
    return scores and f"{scores['trained'] / 1000:.0f}k{'' if scores['learned'] else '*'}"


def main():
    options = argparse.ArgumentParser()
    options.add_argument("folder", type=Path)
    options.add_argument("models", nargs="+")
    options.add_argument("--words", type=int)
    options.add_argument("--treebanks", default=",".join(PAPER + FURTHER))
    given = options.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    treebanks = given.treebanks.split(",")
    results = {
        model: {name: score(model, name, given.words, given.folder) for name in treebanks}
        for model in given.models
    }
    for is_papers in (True, False):
        if group := [name for name in treebanks if (name in PAPER) == is_papers]:
            table(group, results)
    first = results[given.models[0]]
    for model, found in results.items():
        print(f"\n{model}: {sum(s['errors'] for s in found.values() if s)} errors of the validator")
        gaps = [first[name]["LAS"] - s["LAS"] for name, s in found.items() if s and s["learned"]]
        if found is not first:
            over = sum(gap > 1 for gap in gaps)
            print(f"{fmean(gaps):.2f} LAS behind on its {len(gaps)} treebanks; over 1 on {over}")


if __name__ == "__main__":
    main()
