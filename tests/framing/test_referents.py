"""Whole names, and who a pronoun or a short name stands for."""

from itertools import count, islice

import pytest

import udgraph
from tests.notation import tree
from udgraph.framing.linking import WORDS_AHEAD


@pytest.fixture(scope="module")
def parser():
    return udgraph.load("en", language="en")


@pytest.mark.parametrize(
    ("phrase", "short", "name"),
    [
        ("The Bank of England", "The Bank of England", "Bank of England"),
        ("The minister, Eva Novak,", "The minister, Eva Novak", "Eva Novak"),
        ("Eva Novak, the minister,", "Eva Novak", "Eva Novak"),
        ("President Barack Obama", "President Barack Obama", "Barack Obama"),
        ("Eva Novak from Prague", "Eva Novak", "Eva Novak"),
        ("Procter & Gamble", "Procter & Gamble", "Procter & Gamble"),
        ("Martin Luther King Jr.", "Martin Luther King Jr.", "Martin Luther King Jr."),
        ("The clerk of the court", "The clerk", ""),
        (
            "The Department of Health and Human Services",
            "The Department of Health and Human Services",
            "Department of Health and Human Services",
        ),
    ],
)
def test_a_name_is_never_cut(parser, phrase, short, name):
    subject = udgraph.frames(parser(f"{phrase} rejected the plan."))[0].arguments[0]
    assert (subject.short, subject.name) == (short, name)


def test_the_head_gives_lemma_and_upos(parser):
    subject = udgraph.frames(parser("The old dogs barked."))[0].arguments[0]
    assert (subject.lemma, subject.upos, subject.number) == ("dog", "NOUN", "Plur")


@pytest.mark.parametrize(
    ("text", "referent"),
    [
        ("Eva Novak arrived. Later she resigned.", "Eva Novak"),
        ("Eva Novak arrived. Ms Novak resigned.", "Eva Novak"),
        ("Novak resigned. Eva Novak had led the party.", "Eva Novak"),
        ("Eva Novak met Peter Berg. He resigned.", "Peter Berg"),
        ("Acme said that it had resigned.", "Acme"),
        ("Eva Novak and Anna Berg arrived. She resigned.", ""),
        ("Eva Novak met Peter Novak. Novak resigned.", ""),
        ("Eva Novak arrived. The woman next door waved. She resigned.", ""),
        ("The Bank of England met. Later the Bank resigned.", "Bank of England"),
        ("The European Central Bank met. Later the ECB resigned.", "European Central Bank"),
        ("Martin Luther King Jr. spoke. Later King resigned.", "Martin Luther King Jr."),
        ("Acme Corp. met. Later Acme resigned.", "Acme Corp."),
        ("The Bank of England met. She resigned.", ""),
        ("The Bank of England met. England resigned.", "England"),
    ],
)
def test_who_resigned(parser, text, referent):
    (frame,) = (frame for frame in udgraph.frames(parser(text)) if frame.predicate == "resign")
    assert next(a for a in frame.arguments if a.role == "subject").referent == referent


def test_an_object_is_not_its_subject(parser):
    frame = udgraph.frames(parser("Anna Berg arrived. Eva Novak thanked her."))[-1]
    assert [argument.referent for argument in frame.arguments] == ["Eva Novak", "Anna Berg"]


def test_other_languages_go_by_their_features():
    she, he = "Gender=Fem|Number=Sing", "Gender=Masc|Number=Sing"
    document = [
        tree(f"Зоя/PROPN/2:nsubj/{she} знает/VERB/0:root Льва=Лев/PROPN/2:obj/Animacy=Anim|{he}"),
        tree(f"Она/PRON/2:nsubj/{she}|Person=3|PronType=Prs ушла/VERB/0:root"),
    ]
    assert udgraph.frames(document, "ru")[-1].arguments[0].referent == "Зоя"


def test_a_first_name_outweighs_the_gender_of_a_title():
    she = "Gender=Fem|Number=Sing"
    document = [
        tree(
            f"""Министр/NOUN/4:nsubj/Gender=Masc Ева/PROPN/1:appos/{she}
            Новак/PROPN/2:flat/Gender=Masc ушла/VERB/0:root"""
        ),
        tree(f"Она/PRON/2:nsubj/{she}|Person=3|PronType=Prs устала/VERB/0:root"),
    ]
    assert udgraph.frames(document, "ru")[-1].arguments[0].referent == "Ева Новак"


def story():
    return [
        tree("Eva/PROPN/3:nsubj Novak/PROPN/1:flat left/VERB/0:root"),
        tree("She/PRON/2:nsubj cried/VERB/0:root"),
    ]


def test_a_referent_stays_within_its_document():
    def referent(sentences):
        return udgraph.frames(sentences, "en")[-1].arguments[0].referent

    together, marked, named = story(), story(), story()
    marked[1].comments.append("# newdoc")
    named[0].doc_id, named[1].doc_id = "a", "b"
    assert [*map(referent, (together, marked, named, together[1]))] == ["Eva Novak", "", "", ""]


def test_an_endless_stream_is_read_only_so_far_ahead():
    taken = count()

    def endless():
        sentence = udgraph.enhance(story())[0]
        while next(taken) < 10 * WORDS_AHEAD:
            yield sentence

    ((sentence, frames),) = islice(udgraph.iter_frames(endless(), "en"), 1)
    assert (sentence.text, frames[0].predicate) == ("Eva Novak left", "left")
    assert next(taken) < WORDS_AHEAD
