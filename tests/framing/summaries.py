"""Frames in one line each, for tests to compare with."""

import udgraph
from tests.notation import tree


def summary(frame):
    """Such as `not may close: subject=*Ann`, where a star marks what is inferred."""
    name = " ".join(filter(None, ["not" * frame.negated, frame.modal, frame.predicate]))
    parts = (
        f"{a.role}={'*' * a.inferred}{f'({a.marker}) ' if a.marker else ''}"
        + (a.text or a.person + a.number)
        for a in (*frame.arguments, *frame.conditions)
    )
    return f"{name}: {' '.join(parts)}".rstrip()


def summaries(sentence, profile="universal"):
    sentence = tree(sentence) if isinstance(sentence, str) else sentence
    return [summary(frame) for frame in udgraph.frames(sentence, profile)]
