"""UD's guidelines for enhanced graphs, and the languages that have no profile."""

import pytest

import udgraph
from tests.notation import added, tree
from udgraph.conllu.graph import basic_edges, enhanced_edges

PROMISE = """Ann/PROPN/2:nsubj promised=promise/VERB/0:root Bob/PROPN/2:iobj to/PART/5:mark
    stay/VERB/2:xcomp/VerbForm=Inf"""
PROMETTRE = """Il/PRON/3:nsubj a=avoir/AUX/3:aux:tense promis=promettre/VERB/0:root à/ADP/5:case
    Luc/PROPN/3:obl:arg de/ADP/7:mark venir/VERB/3:xcomp/VerbForm=Inf"""
FOOL = """the/DET/2:det fool/NOUN/0:root that/PRON/2:acl:relcl{} he/PRON/3:nsubj
    was=be/AUX/3:cop"""
CASES = {
    "adverbial relativiser": (
        """the/DET/2:det house/NOUN/0:root where/ADV/5:advmod/PronType=Rel she/PRON/5:nsubj
        lives/VERB/2:acl:relcl""",
        {"ref(house, where)", "obl(lives, house)"},
    ),
    "adverbial relativiser without features": (
        "day/NOUN/0:root when/ADV/4:advmod we/PRON/4:nsubj met/VERB/1:acl:relcl",
        {"ref(day, when)", "obl(met, day)"},
    ),
    "relativiser as predicate": (
        FOOL.format("/PronType=Rel"),
        {"ref(fool, that)", "nsubj(fool, he)"},
    ),
    "the same without features": (FOOL.format(""), {"ref(fool, that)", "nsubj(fool, he)"}),
    "no relativiser": (
        "the/DET/2:det book/NOUN/0:root I/PRON/4:nsubj/Person=1|PronType=Prs read/VERB/2:acl:relcl",
        {"obj(read, book)"},
    ),
    "coordinated markers": (
        "flights/NOUN/0:root to/ADP/5:case and/CCONJ/4:cc from/ADP/2:conj Oslo/PROPN/1:nmod",
        {"nmod:to(flights, Oslo)", "nmod:from(flights, Oslo)", "conj:and(to, from)"}
        | {"case(Oslo, from)"},
    ),
    "coordinated markers of a clause": (
        """go/VERB/0:root if/SCONJ/6:mark and/CCONJ/4:cc when/SCONJ/2:conj he/PRON/6:nsubj
        calls/VERB/1:advcl""",
        {"advcl:if(go, calls)", "advcl:when(go, calls)", "conj:and(if, when)", "mark(calls, when)"},
    ),
    "an adverb and a phrase": (
        """He/PRON/2:nsubj works/VERB/0:root quickly/ADV/2:advmod and/CCONJ/6:cc with/ADP/6:case
        care/NOUN/3:conj""",
        {"obl:with(works, care)", "conj:and(quickly, care)"},
    ),
    "a phrase and an adverb": (
        "works/VERB/0:root with/ADP/3:case care/NOUN/1:obl and/CCONJ/5:cc well/ADV/3:conj",
        {"obl:with(works, care)", "advmod(works, well)", "conj:and(care, well)"},
    ),
    "an object and a clause": (
        """She/PRON/2:nsubj knew/VERB/0:root the/DET/4:det road/NOUN/2:obj and/CCONJ/9:cc
        that/SCONJ/9:mark it/PRON/9:nsubj was/AUX/9:cop shut/ADJ/4:conj""",
        {"ccomp(knew, shut)", "conj:and(road, shut)"},
    ),
    "a subject and a clause": (
        """Rain/NOUN/6:nsubj and/CCONJ/5:cc that/SCONJ/5:mark we/PRON/5:nsubj lost/VERB/1:conj
        hurt/VERB/0:root""",
        {"csubj(hurt, lost)", "conj:and(Rain, lost)"},
    ),
    "conjoined modifiers": (
        "long/ADJ/4:amod and/CCONJ/3:cc wide/ADJ/1:conj river/NOUN/0:root",
        {"amod(river, wide)", "conj:and(long, wide)"},
    ),
    "raising into a passive": (
        """The/DET/2:det bill/NOUN/3:nsubj seems=seem/VERB/0:root to/PART/6:mark be/AUX/6:aux:pass
        paid/VERB/3:xcomp""",
        {"nsubj:pass:xsubj(paid, bill)"},
    ),
    "an object controls a passive": (
        """Mary/PROPN/2:nsubj wants=want/VERB/0:root me/PRON/2:obj to/PART/6:mark be/AUX/6:aux:pass
        promoted/VERB/2:xcomp""",
        {"nsubj:pass:xsubj(promoted, me)"},
    ),
    "conjoined controllers": (
        """Mary/PROPN/4:nsubj and/CCONJ/3:cc John/PROPN/1:conj wanted=want/VERB/0:root
        to/PART/6:mark go/VERB/4:xcomp""",
        {"conj:and(Mary, John)", "nsubj(wanted, John)"}
        | {"nsubj:xsubj(go, Mary)", "nsubj:xsubj(go, John)"},
    ),
    "a shared object": (
        """store/NOUN/2:nsubj buys/VERB/0:root and/CCONJ/4:cc sells/VERB/2:conj
        cameras/NOUN/2:obj""",
        {"conj:and(buys, sells)", "nsubj(sells, store)", "obj(sells, cameras)"},
    ),
    "a shared auxiliary, and a private object": (
        """She/PRON/3:nsubj was/AUX/3:aux watching/VERB/0:root films/NOUN/3:obj or/CCONJ/6:cc
        reading/VERB/3:conj""",
        {"conj:or(watching, reading)", "nsubj(reading, She)", "aux(reading, was)"},
    ),
    "a resumptive object": (
        """האיש/NOUN/0:root/Gender=Masc|Number=Sing ש/SCONJ/3:mark
        ראיתי/VERB/1:acl:relcl/Number=Sing|Person=1
        אותו/PRON/3:obj/Gender=Masc|Number=Sing|Person=3|PronType=Prs""",
        {"acl:relcl:ש(האיש, ראיתי)"},
    ),
    "a resumptive oblique": (
        """הבית/NOUN/0:root/Gender=Masc|Number=Sing דן/PROPN/3:nsubj גר/VERB/1:acl:relcl
        ב/ADP/5:case ו/PRON/3:obl/Gender=Masc|Number=Sing|Person=3|PronType=Prs""",
        {"obl:ב(גר, ו)"},
    ),
    "a relativiser that is tagged as personal": (
        "लड़का/NOUN/0:root जो/PRON/3:nsubj/PronType=Prs आया/VERB/1:acl:relcl",
        {"ref(लड़का, जो)", "nsubj(आया, लड़का)"},
    ),
}


def enhanced(text, profile="universal", **options):
    return udgraph.enhance([tree(text)], profile, **options)[0]


@pytest.mark.parametrize("name", CASES)
def test_universal(name):
    text, edges = CASES[name]
    assert added(enhanced(text)) == edges


def test_a_relativiser_as_predicate_keeps_its_clause_and_loses_its_subject():
    sentence = enhanced(FOOL.format("/PronType=Rel"))
    lost = set(basic_edges(sentence)) - set(enhanced_edges(sentence))
    assert lost == {((3, 0), (4, 0), "nsubj")}


@pytest.mark.parametrize(
    ("text", "profile", "controller"),
    [
        *((PROMISE, profile, "(stay, Ann)") for profile in ("universal", "en", "en_gum")),
        (PROMISE.replace("iobj", "obj"), "en", "(stay, Ann)"),
        *((PROMETTRE, profile, "(venir, Il)") for profile in ("universal", "fr")),
        (PROMETTRE.replace("promettre", "demander"), "universal", "(venir, Luc)"),
        (PROMETTRE.replace("promettre", "demander"), "fr", "(venir, Luc)"),
        (
            PROMETTRE.replace("promettre", "demander").replace("obl:arg", "obl"),
            "fr",
            "(venir, Luc)",
        ),
    ],
)
def test_the_verb_decides_who_controls(text, profile, controller):
    subjects = {edge for edge in added(enhanced(text, profile)) if edge.startswith("nsubj")}
    assert subjects == {f"nsubj:xsubj{controller}"}


def test_the_parser_knows_a_promise(english):
    (sentence,) = english("Ann promised Bob to stay.")
    assert {e for e in added(sentence) if "xsubj" in e} == {"nsubj:xsubj(stay, Ann)"}


@pytest.mark.parametrize("profile", ["universal", "en", "ta"])
def test_the_user_names_relativisers(profile):
    text = """man/NOUN/0:root we/PRON/4:nsubj/PronType=Prs Zo/PRON/4:obj/PronType=Prs
        saw/VERB/1:acl:relcl"""
    assert "ref(man, Zo)" not in added(enhanced(text, profile))
    assert added(enhanced(text, profile, relativisers="ki,zo")) == {"ref(man, Zo)", "obj(saw, man)"}


def test_an_antecedent_takes_no_place_that_is_filled():
    text = """man/NOUN/0:root who/PRON/4:obj/PronType=Rel I/PRON/4:nsubj saw/VERB/1:acl:relcl
        him/PRON/4:obj/PronType=Prs"""
    assert added(enhanced(text)) == {"ref(man, who)"}


@pytest.mark.parametrize("name", ["de", "hi_hdtb", "grc", "qtd"])
def test_a_language_without_a_profile_follows_universal(name):
    text = CASES["coordinated markers"][0]
    assert enhanced(text, name) == enhanced(text)
