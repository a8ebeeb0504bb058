"""The drawings of a system against gold, and their agreement with the scores."""

import base64
import gzip
import json
from itertools import combinations, islice
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies

import udgraph
from tests.notation import CONTROL, GAPPING, flat, random_trees, tree
from udgraph.evaluation.align import align
from udgraph.evaluation.metrics.counts import Counts
from udgraph.evaluation.scorer import Scorer, ScoreSettings
from udgraph.report.draw.diagram import Arc, Column, Diagram, Style
from udgraph.report.draw.differences import Differences
from udgraph.report.draw.layout import LABEL_SIZE, lay_out, text_width
from udgraph.report.pages import evaluation as exhibits

SETTINGS = ScoreSettings()


def judged(gold, system):
    found = []
    observer = SimpleNamespace(add=lambda *seen: found.append(seen))
    Scorer(SETTINGS, observer).score(gold, system)
    return found


def diagrams(gold, system):
    for stretch, judgement in judged(gold, system):
        differences = Differences(stretch, judgement)
        yield from (differences.diagram(n) for n in range(len(stretch.gold.sentences)))


def edges(diagram, arcs, *styles):
    forms = {None: "ROOT"} | dict(enumerate(column.form for column in diagram.columns))
    return {
        f"{'+' * arc.is_added}{arc.label}({forms[arc.head]}, {forms[arc.dependent]})"
        for arc in arcs
        if arc.style in styles
    }


def check_drawings_against_counts(gold, system):
    scores, drawn = udgraph.evaluate(gold, system), list(diagrams(gold, system))
    las = scores.metrics["LAS"]
    missed = [a for d in drawn for a in d.above if a.style is Style.MISSED and not a.is_added]
    spurious = [a for d in drawn for a in d.below if a.style is Style.SPURIOUS and not a.is_added]
    assert (len(missed), len(spurious)) == (las.gold - las.correct, las.system - las.correct)
    assert all(sum(rows.values(), Counts()) == las for rows in scores.breakdowns.values())


@settings(max_examples=40)
@given(strategies.lists(random_trees(), min_size=1, max_size=2), random_trees())
def test_drawings_agree_with_the_counts(gold, other):
    system = [other]
    for side in (gold, system):
        for word in (word for sentence in side for word in sentence.words):
            word.form = "a"
    surplus = sum(len(sentence.words) for sentence in gold) - len(other.words)
    (system if surplus > 0 else gold)[-1].words[-1].form += "a" * abs(surplus)
    check_drawings_against_counts(*(udgraph.enhance(s, rules_only=True) for s in (gold, system)))


def test_they_agree_on_a_real_run_with_other_tokens_and_sentences(data):
    files = (data / f"conll2018/{name}/he_htb.conllu.xz" for name in ("gold", "udpipe-baseline"))
    stretches = list(islice(align(*map(udgraph.read, files)), 60))
    gold = [sentence for stretch in stretches for sentence in stretch.gold.sentences]
    system = [sentence for stretch in stretches for sentence in stretch.system.sentences]
    check_drawings_against_counts(gold, system)


def test_a_wrong_basic_edge_is_wrong_though_the_graph_is_right():
    gold, system = udgraph.enhance([tree(CONTROL)] * 2, rules_only=True)
    system.words[0].head = 4
    (diagram,) = diagrams([gold], [system])
    assert edges(diagram, diagram.above, Style.MISSED) == {"nsubj(wants, Ann)"}
    assert edges(diagram, diagram.below, Style.SPURIOUS) == {"nsubj(sing, Ann)"}
    added = {"+nsubj(wants, Ann)", "+nsubj:xsubj(sing, Ann)"}
    assert edges(diagram, diagram.below, Style.ENHANCED) == added


def test_empty_nodes_are_drawn_and_only_the_wrong_step_is_blamed():
    gold, system = udgraph.enhance([tree(GAPPING)] * 2, rules_only=True)
    system.words[-1].deps = system.words[-1].deps.replace("obj", "obl")
    (diagram,) = diagrams([gold], [system])
    assert [column.form for column in diagram.columns if column.style is Style.EMPTY] == ["[likes]"]
    assert edges(diagram, diagram.above, Style.MISSED) == {"+obj([likes], coffee)"}
    assert edges(diagram, diagram.below, Style.SPURIOUS) == {"+obl([likes], coffee)"}
    assert "+conj:and(likes, [likes])" in edges(diagram, diagram.below, Style.ENHANCED)


def test_a_sentence_is_drawn_alone_with_the_heads_it_has_elsewhere():
    _, second = diagrams([flat("a", "b"), flat("c", "d")], [flat("a", "b", "c", "d")])
    assert [(column.form, column.tag) for column in second.columns] == [
        *(("a", "earlier"), ("c", "VERB→NOUN"), ("d", "NOUN"))
    ]
    assert edges(second, second.below, Style.SPURIOUS) == {"obj(a, c)", "obj(a, d)"}


def test_labels_from_the_root_do_not_overprint():
    arcs = [Arc(None, word, "root>nsubj:pass:xsubj") for word in (0, 1, 1, 2)]
    layout = lay_out(Diagram([Column("a", "X")] * 3, arcs))
    width = text_width(arcs[0].label, LABEL_SIZE)
    assert all(width / 2 < route.end_x < layout.width - width / 2 for route in layout.routes)
    for a, b in combinations(layout.routes, 2):
        assert a.height_y != b.height_y or abs(a.end_x - b.end_x) > width


@pytest.mark.parametrize(("room", "drawn"), [(0, [0, 0, 1]), (4, [1, 0, 1])])
def test_a_sentence_with_an_error_is_drawn_whatever_came_before(monkeypatch, room, drawn):
    monkeypatch.setattr(exhibits, "FLAWLESS_WORDS", room)
    collected = exhibits.Exhibits(SETTINGS, 1)
    system = [tree(CONTROL)] * 2 + [tree(CONTROL.replace("PART", "ADP"))]
    Scorer(SETTINGS, collected).score([tree(CONTROL)] * 3, system)
    (chunk,) = collected.finish(False)[0]["chunks"]
    assert [bool(svg) for svg, *_ in json.loads(gzip.decompress(base64.b64decode(chunk)))] == drawn
