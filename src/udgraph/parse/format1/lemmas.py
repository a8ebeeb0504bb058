"""Lemmas as edit rules: "studies" becomes "study" by lower-casing and swapping -ies for -y."""

from collections.abc import Callable

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "title": str.capitalize,
    "upper": str.upper,
}
_WHOLE = "whole"


def apply_rule(rule: str, form: str) -> str | None:
    """The lemma that a rule makes of a form, or None if the rule does not fit it.

    A rule is a casing, an old and a new prefix, and an old and a new suffix, joined by tabs.
    """
    casing, old_prefix, prefix, old_suffix, suffix = rule.split("\t")
    if casing == _WHOLE:
        return suffix
    cased = _CASINGS[casing](form)
    stem = cased[len(old_prefix) : len(cased) - len(old_suffix)]
    if stem and old_prefix + stem + old_suffix == cased:
        return prefix + stem + suffix
    return None
