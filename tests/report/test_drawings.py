import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given

import udgraph
from tests.notation import CONTROL, GAPPING, conllu, flat, random_trees, tree
from udgraph.report.draw.diagram import sentence_diagram
from udgraph.report.draw.layout import lay_out
from udgraph.report.draw.terminal import sentence_text

AWKWARD = ["<b>", "&amp;", "$\\x{", "[red]", "</svg>", "%_#^~", "\x1b[31m", "தமிழ்"]


def texts_of(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter() if node.tag.endswith("text")]


def test_the_terminal_shows_tree_chain_and_graph(run):
    assert run("show", stdin=conllu(*udgraph.enhance([tree(CONTROL)]))).stdout == (
        "s1 · compchain RX\n"
        "Ann wants to sing\n"
        "╭──▸ nsubj  1 PROPN Ann    + nsubj:xsubj of sing (4)\n"
        "├─── root  *2 VERB  wants\n"
        "│╭─▸ mark   3 PART  to\n"
        "╰┴─▸ xcomp *4 VERB  sing\n\n"
    )


def test_a_notebook_shows_empty_nodes_and_scores():
    sentences = udgraph.enhance([tree(GAPPING)])
    assert {"[likes]", "orphan", "conj:and"} <= set(texts_of(sentences[0]._repr_svg_()))
    assert "<td>ELAS</td><td>100.00</td>" in udgraph.evaluate(sentences, sentences)._repr_html_()


@given(random_trees())
def test_any_graph_fits_its_picture(sentence):
    (graph,) = udgraph.enhance([sentence])
    layout = lay_out(sentence_diagram(graph))
    for route in layout.routes:
        assert 0 < route.height_y < layout.height
        assert 0 < min(route.start_x, route.end_x) <= max(route.start_x, route.end_x) < layout.width
    assert sentence_text(graph).plain.count("\n") == len(graph.nodes()) + 2


def test_right_to_left_text_runs_from_the_right():
    (first, _), (second, _) = lay_out(sentence_diagram(flat("كتب", "الولد"))).columns
    assert first > second


def test_words_stay_text(run, tmp_path):
    text = conllu(flat(*AWKWARD))
    terminal = run("show", stdin=text).stdout
    assert "[red]" in terminal
    assert "\x1b" not in terminal
    for suffix in ("svg", "html"):
        run("show", "-o", f"out.{suffix}", stdin=text)
    assert set(AWKWARD) - set(texts_of((tmp_path / "out.svg").read_text())) == {"\x1b[31m"}
    assert "<b>" not in (tmp_path / "out.html").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tikz_compiles(run, tmp_path):
    sentences = flat(*AWKWARD), *udgraph.enhance([tree(GAPPING)]), flat(*["long-winded"] * 300)
    run("show", "-o", "out.tex", stdin=conllu(*sentences))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "out.tex"]
    assert b"(3 pages" in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout


def test_sent_id(run):
    text = conllu(tree(CONTROL, "a"), tree(GAPPING, "b"))
    assert "wants" not in run("show", "--sent-id", "b", stdin=text).stdout
    assert (
        "no sentence has the ID 'c'" in run("show", "--sent-id", "c", stdin=text, status=1).stderr
    )
