"""Frames from raw text, against model-labelled ones, which were written from the text alone."""

import argparse
import json
from collections import Counter
from pathlib import Path

import udgraph
from benchmarks.frames_sample import TREEBANKS, draw, text_of
from support.corpora import print_table

SAMPLES = "development", "fresh", *TREEBANKS
"""The first two are English."""


def labelled(sample):
    lines = (Path(__file__).parent / "frames_labels.jsonl").read_text("utf-8").splitlines()
    return [label for label in map(json.loads, lines) if label["sample"] == sample]


def text_for(label):
    if label["sample"] in TREEBANKS:
        return draw(label["sample"])[label["sent_id"]]
    return text_of(label["file"])[label["start"] : label["end"]]


def core(text, start, end):
    """A range without the punctuation at its edges. A dropped subject has none."""
    if start is None:
        return 0, 0
    places = [place for place in range(start, end) if text[place].isalnum()]
    return (places[0], places[-1] + 1) if places else (start, end)


def start_of(argument, text):
    """The labels give a contraction such as "im" to the marker, and our offsets to the phrase."""
    if argument.marker and not text.startswith(argument.text.split()[0], argument.start):
        return text.find(" ", argument.start)
    return argument.start


def facts_of(frame, text):
    """All that must be right in a frame of ours."""
    facts = Counter(
        (a.role, a.marker.lower(), a.conjunction == "or", *core(text, start_of(a, text), a.end))
        for a in (*frame.arguments, *frame.conditions)
    )
    return facts + Counter(filter(None, ["negated" * frame.negated, frame.modal]))


def labelled_facts(frame, text):
    """Those that it must have, and those that it may."""
    needed, allowed = Counter(), Counter()
    for a in frame["arguments"]:
        fact = (
            a["role"],
            a.get("marker", ""),
            "alternative" in a,
            *core(text, *a.get("range", (None, None))),
        )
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


def row(sample, model, errors):
    labels, counts = labelled(sample), Counter()
    language = sample if sample in TREEBANKS else "en"
    model = model or ("en" if language == "en" else "large-nc")
    parsed = udgraph.load(model, language=language).pipe(map(text_for, labels))
    for label, sentences in zip(labels, parsed, strict=True):
        for place, is_labelled, is_ours, faults in compare(label, sentences):
            counts.update(labelled=is_labelled, ours=is_ours, right=not faults)
            if faults and errors:
                show(label, place, faults)
    shares = [100 * counts["right"] / counts[name] for name in ("ours", "labelled")]
    return [
        sample,
        model,
        len(labels),
        counts["labelled"],
        counts["ours"],
        counts["right"],
        *shares,
    ]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("samples", nargs="*", default=SAMPLES, help=", ".join(SAMPLES))
    arguments.add_argument("--model", help="By default en for English, and large-nc for the rest.")
    arguments.add_argument("--errors", action="store_true", help="List the faults.")
    options = arguments.parse_args()
    header = "Sample, Model, Sentences, Labelled, Given, Wholly right, % of given, % of labelled"
    rows = [row(sample, options.model, options.errors) for sample in options.samples]
    print_table(header.split(", "), rows)
