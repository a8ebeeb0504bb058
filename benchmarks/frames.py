"""Frames from raw text, against model-labelled ones: `frames.py [MODEL] [--errors HALF]`.

`frames_causes.tsv` has a model's verdict on each frame that `en` gets wrong.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import udgraph
from benchmarks.frames_sample import COUNT, text_of
from support.corpora import print_table, read_tsv

HERE = Path(__file__).parent
HALVES = "development", "held-out"


def labelled():
    lines = (HERE / "frames_labels.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def text_for(label):
    return text_of(label["file"])[label["start"] : label["end"]]


def core(text, start, end):
    """A range without the punctuation at its edges."""
    places = [place for place in range(start, end) if text[place].isalnum()]
    return (places[0], places[-1] + 1) if places else (start, end)


def facts_of(frame, text):
    """All that must be right in a frame of ours."""
    facts = Counter(
        (a.role, a.marker.lower(), a.conjunction == "or", *core(text, a.start, a.end))
        for a in (*frame.arguments, *frame.conditions)
    )
    return facts + Counter(filter(None, ["negated" * frame.negated, frame.modal]))


def labelled_facts(frame, text):
    """Those that it must have, and those that it may."""
    needed, allowed = Counter(), Counter()
    for a in frame["arguments"]:
        fact = a["role"], a.get("marker", ""), "alternative" in a, *core(text, *a["range"])
        (allowed if "optional" in a else needed)[fact] += 1
    needed.update(filter(None, ["negated" * ("negated" in frame), frame.get("modal")]))
    return needed, allowed


def compare(label, sentences):
    """For each predicate of either side: its place, whether each side has it, and any faults."""
    text = text_for(label)
    ours = [frame for s in sentences for frame in udgraph.frames(s) if not frame.elided]
    for theirs in label["frames"]:
        frame = next((f for f in ours if f.start <= theirs["at"] < f.end), None)
        ours = [other for other in ours if other is not frame]
        if "optional" not in theirs:
            needed, allowed = labelled_facts(theirs, text)
            facts = facts_of(frame, text) if frame else Counter()
            faults = [("lacks", fact) for fact in needed - facts]
            faults += [("adds", fact) for fact in facts - needed - allowed]
            yield theirs["at"], True, bool(frame), faults if frame else [("lacks", "the frame")]
    for frame in ours:
        yield frame.start, False, True, [("adds", "the frame")]


def show(label, place, faults):
    text = text_for(label)
    print(f"{label['number']}:{place} {text[place:].split()[0]}")
    for kind, fact in faults:
        shown = fact if isinstance(fact, str) else (*filter(None, fact[:3]), text[slice(*fact[3:])])
        print("   ", kind, shown)


def report(labels, parsed, errors=None, is_judged=True):
    verdicts = read_tsv(HERE / "frames_causes.tsv") if is_judged else []
    causes = {(row["sentence"], row["at"]): row["cause"] for row in verdicts}
    rows = []
    for index, half in enumerate(HALVES):
        counts, own = Counter(), slice(index * COUNT // 2, (index + 1) * COUNT // 2)
        for label, sentences in zip(labels[own], parsed[own], strict=True):
            for place, is_labelled, is_ours, faults in compare(label, sentences):
                counts.update(labelled=is_labelled, ours=is_ours, right=not faults)
                if faults:
                    counts[causes.get((str(label["number"]), str(place)), "not judged")] += 1
                if faults and half == errors:
                    show(label, place, faults)
        shares = [100 * counts["right"] / counts[name] for name in ("ours", "labelled")]
        names = "parser", "frames", "label", "not judged"
        rows.append(
            [
                half,
                counts["labelled"],
                counts["ours"],
                counts["right"],
                *shares,
                *(counts[n] for n in names),
            ]
        )
    header = "Half, Labelled, Given, Wholly right, % of given, % of labelled"
    faults = "Parser's fault, Rules' fault, Label in doubt, Not judged"
    print_table(f"{header}, {faults}".split(", "), [r for r in rows if errors in (None, r[0])])


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", nargs="?", default="en")
    options.add_argument("--errors", choices=HALVES, help="List the faults in one half.")
    chosen, labels = options.parse_args(), labelled()
    parsed = list(udgraph.load(chosen.model).pipe(map(text_for, labels)))
    report(labels, parsed, chosen.errors, chosen.model == "en")
