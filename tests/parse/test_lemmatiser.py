"""Lemmas, as a treebank's lexicon and a dictionary decide them."""

import pytest
from hypothesis import given, strategies

from tests.lexicons import convention, sentence


def assert_lemma(word, known, **options):
    (gold,), lemmatiser = sentence(word).words, convention(sentence(known), **options).lemmatiser
    assert lemmatiser.lemma(gold.form, gold.upos, gold.feats) == gold.lemma


@pytest.mark.parametrize(
    ("known", "word"),
    [
        ("getrunken/trinken/VERB gesagt/sagen/VERB", "gesunken/sinken/VERB"),
        ("Bäume/Baum/NOUN Tage/Tag/NOUN", "Träume/Traum/NOUN"),
        ("Cats/cat/NOUN Ann/Ann/PROPN", "Dogs/dog/NOUN"),
        ("Cats/cat/NOUN Jones/Jones/PROPN", "McCoys/McCoys/PROPN"),
        ("saw/see/VERB/Tense=Past saw/saw/VERB/Tense=Pres", "saw/saw/VERB/Tense=Pres"),
        ("saw/see/VERB/Tense=Past saw/saw/VERB/Tense=Pres", "Saw/see/VERB/Tense=Past"),
        ("eating/eat/VERB making/make/VERB hopes/hope/VERB seeping/seep/VERB", "hoping/hope/VERB"),
        (
            "yötyö/yö#työ/NOUN kesätyö/kesä#työ/NOUN kotimaan/koti#maa/NOUN",
            "kesämaan/kesä#maa/NOUN",
        ),
        ("الكتب/كِتَاب/NOUN البيت/بَيت/NOUN قلم/قَلَم/NOUN", "القلم/قَلَم/NOUN"),
        ("went/go/VERB", "sent/sent/VERB"),
    ],
)
@pytest.mark.parametrize("revision", [0, 1])
def test_lemmas(known, word, revision):
    assert_lemma(word, known, revision=revision)


@pytest.mark.parametrize("revision", [0, 1])
def test_a_known_verb_of_the_other_aspect_is_not_preferred(revision):
    known = """получите/получить/VERB/Aspect=Perf получил/получить/VERB/Aspect=Perf|Tense=Past
        научите/научить/VERB/Aspect=Perf закончите/закончить/VERB/Aspect=Perf
        замолчите/замолчать/VERB/Aspect=Perf отключает/отключать/VERB/Aspect=Imp"""
    assert_lemma("отключите/отключить/VERB/Aspect=Perf", known, revision=revision)


FINNISH = """talossa/talo/NOUN/Case=Ine autossa/auto/NOUN/Case=Ine talolla/talo/NOUN/Case=Ade
    autolla/auto/NOUN/Case=Ade kädellä/käsi/NOUN/Case=Ade käden/käsi/NOUN/Case=Gen
    metsässä/metsä/NOUN/Case=Ine kesässä/kesä/NOUN/Case=Ine käsi/käsi/NOUN/Case=Nom
    kättä/käsi/NOUN/Case=Par käteen/käsi/NOUN/Case=Ill vapaus/vapaus/NOUN/Case=Nom"""
CZECH = """nedělá/dělat/VERB/Polarity=Neg nevolá/volat/VERB/Polarity=Neg
    nehledá/hledat/VERB/Polarity=Neg čeká/čekat/VERB/Polarity=Pos"""
BULGARIAN = "смеят/смея-(се)/VERB греят/грея-(се)/VERB пеят/пея-(се)/VERB четат/чета/VERB"
ARABIC = "كاتب/كَاتِب/NOUN عالم/عَالِم/NOUN شارع/شَارِع/NOUN بيت/بَيت/NOUN"
DUTCH = """paardensport/paard_sport/NOUN paardenstal/paard_stal/NOUN huisdeur/huis_deur/NOUN
    huiswerk/huis_werk/NOUN maatwerk/maat_werk/NOUN paard/paard/NOUN deur/deur/NOUN
    werk/werk/NOUN huis/huis/NOUN sport/sport/NOUN stal/stal/NOUN"""


@pytest.mark.parametrize(
    ("known", "listed", "word"),
    [
        (FINNISH, [], "kädessä/käsi/NOUN/Case=Ine"),  # Its other forms show the change of stem.
        (FINNISH, [], "kädessä/käsi/NOUN/Case=Nom"),  # A wrong feature does no harm.
        (FINNISH, ["rakkaudella rakkaus", "talossa talo"], "rakkaudesta/rakkaus/NOUN/Case=Ela"),
        (CZECH, ["píše psát", "čeká čekat"], "nepíše/psát/VERB/Polarity=Neg"),
        (BULGARIAN, [], "леят/лея-(се)/VERB"),
        (ARABIC, [], "طالب/طَالِب/NOUN"),
        (DUTCH, [], "paardenwerk/paard_werk/NOUN"),
        ("radi/raditi/VERB spava/spavati/VERB", [], "спава/спава/VERB"),  # Never "спаваti".
        ("iyi/iyi/ADJ Yeni/yeni/ADJ", [], "İyi/iyi/ADJ"),
        ("м’ячі/м’яч/NOUN", ["п'ятниці п'ятниця"], "п’ятниці/п’ятниця/NOUN"),
    ],
)
def test_lemmas_in_a_treebanks_spelling(known, listed, word):
    assert_lemma(word, known, listed=listed)


@pytest.mark.parametrize(("revision", "lemma"), [(0, "bellen"), (1, "op_bellen")])
def test_a_particle_joins_its_verbs_lemma_only_where_the_tree_has_it(revision, lemma):
    known = sentence(
        "geeft/op_geven/VERB belt/af_bellen/VERB bellen/bellen/VERB op/op/ADP af/af/ADP"
    )
    first, second = sentence("bellen/_/VERB op/_/ADP"), sentence("bellen/_/VERB op/_/ADP")
    second.words[1].deprel = "compound:prt"
    convention(known, revision=revision).lemmatiser.lemmatise(first.words + second.words)
    assert [first.words[0].lemma, second.words[0].lemma] == ["bellen", lemma]
    assert convention(known).lemmatiser.lemma("belt", "VERB", "_") == "bellen"


@pytest.mark.parametrize(("revision", "lemmas"), [(0, ["be", "be"]), (1, ["be", "have"])])
def test_xpos_chooses_between_lemmas_with_the_same_features(revision, lemmas):
    known, asked = sentence("'s/be/AUX 's/be/AUX 's/have/AUX"), sentence("'s/_/AUX 's/_/AUX")
    for word, xpos in zip(known.words + asked.words, "BBHBH", strict=True):
        word.xpos = xpos
    convention(known, revision=revision).lemmatiser.lemmatise(asked.words)
    assert [word.lemma for word in asked.words] == lemmas


@given(
    strategies.sampled_from([FINNISH, CZECH, BULGARIAN, ARABIC, DUTCH]),
    strategies.text("aen_#=-’İ1\u064eе(", min_size=1),
    strategies.sampled_from(["NOUN", "VERB", "X"]),
)
def test_any_word_gets_a_lemma(known, form, upos):
    assert convention(sentence(known), listed=["nean ana"]).lemmatiser.lemma(form, upos, "_")


@pytest.mark.parametrize(
    "word",
    [
        "slew/slay/VERB/Tense=Past",
        "Slew/slay/VERB/Tense=Past",
        "wound/wind/VERB/Tense=Past",
        "wound/wound/VERB/VerbForm=Inf",
        "evaded/evade/VERB/Tense=Past",
        "e\xadvaded/evade/VERB/Tense=Past",
        "Slew/Slew/PROPN",
        "12,500/12500/NUM",
    ],
)
def test_lemmas_with_a_word_list(word):
    known = """wound/wound/VERB/VerbForm=Inf loaded/load/VERB/Tense=Past Ann/Ann/PROPN
        hoped/hope/VERB/Tense=Past Walked/walk/VERB/Tense=Past 1,000/1000/NUM"""
    listed = ["slew slay VERB Tense=Past", "wound wind VERB Tense=Past", "evade evade VERB"]
    assert_lemma(word, known, listed=listed)


def test_no_lemma_comes_from_the_whole_of_a_broken_word():
    broken = sentence("Ann/ann.lee@example.org/PROPN .lee@example.org/_/X Bob/Bob/PROPN")
    broken.words[1].deprel = "goeswith"
    lemma = convention(broken).lemmatiser.lemma
    assert [lemma(name, "PROPN", "_") for name in ("Ann", "Joann")] == ["Ann", "Joann"]


@pytest.mark.parametrize(("ending", "lemma"), [("", "go"), ("+", "went")])
def test_only_a_treebank_that_agrees_lends_its_lemmas(ending, lemma):
    def verbs(ending):
        return sentence(" ".join(f"v{n}/v{n}{ending}/VERB" for n in range(30)))

    main = convention(verbs(""), other=[verbs(ending), sentence("went/go/VERB")])
    assert main.lemmatiser.lemma("went", "VERB", "_") == lemma


@pytest.mark.parametrize(
    "word",
    [
        "bat/bitten/VERB/Tense=Past",  # No analogy leads there.
        "Kannst/können/AUX/Tense=Pres",
        "spielte/spielen/VERB/Tense=Past",  # The dictionary lacks it.
        "Reisen/Reise/NOUN/Number=Plur",  # The tag chooses among a form's lemmas.
        "reisen/reisen/VERB/Tense=Pres",
        "Stadtbäder/Stadtbad/NOUN/Number=Plur",  # Only the compound's head is listed.
    ],
)
def test_lemmas_with_a_dictionary(word):
    known = """sagte/sagen/VERB/Tense=Past trat/treten/VERB/Tense=Past lobte/loben/VERB/Tense=Past
        machst/machen/VERB/Tense=Pres lesen/lesen/VERB/Tense=Pres retten/retten/VERB/Tense=Pres
        Rosen/Rose/NOUN/Number=Plur Hosen/Hose/NOUN/Number=Plur Tage/Tag/NOUN/Number=Plur"""
    listed = ["bat bitten", "betet beten", "kannst können", "reisen reise", "reist reisen"]
    assert_lemma(word, known, listed=[*listed, "bäder bad"])


def test_of_two_listed_lemmas_the_treebanks_own_wins():
    known = "tendría/tener/VERB pondría/poner/VERB vino/venir/VERB"
    listed = ["vendría vener", "vendría venir", "tendría tener", "pondría poner"]
    assert_lemma("vendría/venir/VERB", known, listed=listed)


def test_a_treebanks_verb_that_is_no_word_gives_way_to_the_dictionary():
    known = "kannst/kannen/AUX kann/können/AUX muss/müssen/AUX darf/dürfen/AUX fällt/fallen/VERB"
    listed = ["kannst können", "kann können", "muss müssen", "darf dürfen", "fallen fallen"]
    known += " soll/sollen/AUX mag/mögen/AUX"  # Enough agreement for the dictionary to be trusted.
    listed += ["soll sollen", "mag mögen"]
    lemma = convention(sentence(known), listed=[*listed, "fällt können"]).lemmatiser.lemma
    assert [lemma("kannst", "AUX", "_"), lemma("fällt", "VERB", "_")] == ["können", "fallen"]


def test_stress_is_ignored_only_where_lemmas_lack_it_and_the_model_was_made_so():
    russian, yoruba = sentence("кни́гу/книга/NOUN"), sentence("ọ̀rẹ́/ọ̀rẹ́/NOUN")
    assert convention(russian).ignores_stress
    assert not convention(russian, revision=0).ignores_stress
    assert not convention(yoruba).ignores_stress


def test_a_slip_is_corrected_though_its_mood_has_only_slips():
    sound = [
        "parla/parlare",
        "ama/amare",
        "vede/vedere",
        "scrive/scrivere",
        "dorme/dormire",
        "canta/cantare",
    ]
    slips = "scrivi/scrivare/VERB/Mood=Sub vedi/vedare/VERB/Mood=Sub"
    known = " ".join([*(f"{pair}/VERB/Mood=Ind" for pair in sound), slips])
    listed = [*(pair.replace("/", " ") for pair in sound), "scrivi scrivere", "vedi vedere"]
    lemma = convention(sentence(known), listed=listed).lemmatiser.lemma
    assert lemma("scrivi", "VERB", "Mood=Imp") == "scrivere"
