"""What is claimed, and by whom."""

import pytest

import udgraph
from tests.notation import tree

CLAIMS = {
    "Did Lopez steal the money?": "steal open?",
    "Who stole the money?": "steal open?",
    "He left, didn't he?": "leave open?",
    "Did she try to resign?": "resign open?",
    "Does she know that he paid?": "pay affirmed",
    "I sent the letter, but did he read it?": "send affirmed",
    "She asked whether he had paid.": "pay open",
    '"Did he pay?" she asked.': "ask affirmed",
    "Lopez may resign.": "resign open",
    "Lopez will resign.": "resign open",
    "Lopez could not pay.": "pay denied",
    "Lopez is going to resign.": "resign open",
    "Lopez has to resign.": "resign open",
    "Perhaps Lopez resigned.": "resign open",
    "Lopez resigned or fled.": "resign open",
    "Pay the bill.": "pay open",
    "If it rains, we stay at home.": "stay open",
    "She wants to resign.": "resign open",
    "She went to Oslo to buy a car.": "buy open",
    "She refused to resign.": "resign denied",
    "She did not refuse to resign.": "resign open",
    "He failed to pay.": "pay denied",
    "They stopped him from leaving.": "leave denied",
    "She left without paying.": "pay denied",
    "She managed to pay.": "pay affirmed",
    "Nobody managed to escape.": "escape denied",
    "She may manage to pay.": "pay open",
    "He did not fail to pay.": "pay affirmed",
    "He forgot to pay.": "pay denied",
    "He forgot that he had paid.": "pay affirmed",
    "Nobody knew that she had paid.": "pay affirmed",
    "He may call the man who stole the car.": "steal affirmed",
    "Anyone who steals a car goes to jail.": "steal open",
    "He did not call because she had left.": "leave affirmed",
    "The bank said that it had paid.": "pay affirmed The bank",
    "The bank said that it had not paid.": "pay denied The bank",
    "The bank did not say that it had paid.": "pay open",
    "According to the bank, it paid.": "pay affirmed the bank",
    "The bank denied that it had paid.": "pay denied The bank",
    "The bank denied paying the bribe.": "pay denied The bank",
    "Prices, the bank said, fell.": "fall affirmed the bank",
    '"We paid," the bank said.': "pay affirmed the bank",
    "Ann and Bob don't think that he paid.": "pay denied Ann and Bob",
    "Police said that Lopez claimed to have paid.": "pay affirmed Lopez",
    "I must admit that he paid.": "pay affirmed I",
    "We fly tomorrow.": "fly open",
    "It is said that he paid.": "pay open",
    "She told him to pay.": "pay open",
}


def claims(frames):
    return [f"{f.predicate} {f.factuality}{'?' * f.question} {f.source}".strip() for f in frames]


@pytest.fixture(scope="module")
def parser():
    return udgraph.load("en", language="en")


@pytest.fixture(scope="module")
def parsed(parser):
    return dict(zip(CLAIMS, parser.pipe(CLAIMS), strict=True))


@pytest.mark.parametrize("text", CLAIMS)
def test_claims(parsed, text):
    assert CLAIMS[text] in claims(udgraph.frames(parsed[text]))


def test_negated_speaks_only_of_the_clause_itself(parsed):
    _, pay = udgraph.frames(parsed["He failed to pay."])
    assert (pay.negated, pay.factuality) == (False, "denied")


def test_a_quotation_of_several_sentences_keeps_its_speaker(parser):
    text = '"I paid. We left. Nobody called," Eva Novak said. It rained.'
    frames = udgraph.frames(parser(text))
    assert [frame.source for frame in frames] == [*["Eva Novak"] * 3, "", ""]
    assert frames[0].arguments[0].referent == "Eva Novak"


def spanish(person):
    return tree(
        f"""dijo=decir/VERB/0:root/Number=Sing|Person={person}|VerbForm=Fin que/SCONJ/4:mark
        Luis/PROPN/4:nsubj pagó=pagar/VERB/1:ccomp/VerbForm=Fin"""
    )


def test_a_dropped_speaker_is_the_writer_or_is_named_or_leaves_the_claim_open():
    ana = tree("Ana/PROPN/2:nsubj llegó/VERB/0:root")
    assert claims(udgraph.frames(spanish(1), "es"))[-1] == "pagar affirmed"
    assert claims(udgraph.frames([ana, spanish(3)], "es"))[-1] == "pagar affirmed Ana"
    assert claims(udgraph.frames(spanish(3), "es"))[-1] == "pagar open"


def test_a_long_chain_of_clauses_needs_no_deep_recursion():
    words = (f"failed=fail/VERB/{number}:xcomp" for number in range(1, 900))
    chain = tree(f"failed=fail/VERB/0:root {' '.join(words)}")
    for word in chain.words:
        word.deps = f"{word.head}:{word.deprel}"
    assert [f.factuality for f in udgraph.frames(chain, "en")] == ["affirmed", "denied"] * 450
