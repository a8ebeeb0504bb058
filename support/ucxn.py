"""The UCxn project's rules for English, which are read from the shared material at run time."""

import re
from collections import defaultdict
from typing import NamedTuple

from support.corpora import SHARED
from udgraph.conllu.nodes import attribute
from udgraph.searching.search import search

GREW = SHARED / "reference" / "grew"


class Rule(NamedTuple):
    name: str
    request: str
    construction: str


def ucxn_rules():
    text = (GREW / "ucxn-english-ewt.grs").read_text("utf-8")
    found = re.findall(r'rule (\w+) \{(.*?)commands.*?\.Cxn="(.*?)"', text, re.DOTALL)
    return [Rule(*parts) for parts in found]


def found_by_rules(sentences):
    """For each construction, the sentence and the word on which the rules would mark it."""
    found = defaultdict(set)
    for rule in ucxn_rules():
        for match in search(rule.request, sentences):
            found[rule.construction].add((match.sentence.sent_id, match["_anchor_"].id))
    return found


def marked(sentences):
    """The same, from `Cxn=` in MISC. A second instance on one word ends in `#2`."""
    found = defaultdict(set)
    for sentence in sentences:
        for word in sentence.words:
            for name in attribute(word.misc, "Cxn").split(","):
                found[name.partition("#")[0]].add((sentence.sent_id, word.id))
    return found
