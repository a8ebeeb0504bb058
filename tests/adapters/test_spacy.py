"""Our parser as a spaCy component, and what spaCy's own tools make of its `Doc`s."""

import pytest
import spacy
from hypothesis import given, settings, strategies
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, DocBin

import udgraph
import udgraph.adapters.spacy
from tests.notation import CONTROL, tree
from udgraph.adapters.spacy.components import _parsed
from udgraph.conllu import MultiwordToken

TEXT = "The old clerk gave two books to Ann's son in New York."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("udgraph_parser", config={"model": "en-fast"})
    return nlp


def edges(token):
    return [(getattr(head, "text", head), label) for head, label in token._.enhanced]


def analysis(doc):
    return [(t.text, t.lemma_, t.dep_, t.head.i, edges(t)) for t in doc], [
        *map(str, doc.noun_chunks)
    ]


@settings(max_examples=40)
@given(strategies.lists(strategies.sampled_from([*" \n\r\u00a0\ufeff.👍", "e\u0301", "don't"])))
def test_the_text_is_the_input(nlp, pieces):
    doc = nlp(text := "".join(pieces))
    assert doc.text == text
    assert "".join(span.text_with_ws for span in doc.sents) == text


def test_it_parses_as_the_parser_does(nlp, english):
    text = " Ann doesn't  sing.\r\n\r\nShe wants to dance. "
    doc = nlp(text)
    assert [span.text.strip() for span in doc.sents] == [
        "Ann doesn't  sing.",
        "She wants to dance.",
    ]
    assert [token.text for token in doc][1:4] == ["Ann", "does", "n't"]
    assert doc._.udgraph == english(text)
    assert [sentence.start for sentence in doc._.udgraph] == [1, 23]
    assert edges(doc[8]) == [("wants", "nsubj"), ("dance", "nsubj:xsubj")]


def test_a_token_that_its_words_do_not_spell_stays_whole():
    sentence = tree("parle/VERB/0:root de/ADP/4:case le/DET/4:det livre/NOUN/1:obl")
    sentence.multiword_tokens = [MultiwordToken(2, 3, "du", misc="TokenRange=6:8")]
    for word, place in zip(sentence.words, [(0, 5), (6, 8), (6, 8), (9, 14)], strict=True):
        word._range = place
    doc = _parsed(spacy.blank("fr")("parle du livre"), udgraph.enhance([sentence]))
    assert [(t.text, t.lemma_, t.head.text) for t in doc][1] == ("du", "de le", "livre")
    assert edges(doc[1]) == [("livre", "case"), ("livre", "det")]
    assert [token.text for token in udgraph.to_spacy([sentence])] == ["parle", "de", "le", "livre"]


def test_batches_processes_and_the_disk(nlp, tmp_path):
    texts = [TEXT, "", "Ann wants to sing."]
    expected = [analysis(nlp(text)) for text in texts]
    nlp.to_disk(tmp_path / "nlp")
    for own, processes in (nlp, 1), (spacy.load(tmp_path / "nlp"), 2):
        pairs = zip(texts, "abc", strict=True)
        docs, keys = zip(*own.pipe(pairs, as_tuples=True, n_process=processes), strict=True)
        assert ([analysis(doc) for doc in docs], keys) == (expected, tuple("abc"))


def test_what_an_earlier_component_found_is_kept():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    nlp.add_pipe("udgraph_parser", config={"model": "en-fast"})
    assert [(entity.text, entity.label_) for entity in nlp(TEXT).ents] == [("New York", "GPE")]


@pytest.mark.parametrize("converted", [False, True])
def test_spacys_tools(nlp, english, converted):
    doc = udgraph.to_spacy(english(TEXT)) if converted else nlp(TEXT)
    assert (doc[0].is_stop, doc[2].is_stop, doc[4].like_num, doc[0].lower_) == (1, 0, 1, "the")
    chunks = ["The old clerk", "two books", "Ann's son", "New York"]
    assert [chunk.text for chunk in doc.noun_chunks] == chunks
    assert [chunk.text for chunk in doc[3:7].noun_chunks] == ["two books"]
    matcher = Matcher(doc.vocab)
    matcher.add("count", [[{"LIKE_NUM": True}, {"LEMMA": "book", "POS": "NOUN"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["two books"]
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LOWER": "gave"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "thing", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher = DependencyMatcher(doc.vocab)
    matcher.add("gift", [[verb, thing]])
    assert [places for _, places in matcher(doc)] == [[3, 5]]
    assert ">nsubj<" in displacy.render(doc, jupyter=False)


def test_stop_words_follow_the_language():
    doc = udgraph.to_spacy([tree("Il/PRON/2:nsubj est=être/VERB/0:root the/X/2:dep")])
    assert [token.is_stop for token in doc] == [True, True, False]


def test_edges_follow_their_words_through_merging_splitting_and_saving(nlp):
    doc = nlp("The old clerk wants to visit NewYork.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[4], ["New", "York"], [(doc[4], 1), doc[3]])
    (saved,) = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
    for own in (doc, saved):
        assert edges(own[0]) == [("wants", "nsubj"), ("visit", "nsubj:xsubj")]
        assert [edges(token) for token in own[3:6]] == [
            [("wants", "xcomp")],
            [],
            [("visit", "obj")],
        ]
    part = doc[2:6].as_doc(copy_user_data=True)
    assert [edges(token) for token in part] == [[("visit", "mark")], [], [], [("visit", "obj")]]


def test_a_doc_that_the_first_release_saved_keeps_its_edges():
    doc = Doc(udgraph.to_spacy([tree(CONTROL)]).vocab, words=["Ann", "sings"])
    doc.user_data["udgraph edges"] = [[(1, "nsubj")], [(None, "root")]]
    assert [edges(token) for token in doc] == [[("sings", "nsubj")], [(None, "root")]]
