"""Frames that a reader agrees with, from trees that are right and from some that parsers give."""

import dataclasses
import gc
import pickle

import pytest
from hypothesis import given, strategies

import udgraph
from tests.framing.summaries import summaries
from tests.notation import CONTROL, GAPPING, RELATIVE, REPORTED, random_trees, tree
from udgraph.framing.syntax import SyntaxNode

NEG, PART, INF, FIN = "Polarity=Neg", "VerbForm=Part", "VerbForm=Inf", "VerbForm=Fin"
PASSIVE = f"Tense=Past|{PART}|Voice=Pass"


FROM_TEXT = {
    "A report published in May blames him.": "publish: object=*A report oblique=(in) May",
    "People living nearby heard it.": "live: subject=*People",
    "Ann left without paying.": "not pay: subject=*Ann",
    "They stopped Bob from leaving.": "leave: subject=*Bob",
    "She learned a lot from reading it.": "read: subject=*She object=it",
    "Prices, she said, will fall.": "say: complement=*Prices … will fall subject=she",
    '"It is over; go home," she said.': "say: complement=It is over; go home subject=she",
    "She said that it was slow and costly.": (
        "say: subject=She complement=(that) it was slow and costly"
    ),
    "The mine no longer pays.": "not pay: subject=The mine",
    "No shop opened.": "not open: subject=No shop",
    "They gave it to a man and his son.": (
        "give: subject=They object=it oblique=(to) a man oblique=(to) his son"
    ),
    "This is the town that Ann lives in.": "live: oblique=(in) the town subject=Ann",
    "We spoke to Ann, who sings.": "sing: subject=Ann",
    "Bob was informed that it had rained.": (
        "inform: indirect_object=Bob complement=(that) it had rained"
    ),
    "Bob was asked to leave.": "ask: indirect_object=Bob complement=(to) leave",
    "If the deal fails, the firm may close.": (
        "may close: subject=the firm condition=(If) the deal fails"
    ),
    "Had he known, he would have left.": "would leave: subject=he condition=Had he known",
    "Nobody wanted to leave.": "leave: subject=Nobody",
    "The aim is to win.": "be: subject=The aim complement=*(to) win",
    "He tried to smile, waving his hat.": "try: subject=He complement=(to) smile",
    "We call on Ann to act.": "act: subject=*Ann",
    "She went back to work.": "go: subject=She oblique=(to) work",
}


@pytest.fixture(scope="module")
def parsed():
    return dict(zip(FROM_TEXT, udgraph.load("en").pipe(FROM_TEXT), strict=True))


@pytest.mark.parametrize("text", FROM_TEXT)
def test_from_raw_text(parsed, text):
    (sentence,) = parsed[text]
    assert FROM_TEXT[text] in summaries(sentence)
    sentence.language = None  # As after a pipe, when only the words tell it.
    assert FROM_TEXT[text] in summaries(sentence)


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        (
            f"""Ann/PROPN/4:nsubj not/PART/4:advmod/{NEG} only/ADV/4:advmod sang/VERB/0:root
            but/CCONJ/6:cc danced/VERB/4:conj""",
            [False, False],
        ),
        (
            f"""Il/PRON/3:nsubj ne/ADV/3:advmod/{NEG} mange/VERB/0:root que/ADV/6:advmod
            du/DET/6:det pain/NOUN/3:obj""",
            [False],
        ),
        (
            f"""Il/PRON/3:nsubj ne/ADV/3:advmod/{NEG} sait/VERB/0:root que/SCONJ/6:mark
            Paul/PROPN/6:nsubj part/VERB/3:ccomp""",
            [True, False],
        ),
        ("Hiçbir/DET/2:det/PronType=Neg dükkân/NOUN/3:nsubj açıldı/VERB/0:root", [True]),
        (
            "He/PRON/2:nsubj left/VERB/0:root for/ADP/5:case no/DET/5:det reason/NOUN/2:obl",
            [False],
        ),
        (
            """Neither/CCONJ/2:cc:preconj Ann/PROPN/5:nsubj nor/CCONJ/4:cc Bob/PROPN/2:conj
            sang/VERB/0:root""",
            [True],
        ),
    ],
    ids=["not only", "ne que", "ne, que", "by a feature", "no reason", "neither"],
)
def test_negated_only_where_the_event_is_denied(text, negated):
    assert [frame.negated for frame in udgraph.frames(tree(text))] == negated


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"zpráva/NOUN/3:nsubj vydaná/VERB/1:acl/{PASSIVE} viní/VERB/0:root",
            "vydaná: object=*zpráva",
        ),
        (
            f"Ann/PROPN/2:nsubj lähti/VERB/0:root/{FIN} laulaen/VERB/2:advcl/{INF}",
            "laulaen: subject=*Ann",
        ),
        (
            f"Ann/PROPN/2:nsubj salió/VERB/0:root cuando/SCONJ/4:mark llegaste/VERB/2:advcl/{FIN}",
            "llegaste:",
        ),
        (
            "She/PRON/2:nsubj went/VERB/0:root back/ADV/2:advmod to/ADP/5:case work/NOUN/3:obl",
            "went: subject=She oblique=*(to) work",
        ),
        (
            f"the/DET/2:det idea/NOUN/0:root of/SCONJ/4:mark leaving/VERB/2:acl/{PART}",
            "leaving:",
        ),
        (
            f"Il/PRON/2:nsubj peut=pouvoir/VERB/0:root partir/VERB/2:xcomp/{INF}",
            "pouvoir partir: subject=Il",
        ),
        (
            """Prices/NOUN/4:ccomp ,/PUNCT/4:punct she/PRON/4:nsubj said=say/VERB/0:root
            ,/PUNCT/4:punct fell/VERB/4:ccomp""",
            "say: complement=Prices … fell subject=she",
        ),
        (
            """“/PUNCT/2:punct Go/VERB/6:parataxis ,/PUNCT/2:punct ”/PUNCT/2:punct he/PRON/6:nsubj
            grunted/VERB/0:root ,/PUNCT/6:punct “/PUNCT/9:punct now/ADV/6:advmod ”/PUNCT/9:punct""",
            "grunted: complement=*Go … now subject=he",
        ),
        (
            """She/PRON/2:nsubj knows/VERB/0:root what/PRON/5:obj to/PART/5:mark do/VERB/2:ccomp""",
            "knows: subject=She complement=what to do",
        ),
        (
            """that/PRON/3:nsubj is=be/AUX/3:cop why/ADV/0:root she/PRON/5:nsubj
            left/VERB/3:advcl:relcl""",
            "why: subject=that attribute=why she left",
        ),
        (
            """We/PRON/2:nsubj saw/VERB/0:root stops/NOUN/2:obj and/CCONJ/5:cc searches/NOUN/3:conj
            of/ADP/7:case cars/NOUN/3:nmod""",
            "saw: subject=We object=stops object=searches of cars",
        ),
    ],
    ids=range(11),
)
def test_from_trees(text, expected):
    assert expected in summaries(text)


@pytest.mark.parametrize(("xpos", "passive"), [("VBN", False), ("_", True)])
def test_a_subject_outweighs_the_tag_of_a_participle_that_looks_like_a_past(xpos, passive):
    sentence = tree(f"Ann/PROPN/2:nsubj paid=pay/VERB/0:root/{PASSIVE}")
    sentence.words[1].xpos = xpos
    assert [frame.passive for frame in udgraph.frames(sentence, "en")] == [passive]


def test_or_the_short_form_and_the_hypothetical(english):
    text = "If it rains, the clerk who served us will hire Ann, Bob or Sue."
    rain, _, hire = udgraph.frames(english(text)[0])
    assert (rain.hypothetical, hire.hypothetical, hire.conditions[0].frame) == (
        True,
        False,
        rain.id,
    )
    assert [(a.short, a.conjunction) for a in hire.arguments] == [
        ("the clerk", ""),
        *((name, "or") for name in ("Ann", "Bob", "Sue")),
    ]
    assert [text[a.start : a.end] for a in hire.arguments] == [a.text for a in hire.arguments]
    assert text[hire.start : hire.end] == "hire"


def test_offsets_play_no_part_in_equality(english):
    assert udgraph.frames(english("Ann sings.")[0]) == udgraph.frames(english("  Ann sings.")[0])


def outline(text):
    return [
        "not " * frame.negated
        + f"{frame.copula} {frame.predicate}".strip()
        + "".join(f" {argument.role}={argument.text}" for argument in frame.arguments)
        for frame in udgraph.frames(tree(text), "en")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONTROL, ["want subject=Ann complement=sing", "sing subject=Ann"]),
        (GAPPING, ["like subject=Ann object=tea", "like subject=Bob object=coffee"]),
        (RELATIVE, ["live subject=the boy", "sleep subject=the boy who lived"]),
        (
            "Ann/PROPN/4:nsubj and/CCONJ/3:cc Bob/PROPN/1:conj sing/VERB/0:root",
            ["sing subject=Ann subject=Bob"],
        ),
        (
            """Bob/PROPN/3:nsubj:pass was=be/AUX/3:aux:pass given=give/VERB/0:root tea/NOUN/3:obj
            by/ADP/6:case Ann/PROPN/3:obl:agent""",
            ["give indirect_object=Bob object=tea subject=Ann"],
        ),
        (
            "Ann/PROPN/5:nsubj is=be/AUX/5:cop not/PART/5:advmod a/DET/5:det vet/NOUN/0:root",
            ["not be vet subject=Ann attribute=a vet"],
        ),
        (
            """Ann/PROPN/4:nsubj did=do/AUX/4:aux not/PART/4:advmod sing/VERB/0:root/VerbForm=Inf
            or/CCONJ/6:cc dance/VERB/4:conj/VerbForm=Inf""",
            ["not sing subject=Ann", "not dance subject=Ann"],
        ),
        ("nespí/VERB/0:root/Polarity=Neg", ["not nespí"]),
    ],
)
def test_simple_trees(text, expected):
    assert outline(text) == expected


def test_a_clause_points_to_its_frame():
    outer, inner = udgraph.frames(tree(REPORTED))
    clause = outer.arguments[1]
    assert (clause.frame, clause.marker, clause.text, clause.span) == (
        inner.id,
        "that",
        "Bob left",
        (4, 5),
    )


def test_frames_are_ordinary_frozen_records():
    frame = udgraph.frames(tree("Ann/PROPN/2:nsubj sang/VERB/0:root"))[0]
    assert frame.arguments[0].referent == "Ann"
    for record, kind in (frame, udgraph.Frame), (frame.arguments[0], udgraph.Argument):
        rebuilt = kind(**vars(record))
        assert (type(record), hash(record), repr(record)) == (kind, hash(rebuilt), repr(rebuilt))
        assert pickle.loads(pickle.dumps(record)) == rebuilt
        with pytest.raises(dataclasses.FrozenInstanceError):
            record.start = 0


def test_a_sentences_nodes_are_freed_without_the_collector():
    def nodes():
        return sum(type(item) is SyntaxNode for item in gc.get_objects())

    gc.disable()
    try:
        before = nodes()
        assert udgraph.frames(map(tree, (CONTROL, GAPPING, RELATIVE, REPORTED)))
        assert nodes() == before
    finally:
        gc.enable()


@pytest.mark.parametrize("deps", ["9:nsubj", "2.1:nsubj", "nsubj"])
def test_a_faulty_edge_is_named(deps):
    sentence = tree("Ann/PROPN/2:nsubj sang/VERB/0:root")
    sentence.words[0].deps = deps
    with pytest.raises(udgraph.InputError, match=f"DEPS of node 1 has .{deps}"):
        udgraph.frames(sentence)


_TELLING = [*'"“”,:', "said", "not", "only", "no", "if", "without", "it", "may", "'d", "ne", "que"]
_TELLING += ["?", "fail", "know", "Ann", "she", "of", "or", "ない", "ば", "なる", "被"]


@given(random_trees(), strategies.data())
def test_any_tree_with_telling_words_has_frames(sentence, data):
    for word in sentence.words:
        word.form = word.lemma = data.draw(strategies.sampled_from(_TELLING))
        word.lemma = {"said": "say"}.get(word.form, word.form)
        word.upos = "PUNCT" if not word.form[-1].isalpha() else word.upos
        word.deprel = {"csubj": "nsubj:outer", "dep": "cop"}.get(word.deprel, word.deprel)
        word.feats = data.draw(strategies.sampled_from([word.feats, "Number=Sing|Person=3"]))
    frames = udgraph.frames(sentence, data.draw(strategies.sampled_from(["en", "fr", "es", "ja"])))
    assert len({frame.id for frame in frames}) == len(frames)
    for argument in (a for frame in frames for a in (*frame.arguments, *frame.conditions)):
        assert argument.frame in {None, *(frame.id for frame in frames)}
        assert 1 <= argument.span[0] <= argument.span[1] <= len(sentence.words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She was diagnosed with cancer and underwent surgery and recovered.", "recover: subject="),
        ("The children were less self-reliant than Ann.", "attribute=less self-reliant"),
        ("This is the type they wanted to use.", "want: subject=they complement="),
    ],
)
def test_what_a_parsed_sentence_leaves_unclear(text, expected):
    (sentence,) = udgraph.load("en", language="en")(text)
    assert expected in " ".join(summaries(sentence, "en"))
