import gzip
import json

import pytest

import udgraph
from tests.notation import CONTROL, conllu, tree

WRONG = CONTROL.replace("xcomp", "advcl")


def graph(text, sent_id):
    return conllu(*udgraph.enhance([tree(text, sent_id)]))


def treebank(*last):
    texts = [CONTROL] * 9 + list(last)
    return "".join(graph(text, f"s{number}") for number, text in enumerate(texts))


@pytest.fixture
def bank(tmp_path):
    (tmp_path / "bank.conllu").write_text(treebank(WRONG))
    return tmp_path / "bank.conllu"


@pytest.fixture
def decide(tmp_path):
    def decide(decision, findings, **more):
        records = [finding.to_json() | {"decision": decision} | more for finding in findings]
        assert records
        (tmp_path / "decisions.jsonl").write_text("\n".join(map(json.dumps, records)))
        return tmp_path / "decisions.jsonl"

    return decide


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# sent_id = s0\n", graph(CONTROL, "new") + "# sent_id = s0\n# note = moved\n"),
        ("sent_id = s", "sent_id = renumbered"),
        ("Ann", "Anne"),
        ("\t_\n", "\tChecked=Yes\n"),
        (
            graph(WRONG, "s9"),
            graph(
                WRONG.replace("/2", "/3")
                .replace("/4", "/5")
                .replace("Ann", "Ann/PROPN/3:vocative I", 1),
                "s9",
            ),
        ),
    ],
)
def test_a_dismissed_finding_stays_away(bank, decide, old, new):
    decisions = decide("dismiss", udgraph.check(bank))
    replace(bank, old, new)
    assert "sing" in [finding.form for finding in udgraph.check(bank)]
    assert "sing" not in [finding.form for finding in udgraph.check(bank, decisions=decisions)]


def test_a_dismissal_is_for_one_cell_and_value(bank, decide):
    bank.write_text(treebank(*[CONTROL] * 9, WRONG, WRONG))
    first, second = udgraph.check(bank)
    decisions = decide("dismiss", [first])
    assert udgraph.check(bank, decisions=decisions) == [second]
    bank.write_text(treebank(*[CONTROL] * 9, WRONG.replace("advcl", "ccomp")))
    assert [finding.found for finding in udgraph.check(bank, decisions=decisions)] == ["ccomp"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n").rstrip(),
        lambda text: text.replace("# text", "# \x85\u2028 \n# text").replace("\t_\n", "\t\n"),
        lambda text: (
            "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS X MISC\n"
            + text.replace("\t_\n", "\tx\t_\n")
        ),
    ],
)
def test_applying_touches_no_other_byte(bank, decide, saved):
    bank.write_bytes(saved(treebank(WRONG)).encode())
    decisions = decide("accept", udgraph.check(bank))
    for count in (1, 0):
        assert udgraph.apply_decisions(bank, decisions) == count
        assert bank.read_bytes() == saved(treebank(CONTROL)).encode()


def test_applying_after_lines_have_moved(bank, decide, tmp_path):
    decisions = decide("accept", udgraph.check(bank))
    before = graph(WRONG, "twin") + "1\tbroken\n\n"
    bank.write_text(before + treebank(WRONG))
    udgraph.apply_decisions(bank, decisions, tmp_path / "out.conllu.gz")
    assert gzip.decompress((tmp_path / "out.conllu.gz").read_bytes()).decode() == before + treebank(
        CONTROL
    )
    assert bank.read_text() == before + treebank(WRONG)


@pytest.mark.parametrize(
    ("old", "new"), [("\tbob\t", "\tBob\t"), ("Bob", "Rob"), ("= other", "= x")]
)
def test_a_changed_sentence_stops_everything(bank, decide, tmp_path, old, new):
    other = tmp_path / "other.conllu"
    bank.write_text(treebank(*[CONTROL] * 9, WRONG))
    other.write_text(graph(WRONG.replace("Ann", "Bob"), "other"))
    decisions = decide("accept", udgraph.check([*udgraph.read(bank), *udgraph.read(other)]))
    replace(other, old, new)
    before = bank.read_text(), other.read_text()
    with pytest.raises(udgraph.InputError, match=r"decisions.jsonl:2: sentence 'other'.*changed"):
        udgraph.apply_decisions([bank, other], decisions)
    assert (bank.read_text(), other.read_text()) == before


def test_several_files_go_to_a_folder(bank, decide, tmp_path):
    other = tmp_path / "other.conllu"
    other.write_text(treebank())
    decisions = decide("accept", udgraph.check(bank))
    with pytest.raises(udgraph.UdgraphError, match="need a folder"):
        udgraph.apply_decisions([bank, other], decisions, tmp_path / "out")
    with pytest.raises(udgraph.UdgraphError, match="input"):
        udgraph.apply_decisions(bank, decisions, decisions)
    udgraph.apply_decisions([bank, other], decisions, f"{tmp_path}/out/")
    assert (tmp_path / "out/bank.conllu").read_text() == treebank(CONTROL)
    assert (tmp_path / "out/other.conllu").read_text() == treebank()


def edit(word, column, value):
    return {"edits": [{"word": word, "column": column, "found": "", "suggested": value}]}


@pytest.mark.parametrize("more", [edit(4, "DEPREL", "ccomp"), {"suggested": "ccomp"}])
def test_the_graph_follows_an_edit(bank, decide, more):
    udgraph.apply_decisions(bank, decide("accept", udgraph.check(bank), **more))
    assert bank.read_text() == treebank(CONTROL.replace("xcomp", "ccomp"))


def test_corrections_of_one_cell_add_up(bank, decide):
    good = graph(CONTROL, "s9")
    bank.write_text(treebank() + graph(WRONG, "s9").replace("2:nsubj", "2:nsubj|3:obj"))
    assert udgraph.apply_decisions(bank, decide("accept", udgraph.check(bank))) == 2
    assert bank.read_text() == treebank() + good


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (edit(4, "HEAD", "3"), "cycle"),
        (edit(4, "HEAD", "0"), "several roots"),
        (edit(4, "HEAD", "9"), "out of range"),
        (edit(4, "HEAD", "two"), "missing or wrong"),
        (edit(4, "DEPREL", "root"), "can be the root"),
        (edit(4, "DEPREL", "dobj"), "UD 1"),
        (edit(4, "UPOS", "Verb"), "no value of UPOS"),
        (edit(4, "LEMMA", "a\tb"), "missing or wrong"),
        (edit(4, "DEPS", "1:obj"), "would not fit"),
        (edit(4, "DEPS", "2:advcl|1:Obj!"), "no value of DEPS"),
        (edit(7, "UPOS", "X"), "no word 7"),
        (edit(4, "FORM", "x"), "missing or wrong"),
        ({"decision": "yes"}, '"accept" or "dismiss"'),
        ({"checksum": None}, '"checksum" is missing'),
        ({"changes": 3}, "missing or wrong"),
    ],
)
def test_a_bad_decision_is_refused(bank, decide, more, message):
    (finding,) = udgraph.check(bank)
    decisions = decide("accept", [finding])
    decisions.write_text(json.dumps(json.loads(decisions.read_text()) | more))
    with pytest.raises(udgraph.InputError, match=f"decisions.jsonl.*{message}"):
        udgraph.apply_decisions(bank, decisions)
    assert bank.read_text() == treebank(WRONG)
