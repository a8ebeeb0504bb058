"""Governors that conjuncts share."""

from collections.abc import Iterator

from udgraph.enhancement.draft import Link

_UNSHARED = frozenset({"punct", "goeswith", "fixed", "ref"})


def shared_governors(links: list[Link]) -> Iterator[Link]:
    """Each conjunct takes the governor of the first.

    "Ann and Bob sing": nsubj(sing, Bob)
    """
    for link in links:
        if "conj" in link.dependent.roles and link.deprel not in _UNSHARED:
            for conjunct in link.dependent.roles["conj"]:
                yield Link(link.head, conjunct, link.deprel, "governor", link, link.bearer)
