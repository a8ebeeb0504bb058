"""Denial, voice and understood arguments in other languages, on trees as the parsers give them."""

import ast
import json
import re
import shutil
from pathlib import Path
from typing import get_args

import pytest

import udgraph
from support.corpora import REPOSITORY
from tests.framing.summaries import summaries
from tests.notation import tree
from udgraph.framing import vocabulary
from udgraph.framing.vocabulary import SETTINGS, ListName, VocabularyChooser
from udgraph.models.catalogue import packaged_languages, profile_folder

NEG, FIN, INF = "Polarity=Neg", "VerbForm=Fin", "VerbForm=Inf"
DATIVE = "Sie/PRON/2:nsubj {}/VERB/0:root ihm/PRON/2:obl:arg/Case=Dat zu/PART/5:mark"

CASES = [
    (
        "ja",
        f"私/PRON/3:nsubj は/ADP/1:case 行か=行く/VERB/0:root ない/SCONJ/3:mark/{NEG}",
        "not 行く: subject=(は) 私",
    ),
    (
        "ja",
        f"""私/PRON/2:nsubj 行か=行く/VERB/5:advcl なけれ=ない/AUX/2:aux ば/SCONJ/2:mark
        いけ=いける/VERB/0:root ない/SCONJ/5:mark/{NEG}""",
        "なけれ ば いけ ない 行く: subject=私",
    ),
    (
        "ja",
        """犬/NOUN/5:nsubj が/ADP/1:case 猫/NOUN/5:obl に/ADP/3:case 追いかけ/VERB/0:root
        られ=られる/AUX/5:aux""",
        "追いかけ: object=(が) 犬 subject=(に) 猫",
    ),
    (
        "ja",
        """寺/NOUN/5:nsubj が/ADP/1:case 山/NOUN/5:obl に/ADP/3:case 建て/VERB/0:root
        られ=られる/AUX/5:aux""",
        "建て: object=(が) 寺 oblique=(に) 山",
    ),
    ("zh", "我/PRON/2:nsubj 没去/VERB/0:root", "not 没去: subject=我"),
    (
        "zh",
        "他/PRON/4:nsubj 被/AUX/4:aux:pass 老板/NOUN/4:obj 骂/VERB/0:root",
        "骂: object=他 subject=老板",
    ),
    (
        "ar",
        "لم=لَم/PART/2:advmod يذهب/VERB/0:root الولد/NOUN/2:nsubj",
        "not يذهب: subject=الولد",
    ),
    ("ko", "나는/PRON/2:nsubj 가지/VERB/0:root 않습니다/VERB/2:flat", "not 가지: subject=나는"),
    ("vi", "Tôi/PRON/3:nsubj không/ADV/3:advmod biết/VERB/0:root", "not biết: subject=Tôi"),
    ("tr", "Gitme=git/VERB/0:root/Case=Nom|Number=Sing|Person=3", "not git:"),
    (
        "hi",
        f"मत/ADV/2:advmod जाओ=जा/VERB/0:root/Number=Plur|Person=2|{FIN}",
        "not जा: subject=*2Plur",
    ),
    (
        "hi",
        "माँ/NOUN/2:nsubj सो/VERB/0:root रही=रह/AUX/2:aux है/AUX/2:aux:pass",
        "सो: subject=माँ",
    ),
    (
        "hi",
        "पत्र/NOUN/2:nsubj लिखा/VERB/0:root/Voice=Pass गया=जा/AUX/2:aux:pass",
        "लिखा: object=पत्र",
    ),
    (
        "el",
        "Τομ/PROPN/3:nsubj δεν/PART/3:advmod έρχεται=έρχομαι/VERB/0:root/Voice=Pass",
        "not έρχομαι: subject=Τομ",
    ),
    ("el", "Τομ/PROPN/2:nsubj:pass απολύθηκε/VERB/0:root/Voice=Pass", "απολύθηκε: object=Τομ"),
    ("id", "Tom/PROPN/2:nsubj:pass tertawa/VERB/0:root/Voice=Pass", "tertawa: subject=Tom"),
    ("id", "Tom/PROPN/2:nsubj dipukul/VERB/0:root/Voice=Pass", "dipukul: object=Tom"),
    (
        "cs",
        f"Jan/PROPN/3:nsubj nedávno/ADV/3:advmod/Degree=Pos|{NEG} odešel/VERB/0:root",
        "odešel: subject=Jan",
    ),
    (
        "de",
        """Sie/PRON/2:nsubj gab/VERB/0:root dem/DET/4:det/Case=Dat Kind/NOUN/2:obl:arg
        Brot/NOUN/2:obj""",
        "gab: subject=Sie indirect_object=dem Kind object=Brot",
    ),
    ("de", f"{DATIVE.format('befahl')} gehen/VERB/2:xcomp/{INF}", "gehen: subject=ihm"),
    ("de", f"{DATIVE.format('versprach')} gehen/VERB/2:xcomp/{INF}", "gehen: subject=Sie"),
    (
        "es",
        f"""Ana/PROPN/2:nsubj obligó=obligar/VERB/0:root a/ADP/4:case Luis/PROPN/2:obl:arg
        a/ADP/6:mark salir/VERB/2:advcl/{INF}""",
        "salir: subject=*Luis",
    ),
    (
        "es",
        f"Queremos/VERB/0:root/Number=Plur|Person=1|{FIN} salir/VERB/1:xcomp/{INF}",
        "salir: subject=*1Plur",
    ),
    (
        "de",
        f"""Eva/PROPN/2:nsubj weigert/VERB/0:root sich/PRON/2:obj/Reflex=Yes
        gehen/VERB/2:xcomp/{INF}""",
        "gehen: subject=*Eva",
    ),
    (
        "es",
        f"Ana/PROPN/2:nsubj negó=negar/VERB/0:root pagar/VERB/2:ccomp/{INF}",
        "pagar: subject=*Ana",
    ),
    (
        "en",
        "I/PRON/2:nsubj knew/VERB/0:root that/SCONJ/5:obj she/PRON/5:nsubj paid/VERB/2:ccomp",
        "knew: subject=I complement=(that) she paid",
    ),
    (
        "ja",
        "本/NOUN/3:obj を/ADP/1:case 読む/VERB/4:acl 人/NOUN/0:root",
        "読む: object=(を) 本 subject=*人",
    ),
    ("es", f"Llueve=llover/VERB/0:root/Number=Sing|Person=3|{FIN}", "llover:"),
    (
        "zh",
        "如果/ADP/2:case 下雨/VERB/4:advcl 我/PRON/4:nsubj 去/VERB/0:root",
        "去: subject=我 condition=如果 下雨",
    ),
    ("ko", "오면/VERB/2:advcl 간다/VERB/0:root", "간다: condition=오면"),
    ("el", "Τομ/PROPN/3:nsubj θα/AUX/3:aux φύγει/VERB/0:root", "θα φύγει: subject=Τομ"),
]


@pytest.mark.parametrize(("language", "text", "expected"), CASES, ids=[case[0] for case in CASES])
def test_frames(language, text, expected):
    # Whether the graph or the frames supply a controlled subject is not the point here.
    found = [summary.replace("=*ihm", "=ihm") for summary in summaries(text, language)]
    assert expected in found


def test_a_dropped_subject_has_no_text():
    sentence = tree(f"Llegamos/VERB/0:root/Number=Plur|Person=1|{FIN}")
    (subject,) = udgraph.frames(sentence, "es")[0].arguments
    assert (subject.text, subject.inferred, subject.person, subject.number) == (
        "",
        True,
        "1",
        "Plur",
    )
    assert udgraph.frames(sentence, "fr")[0].arguments == ()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("el", "Έφυγε/VERB/0:root ;/PUNCT/1:punct"),
        ("ja", "行き/VERB/0:root ます/AUX/1:aux か/PART/1:mark 。/PUNCT/1:punct"),
        ("ar", "ذهب/VERB/0:root ؟/PUNCT/1:punct"),
    ],
)
def test_questions(language, text):
    assert udgraph.frames(tree(text), language)[0].question
    assert not udgraph.frames(tree("left/VERB/0:root ;/PUNCT/1:punct"), "en")[0].question


@pytest.mark.parametrize("language", sorted(packaged_languages()))
def test_every_language_of_the_models_has_the_main_lists(language):
    lists = VocabularyChooser(language)(tree("a/X/0:root"))
    assert {"common", "negators", "conditionals", "modals", "claiming"} <= lists.filled


def test_the_manual_explains_every_list():
    named = set(re.findall(r"`(\w+)`", (REPOSITORY / "docs/frames.md").read_text("utf-8")))
    assert {*get_args(ListName), *SETTINGS} <= named
    assert len(list(Path(vocabulary.__file__).parent.glob("vocabularies/??.toml"))) == 42


def test_the_code_asks_only_for_lists_that_exist():
    """A misspelled name would just never be found."""
    asked = set()
    for file in Path(vocabulary.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            match node:
                case ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()], [lists]):
                    if re.search("lists|filled|marking|particles", ast.unparse(lists)):
                        asked.add(name)
                case ast.BinOp(_, ast.BitAnd(), ast.Set() as lists):
                    asked |= ast.literal_eval(lists) - {"obj", "ccomp"}
    assert {"hedges", "datives", "passives"} <= asked <= set(get_args(ListName))


def may_sing(language=None):
    sentence = tree("Ann/PROPN/3:nsubj may/AUX/3:aux sing/VERB/0:root")
    sentence.comments += [f"# lang = {language}"] if language else []
    return sentence


def test_the_language_is_the_profiles_or_else_each_sentences():
    mixed = [may_sing("tr"), may_sing(), may_sing("fi"), may_sing("en-GB")]
    assert [frame.modal for frame in udgraph.frames(mixed)] == ["", "may", "", "may"]
    assert [frame.modal for frame in udgraph.frames(mixed, "en")] == ["may"] * 4
    assert udgraph.frames(may_sing(), "tr")[0].modal == ""


def test_lang_chooses_the_profile_unless_that_is_not_for_commercial_use():
    def label(language, profile="universal"):
        sentence = tree("Ann/PROPN/2:nsubj wants/VERB/0:root sing/VERB/2:xcomp")
        sentence.comments.append(f"# lang = {language}")
        return udgraph.frames(sentence, profile)[1].arguments[0].relation

    assert label("en") == label("en", "en") != label("fi") == label("fi", "fi")


def test_a_foreign_paragraph_has_no_frames():
    text = "Nu/X/0:root/Foreign=Yes no/X/1:flat/Foreign=Yes not/X/1:flat/Foreign=Yes ?/X/1:flat"
    assert udgraph.frames(tree(text)) == []


def test_a_stored_profile_replaces_only_the_lists_that_it_has(tmp_path):
    folder = shutil.copytree(profile_folder("universal"), tmp_path / "mine")
    (folder / "frames.json").write_text(json.dumps({"language": "en", "negators": "may, nae"}))
    (frame,) = udgraph.frames(may_sing(), folder)
    assert (frame.negated, frame.modal) == (True, "may")
    damaged = shutil.copytree(folder, tmp_path / "damaged")
    (damaged / "frames.json").write_text('{"language": "tr", "nagators": ""}')
    with pytest.raises(udgraph.ModelError, match="nagators"):
        udgraph.frames(may_sing(), damaged)
