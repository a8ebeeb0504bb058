"""Frames and their arguments, as users get them."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any, ParamSpec, TypeVar

AFFIRMED = "affirmed"
DENIED = "denied"
OPEN = "open"

_Fields = ParamSpec("_Fields")
_Record = TypeVar("_Record")
_Linked = TypeVar("_Linked", bound="Frame | Argument")


@dataclass(frozen=True)
class Argument:
    """A phrase or a clause that fills one role of a predicate.

    A dropped subject has no text. Its `head` and `span` are the verb that agrees with it.
    """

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
    """For a clause, the `id` of that clause's frame."""
    short: str = ""
    """`text` without relative clauses, appositions and prepositional phrases, but with its name."""
    conjunction: str = ""
    """What joins it to others in its role, such as "or"."""
    inferred: bool = False
    """Whether it is understood, and no edge of the graph gives it."""
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)
    lemma: str = ""
    """The lemma of its head."""
    upos: str = ""
    """The part of speech of its head."""
    person: str = ""
    """UD's `Person`: `1`, `2` or `3`."""
    number: str = ""
    """UD's `Number`, such as `Sing` or `Plur`."""
    name: str = ""
    """The whole proper name that it is, or has in apposition."""
    referent: str = ""
    """The fullest name in the document for what it stands for. It is empty when unsure."""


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
    """Whether the predicate's clause has a negation. The clauses above it play no part."""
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
    question: bool = False
    """Whether it is asked about."""
    factuality: str = AFFIRMED
    """`affirmed`, `denied` or `open`, in the eyes of `source`."""
    source: str = ""
    """The text of whoever is said to claim it. It is empty for the writer."""
    source_referent: str = ""
    """The fullest name in the document for the source. It is empty when unsure."""


@dataclass(frozen=True)
class Origin:
    """The sentence that a frame comes from."""

    doc_id: str | None = None
    sent_id: str | None = None
    text: str = ""
    start: int | None = None
    end: int | None = None
    page: int | None = None
    time: str | None = None
    fields: dict[str, str] = field(default_factory=dict, hash=False)
    """What `parse --keep-fields` kept."""


def _constructor(kind: Callable[_Fields, _Record]) -> Callable[_Fields, _Record]:
    """A quick way to make a frozen dataclass, whose own `__init__` makes a call for each field.

    It fills in a twin that is not frozen, and then gives that the class `kind`.
    """
    frozen: Any = kind

    def freeze(twin: object) -> None:
        twin.__class__ = frozen

    twins_fields = [
        (f.name, f.type, field(default=f.default, default_factory=f.default_factory))
        for f in fields(frozen)
    ]
    namespace = {"__post_init__": freeze}
    return make_dataclass(frozen.__name__, twins_fields, namespace=namespace, repr=False, eq=False)


new_argument, new_frame = _constructor(Argument), _constructor(Frame)
new_origin = _constructor(Origin)


def changed(record: _Linked, **changes: object) -> _Linked:
    """What `dataclasses.replace` gives, several times as fast."""
    new: Callable[..., Any] = new_frame if isinstance(record, Frame) else new_argument
    copy: _Linked = new(*(vars(record) | changes).values())
    return copy
