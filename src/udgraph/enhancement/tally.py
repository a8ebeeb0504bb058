"""What a run did to existing work and to labels, and the messages that say so."""

from dataclasses import dataclass, field

from udgraph.conllu import Sentence, universal
from udgraph.enhancement.draft import Link

_EXAMPLE_WORDS = 8


@dataclass
class Dropped:
    example: str
    count: int = 0
    relations: set[str] = field(default_factory=set)


@dataclass
class Tally:
    enhanced: int = 0
    kept: int = 0
    replaced: int = 0
    kept_nodes: int = 0
    replaced_nodes: int = 0
    misfits: list[str] = field(default_factory=list)
    dropped: dict[str, Dropped] = field(default_factory=dict)
    """By marker and case, as the validator lists them."""

    def add(self, other: "Tally") -> None:
        for name in ("enhanced", "kept", "replaced", "kept_nodes", "replaced_nodes"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.misfits += other.misfits
        for marker, theirs in other.dropped.items():
            own = self.dropped.setdefault(marker, Dropped(theirs.example))
            own.count += theirs.count
            own.relations |= theirs.relations

    def drop(self, marker: str, link: Link, sentence: Sentence) -> None:
        if marker not in self.dropped:
            self.dropped[marker] = Dropped(_example(link, sentence))
        self.dropped[marker].count += 1
        self.dropped[marker].relations.add(universal(link.label))

    def summary(self) -> str:
        if self.kept:
            enhanced = counted(self.enhanced, "sentence")
            return f"kept {counted(self.kept, 'graph')}, and enhanced {enhanced}."
        if not self.replaced and not self.replaced_nodes:
            return ""
        others = f", and kept {self.kept_nodes:,} that are not gaps" * bool(self.kept_nodes)
        return (
            f"replaced {counted(self.replaced, 'existing graph')} and "
            f"{counted(self.replaced_nodes, 'empty node')}{others}. "
            "--keep leaves graphs as they are, and --add adds to them."
        )

    def misfit_list(self) -> str:
        heading = (
            f"{counted(len(self.misfits), 'kept graph')} no longer fit"
            f"{'s its tree' if len(self.misfits) == 1 else ' their trees'}. "
            "Correct DEPS, or set it to _ in the whole sentence and enhance again:"
        )
        return "\n  ".join([heading, *self.misfits]) if self.misfits else ""

    def dropped_list(self) -> str:
        ranked = sorted(self.dropped.items(), key=lambda item: (-item[1].count, item[0]))
        width = max((len(marker) for marker in self.dropped), default=0)
        rows = [
            f"{own.count:>6}  {marker:<{width}}  {','.join(sorted(own.relations))}  {own.example}"
            for marker, own in ranked
        ]
        heading = (
            f"dropped {counted(len(rows), 'unregistered marker')} from "
            f"{counted(sum(own.count for _, own in ranked), 'label')}. "
            "Each with its count, the relations that it extends, and an example:"
        )
        return "\n".join([heading, *rows]) if rows else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _example(link: Link, sentence: Sentence) -> str:
    """The marked phrase in brackets, as the validator's examples have it, among its neighbours."""
    node = link.bearer or link.dependent
    markers = [n.place for role in ("case", "mark", "cc") for n in node.roles.get(role, ())]
    first, last = max(min([node.place, *markers]), 1), max(node.place, *markers, 1)
    forms = [word.form for word in sentence.words]
    phrase = forms[first - 1 : last]
    if len(phrase) > _EXAMPLE_WORDS:
        phrase[_EXAMPLE_WORDS - 2 : -1] = ["…"]
    words = [
        *forms[max(first - 4, 0) : first - 1],
        f"[{' '.join(phrase)}]",
        *forms[last : last + 2],
    ]
    return f"{' '.join(words)} ({sentence.sent_id or f'line {sentence.line_of(node.place)}'})"
