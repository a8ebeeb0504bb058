"""How often what frames affirm did happen, by people's judgement of events in `en_ewt` dev.

The labels are from Universal Decompositional Semantics. The rules were developed on every second
document, and the others were held out.
"""

import argparse
from collections import Counter

import udgraph
from support.corpora import DATA, print_table, read_tsv, split_of

PARTS = "development", "held-out"


def from_text(sentences, model):
    """The frames of each sentence's raw text, by the offset of their predicates."""
    for found in udgraph.load(model, language="en").pipe(sentence.text for sentence in sentences):
        yield {frame.start: frame for frame in udgraph.frames(found)}


def from_trees(sentences):
    for sentence in sentences:
        places = offsets(sentence)
        frames = (frame for frame in udgraph.frames(sentence, "en") if not frame.elided)
        yield {places[int(frame.id)]: frame for frame in frames}


def offsets(sentence):
    places, end = {}, 0
    for word in sentence.words:
        start = sentence.text.find(word.form, end)
        places[word.id], end = start, max(end, start + len(word.form))
    return places


def report(name, sentences, found, events, parts, errors):
    counts = {part: Counter() for part in PARTS}
    for sentence, frames in zip(sentences, found, strict=True):
        part, places = parts[sentence.doc_id], offsets(sentence)
        for event in events[sentence.sent_id]:
            frame, happened = frames.get(places[int(event["word"])]), event["happened"] == "yes"
            is_affirmed = bool(frame) and frame.factuality == "affirmed"
            counts[part].update(events=1, yes=happened, ours=is_affirmed)
            counts[part].update(right=happened and is_affirmed, framed=happened and bool(frame))
            if errors == part and happened != is_affirmed:
                print(frame and frame.factuality, f"[{event['form']}]", sentence.text)
    for part, count in (*counts.items(), ("all", sum(counts.values(), Counter()))):
        if errors in (None, part):
            scores = (100 * count["right"] / count[total] for total in ("ours", "yes", "framed"))
            yield name, part, count["events"], *scores


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="*", help="Parse the raw text with these too.")
    arguments.add_argument("--errors", choices=PARTS, help="List the faults in one part.")
    options, events = arguments.parse_args(), {}
    for event in read_tsv(DATA / "factuality" / "en_ewt-dev.tsv"):
        events.setdefault(event["sent_id"], []).append(event)
    gold = [sentence for sentence in split_of("en_ewt", "dev") if sentence.sent_id in events]
    documents = dict.fromkeys(sentence.doc_id for sentence in gold)
    parts = {name: PARTS[number % 2] for number, name in enumerate(documents)}
    rows = list(report("gold trees", gold, from_trees(gold), events, parts, options.errors))
    for model in options.models:
        rows += report(model, gold, from_text(gold, model), events, parts, options.errors)
    header = "From", "Part", "Events", "Precision", "Recall", "Recall of those with a frame"
    print_table(header, rows)
