"""What each clause and key means, and what a faulty request is told."""

import warnings
from collections import Counter
from itertools import pairwise

import pytest

from tests.notation import flat, from_conllu, tree
from udgraph.errors import InputError, LimitError, UdgraphError, UdgraphWarning
from udgraph.searching.request import GraphMode
from udgraph.searching.search import search, search_briefly

GAPPED = """# sent_id = gapped
# text = Zoë's sold my bike and Bob cars.
# genre = chat
# field::author = Ann Lee
1-2 Zoë's _ _ _ _ _ _ _ _
1 Zoë Zoë PROPN NNP Number=Sing 3 nsubj 3:nsubj Duration=120
2 's have AUX VBZ Number=Sing|Person=3 3 aux 3:aux wordform=has
3 sold sell VERB VBN Tense=Past 0 root 0:root Duration=310
4 my my PRON _ Number[psor]=Sing|PronType=Prs,Rel 5 nmod:poss 5:nmod:poss Case=Gen
5 bike bike NOUN NN Number=Sing 3 obj 3:obj Duration=200|ExtGloss=BIKE
6 and and CCONJ CC ExtPos=ADV 7 cc 7.1:cc scribble
7 Bob Bob PROPN NNP Number=Sing 3 conj 7.1:nsubj _
7.1 sold sell VERB VBN _ _ _ 3:conj:and _
8 cars car NOUN NNS Number=Plur 7 orphan 7.1:obj SpaceAfter=No
9 . . PUNCT . _ 3 punct 3:punct _
"""
TEXT = "".join(s if s[0] == "#" else s.replace(" ", "\t") for s in GAPPED.splitlines(True)) + "\n"
CROSSED = "a/NOUN/3:nsubj b/NOUN/4:nmod c/VERB/0:root d/NOUN/3:obj"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The sentence comes second, where only the quick test of its text lets it be parsed."""
    path = tmp_path_factory.mktemp("corpus") / "en_tiny-ud-dev.conllu"
    path.write_text("1\t-\t_\t_\t_\t_\t_\t_\t_\t_\n\n" + TEXT, "utf-8")
    return path


def matches(request, sentences, **options):
    with warnings.catch_warnings(action="ignore"):
        return [m for m in search(request, sentences, **options) if m.sentence.sent_id]


def forms(request, sentences, **options):
    found = matches(request, sentences, **options)
    return ", ".join(" ".join(node.form for node in m.nodes.values()) for m in found)


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("X [upos=PROPN|AUX, !Person]", "Zoë, Bob"),
        ("X [Number<>Sing]", "cars"),
        ("X [Person]", "'s"),
        ("X [Person=*]", "'s"),
        ("X [Person=3]", "'s"),
        ("X [!upos]", "__0__"),
        ('X [form="__0__"]', "__0__"),
        ("X [upos, !xpos]", "my"),
        ('X [form="Zoe\u0308"]', "Zoë"),
        ("X [upos=AUX]|[Number=Plur]|[lemma=car]", "'s, cars"),
        ("X [Number__psor=Sing]", "my"),
        ("X [PronType=Prs]", ""),
        ('X [PronType="Prs,Rel"]', "my"),
        ("X [ExtGloss=BIKE]", "bike"),
        ("X [Case=Gen]", ""),
        ("X [__MISC__Case=Gen]", "my"),
        ("X [__RAW_MISC__]", "and"),
        ('X [textform="Zoë\'s"]', "Zoë"),
        ('X [textform="_"]', "'s"),
        ("X []; X.form <> X.wordform", "'s"),
        ("X [wordform=bike, textform=bike]", "bike"),
        ("X [ExtPos=ADV/upos=AUX]", "'s, and"),
        ("X []; X.ExtPos/upos = CCONJ", ""),
        ("X []; X.ExtPos/upos = VERB", "sold"),
        ('X [lemma=re"b.*"]', "bike"),
        ('X [lemma=re"ik"]', ""),
        ('X [lemma=re"\\(car\\|my\\)s?"]', "my, cars"),
        ('X [lemma=re"car|my"]', ""),
        ('X [lemma=re".*\\(.\\)\\1"]', "sold"),
        ('X [lemma=re"\\."]', "."),
        ('X [lemma=re"[]\\.]"]', "."),
        ('X [xpos<>re"[NV].*"]', "and, ."),
        ("X [lemma=/b.*/i]", "bike, Bob"),
        ("X [lemma=/c|car|\\w{2}/]", "my, cars"),
        ("X [upos=NOUN]; X.lemma <> bike; X.Number; !X.Case; X.upos = *", "cars"),
        ("X [Duration]; Y []; X.Duration > Y.Duration; 150 <= Y.Duration", "sold bike"),
        ("X [upos=NOUN]; Y [upos=PROPN]; X.Number <> Y.Number", "cars Zoë, cars Bob"),
        ("X [upos=VERB]; Y [upos=AUX]; X.Number <> Y.Number", ""),
        ("X -[root]-> Y", "__0__ sold"),
        ("X -[nmod]-> Y", ""),
        ("X -[1=nmod]-> Y", "bike my"),
        ('X -[nmod:poss|"cc"]-> Y', "bike my, Bob and"),
        ("X -[2=*]-> Y", "bike my"),
        ("X -[1=nmod|obj, !2]-> Y", "sold bike"),
        ("X -[2<>tmod]-> Y", "bike my"),
        ("X -[^cc|aux]-> Y; X [lemma=Bob]", "Bob cars"),
        ('X -[re".*bj"]-> Y', "sold Zoë, sold bike"),
        ("X -[/NSUBJ/i]-> Y", "sold Zoë"),
        ("X -[cc|obj]-> *", "sold, Bob"),
        ("* -[1=nmod]-> Y", "my"),
        ("X -> *; X [upos]; X.__out__ = 2", "Bob"),
        ("X [lemma=my]; Y []; X < Y", "my bike"),
        ("X [lemma=my]; Y []; X > Y", "my sold"),
        ("X [upos=NOUN]; Y [upos=PROPN]; X >> Y", "bike Zoë, cars Zoë, cars Bob"),
        ("X [upos=NOUN]; Y [upos=NOUN]; X.__id__ < Y.__id__", "bike cars"),
        ("X [upos]; Y [lemma=car]; X ->> Y", "sold cars, Bob cars"),
        ("X -> Y; length(X,Y) = 2", "sold Zoë, sold bike"),
        ("X -> Y; delta(X,Y) <= -2", "sold Zoë"),
        ("e: X -> Y; e.delta = -2", "sold Zoë"),
        ("e: X -> Y; e.length > 4", "sold ."),
        ("e: X -> Y; e.2 = poss", "bike my"),
        ("e: X -[obj]-> Y; Z []; Z << e", "sold bike my"),
        ("e: X -[obj]-> Y; f: Y -> Z; f << e", "sold bike my"),
        ("e: X -[obj]-> Y; f: X -> Z; e <> f", "sold bike Zoë, sold bike 's"),
        ("e: X -[obj]-> Y; f: X -> Z$; e.label = f.label", "sold bike bike"),
        ("X [lemma=my]; Y [lemma=my]", ""),
        ("X [lemma=my]; X$ [lemma=my]", "my my"),
        ("X [lemma=my]; meta.genre = chat; !meta.speaker; meta.text; global.is_tree", "my"),
        ("X [lemma=my]; meta.speaker <> Ann", ""),
        ('X [lemma=my]; meta.author = "Ann Lee"; meta.compchain = R', "my"),
        ("X [lemma=my] % a comment; }\n;", "my"),
        ("X -[E:nsubj]-> Y", "sold Zoë, sold Bob"),
        ("X -[1=conj, enhanced=yes]-> Y; Y [wordform=__EMPTY__]", "sold sold"),
        ('X -[re"E:conj.*"]-> Y', "sold sold"),
        ("e: X -[1=obj]-> Y; e.enhanced = yes", "sold bike, sold cars"),
        ("X -[E:obj]-> Y; Y -> Z", "sold bike my"),
        ("X -[E:obj]-> Y; X < Y", "sold cars"),
    ],
)
def test_clauses(clauses, expected, corpus):
    assert forms(f"pattern {{ {clauses} }}", corpus) == expected


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("pattern { X [upos=NOUN] } without { X -> Y }", "cars"),
        ("with { X -> Y } pattern { X [upos=NOUN] }", "bike"),
        ("pattern { X [upos=NOUN] } pattern { Y -[obj]-> X }", "bike sold"),
        ("pattern { V [upos=VERB] } with { V -> Y }", "sold"),
        # A new name in a filter stands for a new node, while * and $ may be any.
        ("pattern { V -[obj]-> O } without { V -[obj]-> P }", "sold bike"),
        ("pattern { V -[obj]-> O } with { V -[obj]-> P }", ""),
        ("pattern { V -[obj]-> O } without { V -[obj]-> P$ }", ""),
        ("pattern { V -[obj]-> O } without { V -[obj]-> * }", ""),
        ("pattern { V -[obj]-> O$ } with { V -[obj]-> P }", "sold bike"),
        ("pattern { V [upos=VERB] } with { V -[obj]-> X } with { V -[aux]-> X }", "sold"),
        ("pattern { X [upos=NOUN] } without { X [lemma=car]; X [lemma=bike] }", "bike, cars"),
        ("pattern { X [upos=NOUN] } without { X [lemma=car] } without { X [lemma=bike] }", ""),
        ("pattern { X [upos=AUX|VERB] } without { X.Person <> 1 }", "sold"),
        ('pattern { X [upos=AUX] } global { genre = news|chat; sent_id <> "a"|"b" }', "'s"),
        ('pattern { X [upos=AUX] } global { text = re".*\\bbike\\b.*"; !speaker }', "'s"),
        ("pattern { X [upos=AUX] } global { is_not_projective }", ""),
    ],
)
def test_items(request_, expected, corpus):
    assert forms(request_, corpus) == expected


@pytest.mark.parametrize(
    ("clauses", "counts"),
    [
        ("X []", (10, 11, 11)),
        ("X -> Y", (9, 10, 19)),
        ("X -[nsubj]-> Y", (1, 2, 1)),
        ("X -[1=nsubj]-> Y", (1, 2, 3)),
        ("X -[E:nsubj]-> Y", (2, 2, 2)),
        ("X -[^nsubj]-> Y", (8, 8, 18)),
        ('X -[re"conj.*"]-> Y', (1, 1, 1)),
        ("X [lemma=Bob]; Y []; X ->> Y", (2, 0, 2)),
        ("global.is_tree", (1, 1, 0)),
    ],
)
def test_the_three_graphs(clauses, counts, corpus):
    found = (matches(f"pattern {{ {clauses} }}", corpus, graph=graph) for graph in GraphMode)
    assert tuple(map(len, found)) == counts


def test_the_shapes_of_graphs():
    sentences = [
        tree("a/X/0:root b/X/1:dep", "plain"),
        tree(CROSSED, "crossed"),
        tree("a/X/3:dep b/X/0:root c/X/2:dep", "over-the-root"),
        tree("a/X/0:root b/X/3:dep c/X/2:dep", "cycle"),
        tree("a/X/0:root b/X/-1:dep", "unattached"),
    ]

    def having(shape):
        return [m.sentence.sent_id for m in matches(f"global {{ {shape} }}", sentences)]

    assert having("is_not_projective") == ["crossed", "over-the-root"]
    assert having("is_cyclic") == having("is_not_forest") == ["cycle"]
    assert having("is_not_tree") == ["cycle", "unattached"]
    assert forms("pattern { e: A -[nsubj]-> B; f: C -> D; e >< f }", sentences[1]) == "c a d b"


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("Y.lemma", ["Zoë", "bike"]),
        ("Y.ExtGloss", ["__undefined__", "BIKE"]),
        ("Y.ExtGloss/upos", ["PROPN", "BIKE"]),
        ("e.label", ["nsubj", "obj"]),
        ("e.2", ["__undefined__"] * 2),
        ("e.length", ["2", "2"]),
        ("e.delta", ["-2", "2"]),
        ("delta(Y,X)", ["2", "-2"]),
        ("length(X, Y)", ["2", "2"]),
        ("Y.Duration[gap=100]", ["[100, 200[", "[200, 300["]),
        ("Y.Duration[gap=40, min=130, max=205]", ["]-∞, 130[", "[170, 205["]),
        ("Y.Duration[gap=50, max=200]", ["[100, 150[", "[200, +∞["]),
        ("X#Y", ["Y << X", "X << Y"]),
        ("Y -> X", ["__none__"] * 2),
        ("Y <-> X", ["-nsubj", "-obj"]),
        ("(X.upos, e.label)", ["(VERB, nsubj)", "(VERB, obj)"]),
        ("meta.genre", ["chat"] * 2),
        ("meta.compchain", ["R"] * 2),
        ("author", ["Ann Lee"] * 2),
        ("treebank", ["en_tiny"] * 2),
        ("{ X << Y }", ["No", "Yes"]),
        ("Y -[1=nmod]-> Z", ["No", "Yes"]),
        ("whether { X -[nsubj]-> Z }", ["No", "Yes"]),
        ("global.is_projective", ["Yes"] * 2),
    ],
)
def test_keys(key, values, corpus):
    found = matches("pattern { e: X -[nsubj|obj]-> Y }", corpus, by=key)
    assert [match.key for match in found] == [{key: value} for value in values]


def test_a_key_never_changes_the_count(corpus):
    found = matches("pattern { X [upos=VERB] }", corpus, by="{ X -[E:conj:and]-> Y }")
    assert [[*match.key.values()] for match in found] == [["Yes"]]
    found = matches("pattern { X -[obj]-> Y }", corpus, by="X -> Y", graph="both")
    assert [match.key for match in found] == [{"X -> Y": "__multi__"}]


@pytest.mark.parametrize(
    ("request_", "pointed_at", "remedy"),
    [
        ("pattern { e: X -> Y; e.label = obl:agent }", ":agent }", "with a colon in quotes"),
        ("pattern { X [] Y [] }", "Y [] }", "Separate clauses with ;"),
        ("pattern {\n\tX [upos=VERB]\n\t] }", "] }", ":3:2: "),
        ("pattern { X [upos=VERB]", "", "ends too soon"),
        ("X [upos=VERB]", "X [upos=VERB]", "pattern { … }"),
        ("pattern { X [form=?] }", "?] }", "quotes"),
        ("pattern { X [form=“a”] }", "“a”] }", "straight quotes"),
        ("pattern { X [form=好 upos=X] }", "upos=X] }", "[upos=VERB, Mood=Ind|Imp]"),
        ("pattern { X -nsubj-> Y }", "-nsubj-> Y }", "-[label]->"),
        ("pattern { X -[nsubj]> Y }", "]> Y }", "]->"),
        ("pattern { X -[1=comp, 2]-> Y }", "]-> Y }", "2=*"),
        ("pattern { V -> S; V << s }", "s }", "Did you mean S?"),
        ("pattern { X [] } with { Y [] } without { X << Y }", "Y }", "No node or edge is called"),
        ("pattern { e: X -> Y; e: Y -> Z }", "e: Y -> Z }", "is taken"),
        ("pattern { e: X -> Y; e << X }", "e << X }", "node << edge"),
        ("pattern { X []; X.form = /(/ }", "/(/ }", "not valid"),
        ("pattern { X [form=/(a{999}){999}/] }", "/(a{999}){999}/] }", "too large"),
        ("pattern { X [form=/(?R)/] }", "/(?R)/] }", "call itself"),
        ("pattern { X [upos!=VERB] }", "!=VERB] }", "<>"),
        ("pattern { X [Number[psor]=Sing] }", "[psor]=Sing] }", "Number__psor"),
        ("global { is_big }", "is_big }", "is_projective"),
        ("pattern { X [] } commands { del_node X }", "commands { del_node X }", "`commands`"),
        ("rule r { pattern { X [] } }", "rule r { pattern { X [] } }", "`rule`"),
        ("pattern { X []; X.lemma = lexicon.noun }", "lexicon.noun }", "Lexicons"),
        ("pattern { X [lemma=lex.noun] }", "lex.noun] }", "Lexicons"),
    ],
)
def test_an_error_shows_the_line_a_caret_and_the_remedy(request_, pointed_at, remedy):
    with pytest.raises(InputError) as caught:
        search(request_, [])
    message, line, caret = str(caught.value).split("\n")
    assert remedy in message
    assert line.replace("好", "..")[caret.index("^") :] == pointed_at


@pytest.mark.parametrize(
    ("key", "remedy"),
    [("lemma", "V.lemma"), ("Y.lemma", "called Y"), ("X.f[gap=0]", "gap=10"), ("", "V.lemma")],
)
def test_a_faulty_key_is_refused(key, remedy):
    with pytest.raises(InputError, match=remedy):
        search("pattern { X [] } with { Y [] }", [], by=key)


@pytest.mark.parametrize(
    ("clauses", "hint"),
    [
        ("X [number=Sing]", "no word has the feature `number`. Did you mean `Number`?"),
        ("X [Number__pssor]", "Did you mean `Number__psor`?"),
        ("X [Number=Singular]", "no word has `Number=Singular`. Did you mean `Sing`?"),
        ("X [upos=verb]", "Did you mean `VERB`?"),
        ("X [pos=VERB]", "Did you mean `upos`?"),
        ("X [deprel=obj]", "as an edge"),
        ("X -[subj]-> Y", "no edge has the label `subj`. Did you mean `nsubj`?"),
        ("X -[bike]-> Y", "no edge has the label `bike`."),
        ("X -[nmod]-> Y", "Did you mean `1=nmod`?"),
        ("X -[conj:and]-> Y", "--graph enhanced"),
        ("meta.gerne = chat", "Did you mean `genre`?"),
        ('X [lemma=re"a|b"]', "between slashes"),
        ("X -[E:obj]-> Y", "no enhanced graph"),
    ],
)
def test_hints(clauses, hint, corpus):
    with pytest.warns(UdgraphWarning) as caught:
        list(search(f"pattern {{ {clauses} }}", corpus))
    assert [hint in str(warning.message) for warning in caught] == [True]


def test_what_the_corpus_has_gets_no_hint(corpus):
    request = "pattern { X [lemma=absent, Number__psor=Sing, __MISC__Case]; X -[2=poss]-> Y }"
    with warnings.catch_warnings(action="error"):
        assert not list(search(request, corpus, by=["author", "file", "X.ExtGloss"]))


def test_search_is_lazy_and_gives_words_that_know_their_sentence():
    def sentences():
        yield from from_conllu(TEXT)
        raise AssertionError("read too far")

    match = next(search("pattern { e: V -[obj]-> O }", sentences()))
    assert match["O"].parent is match["V"]
    assert match.edges == {"e": ((3, 0), (5, 0), "obj")}


@pytest.mark.parametrize(
    "call",
    [
        lambda: search(None, []),
        lambda: search("", 5),
        lambda: search("", [], by=[5]),
        lambda: search("", [], graph="basic"),
    ],
)
def test_wrong_arguments(call):
    with pytest.raises(UdgraphError):
        call()


@pytest.mark.parametrize("description", ["[]", "[upos]"])
def test_unconnected_nodes_are_refused_before_any_sentence(description):
    nodes = "; ".join(f"X{number} {description}" for number in range(8))
    with pytest.raises(LimitError, match="nothing connects the nodes X0, X1"):
        search(f"pattern {{ {nodes} }}", [])


def test_many_nodes_are_welcome_when_they_are_connected():
    names = [f"X{number}" for number in range(8)]
    chain = "; ".join(f"{a} []; {b} []; {a} < {b}" for a, b in pairwise(names))
    assert len(matches(f"pattern {{ {chain} }}", flat(*"abcdefghij"))) == 4


@pytest.mark.parametrize(
    "request_",
    [
        "pattern { V -> A; V -> B; V -> C; V -> D; V -> E }",
        "pattern { V [] } without { A []; B []; C []; D []; E []; length(D,E) > 99 }",
        "pattern { X [form=/(a|a)+b/] }",
    ],
)
def test_a_request_cannot_hang(request_, monkeypatch):
    monkeypatch.setattr("udgraph.searching.graph.MAX_STEPS", 20_000)
    with pytest.raises(LimitError, match=r"too many ways|takes too long"):
        list(search(request_, flat("a" * 60 + "cb", *"b" * 50)))


@pytest.mark.parametrize(
    "request_",
    [
        "%" * 100_001,
        "pattern { " + "X [];" * 301 + " }",
        "pattern { " + "".join(f"X -> X{number};" for number in range(100)) + " }",
    ],
    ids=["characters", "clauses", "names"],
)
def test_the_limits_on_a_request(request_):
    with pytest.raises(UdgraphError, match="may have"):
        search(request_, [])


def test_a_search_for_a_service():
    sentences = [flat("a"), *from_conllu(TEXT)]
    result = search_briefly("pattern { V -[obj]-> O }", sentences, GraphMode.ENHANCED, 5, 1)
    assert (result["matches"], result["sentences"]) == (2, 1)
    assert result["found"] == [
        {"sentence": 1, "nodes": {"V": "3", "O": "5"}, "edges": [["3", "5", "E:obj"]]}
    ]
    with pytest.raises(LimitError, match="takes too long here"):
        search_briefly("pattern { A []; B []; C [] }", [flat(*"a" * 50)], GraphMode.TREE, 0.05, 1)


def test_equivalent_nodes_match_in_every_order():
    found = matches("pattern { V -[obj]-> A; V -[obj]-> B }", flat(*"vxyz"), by="A#B")
    assert Counter(match.key["A#B"] for match in found) == {"A << B": 3, "B << A": 3}


def test_a_line_break_parts_clauses_unless_the_clause_goes_on():
    request = """
        global {
          is_not_cyclic
          genre = chat
        }
        pattern {
          V [upos=VERB,
             Tense=Past]
            | [upos=AUX]  % either

          V
            -[obj]->
            O
          * -> V;
          !O.Tense
        }
        without { O -[aux]-> A }
    """
    (match,) = search(request, from_conllu(TEXT))
    assert (match["V"].form, match["O"].form) == ("sold", "bike")
