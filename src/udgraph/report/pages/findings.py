"""The findings of `check`, as a table and as a page."""

from collections.abc import Sequence

from udgraph.checking.findings import Finding
from udgraph.conllu import NodeId, Sentence
from udgraph.conllu.graph import readable_edges, store_edges
from udgraph.report.draw.diagram import MOST_NODES, Arc, Diagram, Style, sentence_diagram, shown
from udgraph.report.tables.table import Table

_HEADER = ("Score", "Line", "Word", "Column", "Found", "Suggested", "Why")
_LONGEST_DRAWN = min(300, MOST_NODES)


def findings_table(findings: Sequence[Finding], total: int) -> Table:
    rows = [
        (
            *(f"{f.score:.2f}", f"{f.path}:{f.line}", f"{f.word} {shown(f.form)}", f.column),
            *(f.found, f.suggested, f.why),
        )
        for f in findings
    ]
    return Table("", _HEADER, rows, _note(len(findings), total), text_columns=len(_HEADER))


def findings_page(findings: Sequence[Finding], total: int) -> str:
    from udgraph.report.draw.svg import inline_svg
    from udgraph.report.pages.page import render_page

    drawn = (
        (f, inline_svg(_diagram(f)) if len(f.sentence.nodes()) <= _LONGEST_DRAWN else "")
        for f in findings
    )
    note = _note(len(findings), total) or f"{total:,} in all, the most likely first."
    return render_page("findings.html", title="Likely errors", findings=drawn, note=note)


def _note(count: int, total: int) -> str:
    return f"These are the first {count:,} of {total:,}. --top shows more." if count < total else ""


def _diagram(finding: Finding) -> Diagram:
    """The sentence, with what is there in one colour and what is suggested in another."""
    sentence = finding.sentence.copy()
    store_edges(sentence, readable_edges(sentence))
    diagram = sentence_diagram(sentence)
    for parts in (diagram.columns, diagram.above):
        for part in parts:
            part.style = Style.PLAIN if part.style is Style.CHAIN else part.style
    places = {node: place for place, (node, _) in enumerate(sentence.nodes())}
    first, _, second = str(finding.word).partition(".")
    node = int(first), int(second or 0)
    place = places[node]
    diagram.columns[place].style = Style.SPURIOUS
    if finding.column == "DEPS":
        found, wanted = (
            _arcs(sentence, node, c, places) for c in (finding.found, finding.suggested)
        )
        diagram.below = [arc for arc in diagram.below if arc.dependent != place]
        for head, label in sorted(found | wanted, key=str):
            is_kept = (head, label) in found & wanted
            style = Style.SPURIOUS if (head, label) in found else Style.MISSED
            diagram.below.append(
                Arc(head, place, shown(label), Style.ENHANCED if is_kept else style)
            )
    elif finding.column in ("HEAD", "DEPREL"):
        arc = next(arc for arc in diagram.above if arc.dependent == place)
        arc.style = Style.SPURIOUS
        is_head = finding.column == "HEAD"
        head = places.get((int(finding.suggested), 0)) if is_head else arc.head
        label = arc.label if is_head else shown(finding.suggested)
        diagram.below.append(Arc(head, place, label, Style.MISSED))
    elif finding.column == "UPOS":
        diagram.columns[place].tag += f"→{shown(finding.suggested)}"
    return diagram


def _arcs(
    sentence: Sentence, node: NodeId, cell: str, places: dict[NodeId, int]
) -> set[tuple[int | None, str]]:
    dict(sentence.nodes())[node].deps = cell
    edges = readable_edges(sentence)
    return {(places.get(h), label) for h, d, label in edges if d == node and h != node}
