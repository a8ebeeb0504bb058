"""Frames and their arguments, as users get them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Argument:
    """A phrase or a clause that fills one role of a predicate."""

    role: str
    """`subject`, `object`, `indirect_object`, `complement`, `oblique` or `attribute`."""
    relation: str
    head: str
    """The ID of its head, such as `"4"`."""
    head_form: str
    text: str
    span: tuple[int, int]
    """The IDs of its first and last word."""
    marker: str
    """Its adposition or subordinator, which `text` leaves out."""
    frame: str | None
    """For a clause, the `id` of its own frame."""
    short: str = ""
    """`text` without relative clauses, appositions and prepositional phrases."""
    conjunction: str = ""
    """What joins it to others in its role, such as "or"."""
    inferred: bool = False
    """Whether it is understood, and no edge of the graph gives it."""
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Frame:
    """A predicate with its arguments, whose roles are those of the active voice."""

    id: str
    """The ID of the predicate's node: `"4"`, or `"7.1"` if it is elided."""
    predicate: str
    """Its lemma, with any particle."""
    form: str
    copula: str
    negated: bool
    passive: bool
    elided: bool
    arguments: tuple[Argument, ...]
    modal: str = ""
    """The lemma of an auxiliary such as "may" or "will"."""
    mood: str = ""
    """UD's `Mood`, such as `Imp` for an order."""
    conditions: tuple[Argument, ...] = ()
    """The clauses on which it depends, each with the role `condition`."""
    hypothetical: bool = False
    """Whether it is itself a condition, or lies within one."""
    conjunction: str = ""
    """What joins it to other predicates, such as "or"."""
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)
    origin: "Origin | None" = field(default=None, compare=False, repr=False)
    """Its sentence, for a table to name."""


@dataclass(frozen=True)
class Origin:
    doc_id: str | None
    sent_id: str | None
    text: str
    start: int | None
    end: int | None
