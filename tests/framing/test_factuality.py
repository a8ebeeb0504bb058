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
    "The company denied having paid bribes.": "pay denied The company",
    "The minister denied reports that she had resigned.": "resign denied The minister",
    "We heard rumours that he had left.": "leave open",
    "The bank's claim that it had paid was false.": "pay open",
    "The report that he wrote was long.": "write affirmed",
    "In her opinion, he lied.": "lie affirmed her",
    "Lopez apparently stole the money.": "steal open",
    "She considered resigning.": "resign open",
    "He died before he finished the book.": "finish open",
    "She was too late to catch the train.": "catch denied",
    "He was only too happy to help.": "help open",
    "Her failure to pay surprised us.": "pay denied",
    "They talked her out of resigning.": "resign denied",
    "He paid rather than go to court.": "go denied",
    "He gave up trying to fix it.": "try affirmed",
    "He tried to win by cheating.": "cheat affirmed",
    "Tell me why he left.": "leave affirmed",
    "She asked why he had left.": "leave open",
    "Please note that the office has moved.": "move affirmed",
    "I would recommend this hotel.": "recommend affirmed",
    "She would recommend this hotel.": "recommend open",
    "I would have recommended this hotel.": "recommend open",
    "I want to say that the staff helped us.": "help affirmed I",
    "I don't want to say that the staff helped us.": "help open",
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


@pytest.mark.parametrize(
    ("language", "words", "claim"),
    [
        ("hi", "बेचना=बेच/VERB/2:obj/VerbForm=Inf चाहती=चाह/VERB/0:root", "बेच open"),
        (
            "hi",
            """जाने=जा/VERB/4:obj/VerbForm=Inf से/ADP/1:mark इनकार/NOUN/4:compound
            किया=कर/VERB/0:root""",
            "जा denied",
        ),
        ("zh", "他/PRON/2:nsubj 拒绝/VERB/0:root 付钱/VERB/2:obj", "付钱 denied"),
        ("ja", "支払う/VERB/2:acl こと/NOUN/4:obj を/ADP/2:case 拒否/VERB/0:root", "支払う denied"),
        (
            "ja",
            """行き=行く/VERB/0:root ませ=ます/AUX/1:aux ん=ぬ/AUX/1:aux でし=だ/AUX/1:aux
            た/AUX/1:aux""",
            "行く denied",
        ),
        (
            "ru",
            """По/ADP/2:case словам/NOUN/5:parataxis полиции/NOUN/2:nmod вор/NOUN/5:nsubj
            убежал/VERB/0:root""",
            "убежал affirmed полиции",
        ),
        (
            "de",
            "Ich/PRON/2:nsubj/Person=1 habe=haben/VERB/0:root/Mood=Sub|Person=3 Geld/NOUN/2:obj",
            "haben affirmed",
        ),
        (
            "fr",
            """Est/AUX/0:root ce/PRON/1:nsubj que/SCONJ/5:mark Luc/PROPN/5:nsubj
            paie=payer/VERB/1:ccomp ?/PUNCT/1:punct""",
            "payer open?",
        ),
    ],
)
def test_claims_as_other_treebanks_draw_them(language, words, claim):
    assert claim in claims(udgraph.frames(tree(words), language))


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
