import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc
from stanza.utils.conll import CoNLL

import udgraph
from tests.notation import CONTROL, GAPPING, RELATIVE, conllu, from_conllu, tree


def edges(token):
    return [(getattr(head, "text", head), label) for head, label in token._.enhanced]


def test_stanza_gets_deps_and_empty_words():
    trees = [tree(GAPPING), tree(RELATIVE)]
    document = CoNLL.conll2doc(input_str=conllu(*trees))
    for _ in range(2):
        assert udgraph.enhance_stanza(document, "en") is document
        written = from_conllu(f"{document:C}")
        for theirs, ours in zip(written, udgraph.enhance(trees, "en"), strict=True):
            assert udgraph.conllu.Graph.of(theirs).edges == udgraph.conllu.Graph.of(ours).edges
    assert document.sentences[0].empty_words[0].text == "likes"


def test_the_spacy_component():
    nlp = spacy.blank("en")
    nlp.add_pipe("udgraph")
    doc = Doc(
        nlp.vocab,
        words=["Ann", "wants", "\n", "to", "sing"],
        pos=["PROPN", "VERB", "SPACE", "PART", "VERB"],
        heads=[1, 1, 1, 4, 1],
        deps=["nsubj", "ROOT", "dep", "mark", "xcomp"],
    )
    saved = Doc(nlp.vocab).from_bytes(nlp(doc).to_bytes())
    assert edges(saved[0]) == [("wants", "nsubj"), ("sing", "nsubj:xsubj")]
    assert (edges(saved[1]), edges(saved[2])) == ([(None, "root")], [])
    assert saved._.udgraph[0].words[0].deps == "2:nsubj|4:nsubj:xsubj"
    doc[0].dep_ = "nsubjpass"
    with pytest.raises(udgraph.UdgraphError, match="UD 1"):
        nlp(doc)
    with pytest.raises(udgraph.UdgraphError, match="no tree"):
        nlp("Not parsed.")


def test_a_doc_from_our_parser(english):
    doc = udgraph.to_spacy(english("Ann doesn't sing. She wants to dance."))
    assert [span.text for span in doc.sents] == ["Ann doesn't sing.", "She wants to dance."]
    assert ("dance", "nsubj:xsubj") in edges(doc[5])
    assert (doc[6].lemma_, doc[6].dep_) == ("want", "ROOT")
    assert edges(udgraph.to_spacy(udgraph.enhance([tree(GAPPING)]))[4]) == [("5.1", "nsubj")]


@pytest.mark.parametrize("adapter", [udgraph.to_spacy, udgraph.enhance_stanza])
def test_a_wrong_type(adapter):
    with pytest.raises(udgraph.WrongTypeError, match="not None"):
        adapter(None)


def test_networkx_and_pandas():
    sentences = udgraph.enhance([tree(CONTROL)])
    graph = udgraph.to_networkx(sentences[0])
    assert (graph["4"]["1"][0]["label"], graph.nodes["4"]["form"]) == ("nsubj:xsubj", "sing")
    assert list(udgraph.to_pandas(sentences)["head"]) == [2, 0, 4, 2]
    assert udgraph.to_pandas(udgraph.evaluate(sentences, sentences)).loc["ELAS", "f1"] == 1


@pytest.mark.parametrize("ours_first", [True, False])
def test_the_order_of_imports_does_not_matter(ours_first):
    ours = "import udgraph; print(udgraph.load('en-fast')('Ann wants to sing.')[0].words[0].deps)"
    theirs = "import stanza, spacy, torch; torch.ones(99, 99).mm(torch.ones(99, 99))"
    steps = [ours, theirs, ours] if ours_first else [theirs, ours]
    script = "\n".join([*steps, "spacy.blank('en').add_pipe('udgraph')"])
    assert "4:nsubj:xsubj" in subprocess.check_output([sys.executable, "-c", script], text=True)
