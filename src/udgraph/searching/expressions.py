"""Grew's two kinds of regular expression, matched within bounds on time and memory."""

import re
import time
from math import prod
from unicodedata import normalize

import regex

from udgraph.errors import LimitError, quote
from udgraph.searching.deadline import check_deadline

_MOST_REPEATS = 100_000
_MOST_REMEMBERED = 20_000
_SECONDS_AT_ONCE = 1.0
_SECONDS_A_VALUE = 0.002

_OCAML_TOKEN = re.compile(r"\[\^?\]?[^\]]*\]|\\.|.", re.DOTALL)
_OCAML_OPERATORS = {r"\(": "(", r"\)": ")", r"\|": "|", r"\b": r"\b", "[": "["}
_PERL_HABIT = re.compile(r"\||\\[dswDSW]")
_RECURSION = re.compile(r"\(\?(R|[-+]?[0-9]|&|P[>&])")
_LEAST_COUNT = re.compile(r"(\)?)\{([0-9]+)")


class Expression:
    """A regular expression that must match the whole of a value.

    The constructors raise `ValueError`, with the cause and the remedy, for one that is not valid.
    """

    def __init__(self, pattern: str, ignore_case: bool = False) -> None:
        check_deadline()
        _check_size(pattern)
        self.pattern = pattern
        self.hint = ""
        """For a valid expression that probably does not mean what its writer thinks."""
        try:
            self._compiled = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
        except (regex.error, RecursionError, OverflowError) as error:
            reason = getattr(error, "msg", "it is too large")
            raise ValueError(f"this regular expression is not valid: {reason}.") from None
        self._known: dict[str, bool] = {}
        self._seconds_left = _SECONDS_AT_ONCE

    @classmethod
    def from_ocaml(cls, pattern: str) -> "Expression":
        r"""The kind written `re"…"`, in which groups and alternatives are `\( \| \)`."""
        parts: list[str] = []
        tokens = _OCAML_TOKEN.findall(pattern)
        for token in tokens:
            is_first = not parts or parts[-1] in ("(", "|", "^")
            if token in "*+?" and not is_first and parts[-1] in "*+?":
                # OCaml has no lazy or possessive repeats: `a+?` is `(a+)?`.
                parts[-1] = token if token == parts[-1] else "*"
            elif token in ".^$" or (token in "*+?" and not is_first):
                parts.append(token)
            else:
                parts.append(_from_ocaml(token))
        expression = cls("".join(parts))
        if habit := next(filter(_PERL_HABIT.fullmatch, tokens), None):
            expression.hint = (
                f'in re"…", {habit} stands for the character {habit[-1]} itself, as in Grew. '
                "For the usual meaning, write the expression between slashes: /…/"
            )
        return expression

    def __contains__(self, value: str) -> bool:
        if (known := self._known.get(value)) is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            known = self._known[value] = self._matches(value)
        return known

    def _matches(self, value: str) -> bool:
        """Each value earns a little time, which stops many slow matches as well as one."""
        check_deadline()
        allowed = min(self._seconds_left + _SECONDS_A_VALUE, _SECONDS_AT_ONCE)
        started = time.thread_time()
        try:
            match = self._compiled.fullmatch(normalize("NFC", value), timeout=allowed)
        except (TimeoutError, MemoryError):
            raise LimitError(
                f"the regular expression {quote(self.pattern)} takes too long on {quote(value)}. "
                "Rewrite it so that no repeated part can match the same text in several ways."
            ) from None
        self._seconds_left = max(allowed - (time.thread_time() - started), 0)
        return match is not None


def _from_ocaml(token: str) -> str:
    if token in _OCAML_OPERATORS:
        return _OCAML_OPERATORS[token]
    if token[0] == "[":  # Within a set, a backslash is an ordinary character.
        return "[" + token[1:].replace("\\", r"\\").replace("[", r"\[")
    if token[0] == "\\" and token[-1] in "123456789":
        return rf"\g<{token[-1]}>"
    return re.escape(token[-1])


def _check_size(pattern: str) -> None:
    """The library writes counted repeats out in full, and its timeout does not cover that."""
    bare = "".join(pattern.split())
    if _RECURSION.search(bare):
        raise ValueError("a regular expression may not call itself. Write the repeat with * or +.")
    counts = [(bool(group), int(count[:9]) or 1) for group, count in _LEAST_COUNT.findall(bare)]
    of_groups = prod(count for is_group, count in counts if is_group)
    of_atoms = sum(count for is_group, count in counts if not is_group)
    if of_groups * (len(pattern) + of_atoms) > _MOST_REPEATS:
        raise ValueError("this regular expression is too large. Use * or + for its long repeats.")
