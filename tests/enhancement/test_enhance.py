import pytest
from hypothesis import given, settings, strategies

import udgraph
from support.corpora import reference, sentences_of, trees_only
from tests.notation import (
    CONTROL,
    GAPPING,
    OBJECT_CONTROL,
    RELATIVE,
    added,
    conllu,
    from_conllu,
    random_trees,
    tree,
)
from udgraph.conllu import ROOT, Graph, universal
from udgraph.conllu.graph import is_valid_label
from udgraph.enhancement import enhancer
from udgraph.enhancement.profile import load_profile
from udgraph.models.catalogue import profile_names
from udgraph.models.manifest import BUNDLED, Manifest, bundled

CASES = {
    "multiword marker": (
        """left/VERB/0:root because/ADP/4:case of/ADP/2:fixed rain/NOUN/1:obl""",
        {"obl:because_of(left, rain)"},
    ),
    "shared governor and inherited marker": (
        "lives/VERB/0:root in/ADP/3:case Oslo/PROPN/1:obl or/CCONJ/5:cc Rome/PROPN/3:conj",
        {"obl:in(lives, Oslo)", "obl:in(lives, Rome)", "conj:or(Oslo, Rome)"},
    ),
    "shared subject in another voice": (
        """Ann/PROPN/2:nsubj sang/VERB/0:root/VerbForm=Fin and/CCONJ/5:cc was=be/AUX/5:aux:pass
        praised/VERB/2:conj/VerbForm=Part|Voice=Pass""",
        {"conj:and(sang, praised)", "nsubj:pass(praised, Ann)"},
    ),
    "subject control": (CONTROL, {"nsubj:xsubj(sing, Ann)"}),
    "object control through a chain": (
        OBJECT_CONTROL,
        {"nsubj:xsubj(try, Bob)", "nsubj:xsubj(sing, Bob)"},
    ),
    "relative clause": (RELATIVE, {"ref(boy, who)", "nsubj(lived, boy)"}),
    "possessive relativiser": (
        """boy/NOUN/0:root whose/PRON/3:nmod:poss/Poss=Yes|PronType=Rel dog/NOUN/4:nsubj
        barks/VERB/1:acl:relcl""",
        {"ref(boy, whose)", "nmod:poss(dog, boy)"},
    ),
    "relativiser under a preposition": (
        """house/NOUN/0:root in/ADP/3:case which/PRON/5:obl/PronType=Rel we/PRON/5:nsubj
        live/VERB/1:acl:relcl""",
        {"ref(house, which)", "obl:in(live, house)"},
    ),
    "an antecedent controls": (
        """boy/NOUN/0:root who/PRON/3:nsubj/PronType=Rel wants=want/VERB/1:acl:relcl
        to/PART/5:mark sing/VERB/3:xcomp""",
        {"ref(boy, who)", "nsubj(wants, boy)", "nsubj:xsubj(sing, boy)"},
    ),
    "gapping": (
        GAPPING,
        {
            "conj:and(likes, [likes])",
            "cc([likes], and)",
            "nsubj([likes], Bob)",
            "obj([likes], coffee)",
        },
    ),
}


def enhanced(text, profile="en", **options):
    return udgraph.enhance([tree(text)], profile, **options)[0]


@pytest.mark.parametrize("name", CASES)
def test_by_the_guidelines(name):
    text, edges = CASES[name]
    assert added(enhanced(text, "universal")) == edges


@pytest.mark.parametrize("name", CASES)
def test_by_the_english_treebank(name):
    text, edges = CASES[name]
    departures = {
        "gapping": {"conj:and(likes, Bob)"},
        "relativiser under a preposition": {"obl(live, house)", "obl:in(live, house)"},
    }
    assert added(enhanced(text)) == edges ^ departures.get(name, set())


@pytest.mark.parametrize("rules_only", [False, True])
def test_a_gap_spans_an_xcomp(rules_only):
    text = """Ann/PROPN/2:nsubj wants=want/VERB/0:root to/PART/4:mark buy/VERB/2:xcomp
        tea/NOUN/4:obj and/CCONJ/7:cc Bob/PROPN/2:conj coffee/NOUN/7:orphan"""
    edges = added(enhanced(text, rules_only=rules_only))
    assert {"xcomp([wants], [buy])", "obj([buy], coffee)", "nsubj:xsubj([buy], Bob)"} <= edges
    assert not any(edge.endswith("([buy], Ann)") for edge in edges)


def test_a_gap_shares_the_subject():
    edges = added(
        enhanced("""Ann/PROPN/2:nsubj gave=give/VERB/0:root tea/NOUN/2:obj to/ADP/5:case
        Bob/PROPN/2:obl and/CCONJ/7:cc cake/NOUN/2:conj to/ADP/9:case Eve/PROPN/7:orphan""")
    )
    assert {"nsubj([gave], Ann)", "obj([gave], cake)", "obl:to([gave], Eve)"} <= edges


def test_morphological_case():
    text = "sedí/VERB/0:root na/ADP/3:case stole/NOUN/1:obl/Case=Loc"
    assert added(enhanced(text, "universal")) == {"obl:na:loc(sedí, stole)"}


def test_a_profile_supplies_the_subtypes_that_an_older_tree_lacks():
    older = RELATIVE.replace("acl:relcl", "acl")
    assert "acl:relcl(boy, lived)" in added(enhanced(older, "sk"))
    assert added(enhanced(older, "universal")) == CASES["relative clause"][1]
    bare = "dort/VERB/0:root à/ADP/3:case Paris/PROPN/1:obl"
    assert added(enhanced(bare, "fr_sequoia")) == {"obl:mod(dort, Paris)"}
    assert added(enhanced(bare, "fr_sequoia", only=["control"])) == set()


def test_only_picks_enhancements():
    text = CASES["shared governor and inherited marker"][0]
    assert added(enhanced(text, only=["governors"])) == {"obl(lives, Rome)"}
    assert not enhanced(GAPPING, only=["case"]).empty_nodes


def test_threshold_and_rules_only():
    assert added(enhanced(CONTROL, threshold=1)) == set()
    assert "nsubj:xsubj(try, Ann)" in added(enhanced(OBJECT_CONTROL, rules_only=True))


def test_explain_is_recorded_and_cleared():
    sentence = enhanced(CONTROL, explain=True)
    assert sentence.words[0].misc.startswith("EnhancedBy=4:nsubj:xsubj/control/")
    assert udgraph.enhance([sentence], "en") == [enhanced(CONTROL)]


def test_an_unknown_profile_lists_the_known():
    with pytest.raises(udgraph.UdgraphError, match=r"no profile 'xx'.*cs_fictree"):
        enhanced(CONTROL, "xx")


@settings(max_examples=400)
@given(
    random_trees(), strategies.sampled_from(["universal", "en", "cs", "fi"]), strategies.booleans()
)
def test_any_tree_gives_a_valid_graph(sentence, profile, rules_only):
    (result,) = udgraph.enhance([sentence], profile, rules_only=rules_only)
    graph = Graph.of(from_conllu(conllu(result))[0])
    reached = [ROOT]
    for node in reached:
        reached += {edge.dependent for edge in graph.outgoing(node)} - set(reached)
    assert len(reached) == len(result.nodes()) + 1
    for head, dependent, label in graph.edges:
        assert head != dependent
        assert is_valid_label(label)
        assert (head == ROOT) == (label == "root")
        assert universal(label) != "orphan"
    assert trees_only([result]) == [sentence]
    assert udgraph.enhance([result], profile, rules_only=rules_only) == [result]


def test_a_thousand_conjuncts():
    nouns = " ".join(f"n{n}/NOUN/2:conj" for n in range(1000))
    assert len(added(enhanced(f"buy/VERB/0:root tea/NOUN/1:obj {nouns}", rules_only=True))) == 1000


def test_every_language_has_a_profile_and_they_fit_the_budget():
    assert set("ar bg cs en et fi fr it lt lv nl pl ru sk sv ta uk".split()) <= set(profile_names())  # noqa: SIM905
    assert profile_names()["pl"].name == "pl_pdb"
    assert sum(f.stat().st_size for f in (BUNDLED / "profiles").glob("*/*")) < 12_000_000
    assert not Manifest.read(bundled("profile")["universal"], "profile").non_commercial


def test_each_profile_holds_its_floor(data, validate):
    for row in reference("enhancer-floor.tsv"):
        gold = sentences_of(row["treebank"], "test")
        system = udgraph.enhance(trees_only(gold), row["treebank"])
        elas = udgraph.evaluate(gold, system).metrics["ELAS"].f1
        assert 100 * elas >= float(row["floor"]) - 0.1, row["treebank"]
        if row["treebank"] == "ta_ttb":
            assert validate(system) == []


def test_the_label_cache_may_be_emptied_by_another_thread(examples, monkeypatch):
    """The other thread's turn comes just when this one has relied on what is remembered."""
    trees = list(udgraph.read(examples / "gold.conllu"))
    shared = enhancer.Enhancer(load_profile("en"))
    expected = shared.enhance(sentence.copy() for sentence in trees)
    assert shared._chosen
    choose = shared._choose

    def interrupted(keys):
        monkeypatch.setattr(shared, "_choose", choose)
        monkeypatch.setattr(enhancer, "_REMEMBERED_LABELS", 0)
        shared.label([], with_case=True)
        return choose(keys)

    monkeypatch.setattr(shared, "_choose", interrupted)
    assert shared.enhance(trees) == expected
