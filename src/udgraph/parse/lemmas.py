"""Lemmas as edit rules: "studies" becomes "study" by lower-casing and swapping -ies for -y."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
    "upper": str.upper,
}
_WHOLE = "whole"


@lru_cache(maxsize=100_000)
def lemma_rule(form: str, lemma: str) -> str:
    """The rule for a pair: casing, old and new prefix, old and new suffix, joined by tabs."""
    best, longest = f"{_WHOLE}\t\t\t\t{lemma}", 0
    for casing, recase in _CASINGS.items():
        cased = recase(form)
        start, lemma_start, size = SequenceMatcher(None, cased, lemma, False).find_longest_match()
        if size > longest:
            prefixes = cased[:start], lemma[:lemma_start]
            suffixes = cased[start + size :], lemma[lemma_start + size :]
            best, longest = "\t".join((casing, *prefixes, *suffixes)), size
        if longest == len(lemma):
            break
    return best


def apply_rule(rule: str, form: str) -> str | None:
    """The lemma that a rule makes of a form, or None if the rule does not fit it."""
    casing, old_prefix, prefix, old_suffix, suffix = rule.split("\t")
    if casing == _WHOLE:
        return suffix
    cased = _CASINGS[casing](form)
    stem = cased[len(old_prefix) : len(cased) - len(old_suffix)]
    if stem and old_prefix + stem + old_suffix == cased:
        return prefix + stem + suffix
    return None
