"""The diagram of a stretch: gold above the words, the system below, their differences marked."""

from collections.abc import Container

from udgraph.evaluation import graphs
from udgraph.evaluation.alignment import Side, Stretch
from udgraph.evaluation.trees import compare_trees
from udgraph.report.diagram import Arc, Column, Diagram, Style, shown

_TAG_COLUMNS = ("upos", "lemma", "xpos", "feats")


def stretch_diagram(stretch: Stretch) -> Diagram:
    """Empty nodes are collapsed, as they are for the scores."""
    gold, system, to_gold = stretch.gold, stretch.system, stretch.to_gold
    partners = {place: system.words[own - 1] for own, place in enumerate(to_gold) if own}
    order = [(gold.spans[place - 1].start, 0, place) for place in range(1, len(gold.words) + 1)]
    order += [(system.spans[-place - 1].start, 1, -place) for place in partners if place < 0]
    places = [-place if is_system else place for _, is_system, place in sorted(order)]
    diagram = Diagram([])
    for place in places:
        word = gold.words[place - 1] if place > 0 else partners[place]
        other = partners.get(place)
        style = Style.SPURIOUS if place < 0 else Style.PLAIN if other else Style.MISSED
        tag = word.upos if not other or other.upos == word.upos else f"{word.upos}→{other.upos}"
        diagram.columns.append(Column(shown(word.form), shown(tag), style))
    column = {place: index for index, place in enumerate(places)}
    trees = compare_trees(stretch)
    edges = graphs.compare_arcs(stretch, graphs.arcs(gold), graphs.arcs(system))
    both_enhanced = bool(edges.gold) and bool(graphs.arcs(system))
    for side, arcs, style, misattached, wrong in (
        (gold, diagram.above, Style.MISSED, trees.missed, edges.missed),
        (system, diagram.below, Style.SPURIOUS, trees.spurious, set(edges.spurious.values())),
    ):
        moved = range(len(gold.words) + 1) if side is gold else to_gold
        for (head, dependent, label), is_wrong in _edges(
            side, both_enhanced, set(misattached), wrong
        ):
            ends = column.get(moved[head]), column[moved[dependent]]
            arcs.append(Arc(*ends, shown(label), style if is_wrong else Style.PLAIN))
    return diagram


def column_differences(stretch: Stretch) -> list[str]:
    """The wrong tags and lemmas, which the diagram has no room for."""
    notes = []
    for place, word in zip(stretch.to_gold[1:], stretch.system.words, strict=True):
        truth = stretch.gold.words[place - 1] if place > 0 else word
        pairs = ((name, getattr(truth, name), getattr(word, name)) for name in _TAG_COLUMNS)
        if wrong := [
            f"{name.upper()} {right} → {given}" for name, right, given in pairs if right != given
        ]:
            notes.append(f"{shown(word.form)}: {', '.join(wrong)}"[:300])
    return notes


def _edges(
    side: Side, enhanced: bool, misattached: Container[int], wrong: Container[graphs.Arc]
) -> list[tuple[graphs.Arc, bool]]:
    """The graph's edges, and those of the tree that it lacks, each with whether it is wrong."""
    graph = graphs.arcs(side) if enhanced else []
    drawn = {arc[:2] for arc in graph}
    tree = [arc for arc in graphs.arcs(side, graphs.tree_arcs) if arc[:2] not in drawn]
    return [(arc, arc in wrong) for arc in graph] + [(arc, arc[1] in misattached) for arc in tree]
