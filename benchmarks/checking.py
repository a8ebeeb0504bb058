"""How well `check` does: python -m benchmarks.checking planted|corrected [tuning]|valid|speed

`planted` counts planted errors, and `corrected` the errors of UD 2.2 that a later release has
corrected. With `tuning`, they use the files on which the ranking was tuned. `valid` gives the
suggested corrections to the official validator.
"""

import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import udgraph
from support import planting
from support.corpora import COMMAND, print_table, sentences_of, split_of
from support.revisions import CORRECTED, Revision
from udgraph.checking.corrections import changed

FIRST = 100


def planted(purpose="measuring"):
    rows = []
    for treebank, splits, profile, model in planting.PLANTED[purpose]:
        rows.append([treebank, profile, model])
        clean = planting.to_plant_in(treebank, splits)
        for kinds in (planting.LABELS_AND_EDGES, planting.MIXED):
            sentences = [sentence.copy() for sentence in clean]
            errors = planting.plant(sentences, kinds)
            findings = udgraph.check(sentences, profile, model=model)
            found = planting.found_kinds(sentences, errors, findings)
            in_graphs = sum(found[kind] for kind in planting.IN_GRAPHS)
            rows[-1].append(f"{found.total()} ({found.total() - in_graphs} + {in_graphs})")
    print_table(["Treebank", "`-l`", "`-m`", "Labels and edges", "Mixed"], rows)


def verdicts(findings, revision):
    """Each finding that a later release can judge, and whether that release changed its cell."""
    for finding in findings:
        if isinstance(finding.word, int):
            word = finding.sentence.words[finding.word - 1]
            if (is_changed := revision.is_corrected(word, finding.column)) is not None:
                yield finding, is_changed


def corrected(purpose="measuring"):
    rows = []
    for treebank, split, model in CORRECTED[purpose]:
        revision = Revision(treebank, split)
        findings = udgraph.check(revision.old, treebank[:2], model=model)
        judged = list(verdicts(findings, revision))[:FIRST]
        counts = [sum(is_changed for _, is_changed in judged[:first]) for first in (30, FIRST)]
        by_chance = round(sum(revision.rate(finding.column) for finding, _ in judged))
        rows.append([f"{treebank} {split}", model, *counts, by_chance])
    print_table(["UD 2.2", "`-m`", "Of the first 30", f"Of the first {FIRST}", "By chance"], rows)


def validator_errors(sentences, language):
    """How many errors the official validator finds in each sentence, up to level 5."""
    for number, sentence in enumerate(sentences):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.text}"]
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", language, "--max-err", "0"]
    text = "".join(sentence.to_conllu() for sentence in sentences)
    run = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    return Counter(re.findall(r"Sent (\d+)\]: \[L\d (?!WARNING)", run.stdout + run.stderr))


def valid():
    """Only treebanks whose labels are all registered: Sequoia's `:enh` fails wherever it stands."""
    rows = []
    for treebank, model in (("en_ewt", "en-fast"), ("fi_tdt", None), ("de_gsd", None)):
        language = treebank[:2]
        findings = udgraph.check(split_of(treebank, "test"), language, model=model)[: planting.READ]
        before = validator_errors([f.sentence.copy() for f in findings], language)
        after = validator_errors([changed(f.sentence, f.changes) for f in findings], language)
        rows.append([treebank, model, len(findings), len(after - before)])
    print_table(["Treebank", "`-m`", "Suggestions", "That add an error"], rows)


def cpu_seconds(*arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed():
    rows = []
    for splits in (["test"], ["train", "dev", "test"]):
        with tempfile.TemporaryDirectory() as folder:
            path, sentences = str(Path(folder) / "all.conllu"), sentences_of("en_ewt", *splits)
            udgraph.write(sentences, path)
            enhancing, checking = (cpu_seconds(c, path, "-l", "en") for c in ("enhance", "check"))
        words = sum(len(sentence.words) for sentence in sentences)
        rows.append([f"{words:,}", enhancing, checking, checking / enhancing])
    print_table(["Words", "`enhance`, s", "`check`, s", "Ratio"], rows)


if __name__ == "__main__":
    measures = {"planted": planted, "corrected": corrected, "valid": valid, "speed": speed}
    measures[sys.argv[1]](*sys.argv[2:])
