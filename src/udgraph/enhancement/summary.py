"""What a run did to existing graphs and to labels, and the messages that say so."""

from dataclasses import dataclass, field

from udgraph.conllu import Sentence, universal
from udgraph.conllu.graph import has_graph
from udgraph.enhancement.draft import Link
from udgraph.enhancement.existing.misfits import Misfit

_EXAMPLE_WORDS = 8


@dataclass
class DroppedMarker:
    example: str
    count: int = 0
    relations: set[str] = field(default_factory=set)


@dataclass
class EnhanceSummary:
    enhanced: int = 0
    kept: int = 0
    replaced: int = 0
    kept_nodes: int = 0
    replaced_nodes: int = 0
    misfits: list[str] = field(default_factory=list)
    dropped: dict[str, DroppedMarker] = field(default_factory=dict)
    """By marker and case, as the validator lists them."""

    def add(self, other: "EnhanceSummary") -> None:
        for name in ("enhanced", "kept", "replaced", "kept_nodes", "replaced_nodes"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.misfits += other.misfits
        for marker, more in other.dropped.items():
            total = self.dropped.setdefault(marker, DroppedMarker(more.example))
            total.count += more.count
            total.relations |= more.relations

    def keep(self, sentence: Sentence, misfits: list[Misfit]) -> None:
        self.kept += 1
        if misfits:
            self.misfits.append(str(sentence.error(misfits[0].reason, misfits[0].node[0])))

    def replace(self, sentence: Sentence, kept_nodes: int) -> None:
        """Call it while the sentence still has its old graph, if any."""
        self.replaced += has_graph(sentence)
        self.kept_nodes += kept_nodes
        self.replaced_nodes += len(sentence.empty_nodes) - kept_nodes

    def drop(self, marker: str, link: Link, sentence: Sentence) -> None:
        if marker not in self.dropped:
            self.dropped[marker] = DroppedMarker(_example(link, sentence))
        self.dropped[marker].count += 1
        self.dropped[marker].relations.add(universal(link.label))

    def headline(self) -> str:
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

    def warnings(self) -> list[str]:
        return [message for message in (self._misfit_list(), self._dropped_list()) if message]

    def _misfit_list(self) -> str:
        heading = (
            f"{counted(len(self.misfits), 'kept graph')} no longer fit"
            f"{'s its tree' if len(self.misfits) == 1 else ' their trees'}. "
            "Correct DEPS, or set it to _ in the whole sentence and enhance again:"
        )
        return "\n  ".join([heading, *self.misfits]) if self.misfits else ""

    def _dropped_list(self) -> str:
        ranked = sorted(self.dropped.items(), key=lambda item: (-item[1].count, item[0]))
        width = max((len(marker) for marker in self.dropped), default=0)
        rows = [
            f"{use.count:>6}  {marker:<{width}}  {','.join(sorted(use.relations))}  {use.example}"
            for marker, use in ranked
        ]
        heading = (
            f"dropped {counted(len(rows), 'unregistered marker')} from "
            f"{counted(sum(use.count for _, use in ranked), 'label')}. "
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
