"""Our parser as a spaCy component, and what spaCy's one tools make of its `Doc`s."""

import pytest
import spacy
from hypothesis import given, settings, strategies
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, DocBin

import udgraph
import udgraph.adapters.spacy
from tests.notation import conllu, tree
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
    for one, processes in (nlp, 1), (spacy.load(tmp_path / "nlp"), 2):
        pairs = zip(texts, "abc", strict=True)
        docs, keys = zip(*one.pipe(pairs, as_tuples=True, n_process=processes), strict=True)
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
    for one in (doc, saved):
        assert edges(one[0]) == [("wants", "nsubj"), ("visit", "nsubj:xsubj")]
        assert [edges(token) for token in one[3:6]] == [
            [("wants", "xcomp")],
            [],
            [("visit", "obj")],
        ]
    assert saved._.udgraph == doc._.udgraph


STORY = "Ann doesn't sing.  She wants to dance. Bob likes tea and Eve coffee."


def assert_placed(doc):
    for sentence in doc._.udgraph:
        assert [doc.text[w.start : w.end] for w in sentence.words] == [
            w.form for w in sentence.words
        ]


def graphs(sentences):
    return [[(word.form, word.head, word.deps) for word in s.words] for s in sentences]


@pytest.mark.filterwarnings("error")
def test_joined_docs_have_all_their_sentences(nlp, english, validate):
    texts = [STORY, "", TEXT, STORY]
    doc = Doc.from_docs([nlp(text) for text in texts])
    assert graphs(doc._.udgraph) == graphs(s for text in texts for s in english(text))
    assert [sentence.sent_id for sentence in doc._.udgraph] == list("1234567")
    assert [edges(token) for token in doc] == [edges(t) for text in texts for t in nlp(text)]
    assert_placed(doc)
    assert validate(doc._.udgraph) == []


@pytest.mark.parametrize("copies", [False, True])
def test_a_sentence_as_a_doc_has_only_that_sentence(nlp, copies):
    doc = nlp(STORY)
    parts = [span.as_doc(copy_user_data=copies) for span in doc.sents]
    for part, span, sentence in zip(parts, doc.sents, doc._.udgraph, strict=True):
        assert graphs(part._.udgraph) == graphs([sentence])
        assert part._.udgraph == [sentence] or not copies
        assert [*map(edges, part)] == [*map(edges, span)]
        assert_placed(part)
    joined = Doc.from_docs([parts[2], parts[0], parts[0]])
    assert graphs(joined._.udgraph) == graphs(doc._.udgraph[index] for index in (2, 0, 0))
    assert_placed(joined)


def test_part_of_a_sentence_gets_the_graph_of_its_tree(nlp):
    part = nlp("Bob said that Ann wants to sing. It rains.")[3:].as_doc(copy_user_data=True)
    assert [sentence.text for sentence in part._.udgraph] == ["Ann wants to sing.", "It rains."]
    assert edges(part[0]) == [("wants", "nsubj"), ("sing", "nsubj:xsubj")]
    assert edges(part[1]) == [(None, "root")]
    assert_placed(part)


def test_a_doc_without_a_tree_has_no_sentences(nlp):
    doc = nlp.make_doc(TEXT)
    assert (doc._.udgraph, edges(doc[0])) == ([], [])


def test_a_doc_that_0_2_saved_keeps_its_sentences(nlp, english):
    sentences, doc = english(STORY), nlp(STORY)
    doc.user_data = {
        "udgraph": conllu(*sentences),
        "udgraph ranges": [(word.start, word.end) for s in sentences for word in s.words],
    }
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert doc._.udgraph == sentences
    assert edges(doc[5]) == [("wants", "nsubj"), ("dance", "nsubj:xsubj")]


def test_norms_are_those_of_spacys_tokenizer(nlp, english):
    text = "I can't go cuz Ann won't."
    expected = [token.norm_ for token in nlp.make_doc(text)]
    assert expected[1:3] == ["can", "not"]
    for doc in (nlp(text), udgraph.to_spacy(english(text))):
        assert [token.norm_ for token in doc] == expected


@pytest.mark.parametrize("set_first", [False, True])
def test_the_error_handler_hears_of_a_bad_text_and_the_rest_go_on(nlp, set_first):
    texts, heard = ["It rains.", "a" + " " * 200_000 + "b", "It pours."], []
    with pytest.raises(udgraph.LimitError):
        list(nlp.pipe(texts))

    def handler(name, component, docs, error):
        heard.append((name, [doc.text for doc in docs], type(error)))

    lenient = spacy.blank("en")
    if set_first:
        lenient.set_error_handler(handler)
    lenient.add_pipe("udgraph_parser", config={"model": "en-fast"})
    if not set_first:
        lenient.set_error_handler(handler)
    assert [doc._.udgraph[0].text for doc in lenient.pipe(texts)] == texts[::2]
    assert heard == [("udgraph_parser", [texts[1]], udgraph.LimitError)]
