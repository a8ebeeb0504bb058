import json
import os
import signal

import pandas
import psutil
import pytest

import udgraph
from tests.documents import PARAGRAPH, drawn, folder_of, pdf, started, workbook
from tests.notation import CONTROL, conllu, from_conllu, tree


def test_workers_do_not_change_the_result(run, parse):
    text = (PARAGRAPH + "\n\n") * 1200
    assert run(*parse, "-j", 2, stdin=text).stdout == run(*parse, stdin=text).stdout
    trees = conllu(*(tree(CONTROL, f"s{number}") for number in range(4000)))
    assert run("enhance", "-j", 2, stdin=trees).stdout == run("enhance", stdin=trees).stdout


def test_json_lines_skip_and_report_bad_documents(run, parse, tmp_path, validate):
    good = [json.dumps({"id": name, "text": "Ann sings."}).encode() for name in ("a b/c", 7)]
    (tmp_path / "in.jsonl").write_bytes(
        b"\n".join([good[0], b"{", b'{"text": "\xff"}', b"[]", good[1]])
    )
    for _ in range(2):
        message = run(*parse, "in.jsonl", "-o", "out/", status=1).stderr
        assert all(f"line {number}:" in message for number in (2, 3, 4))
    sentences = list(udgraph.read(tmp_path / "out/in-000000.conllu"))
    assert [s.comment("newdoc id") for s in sentences if s.starts_paragraph] == ["a b/c", "7"]
    assert validate(sentences) == []
    assert from_conllu(run(*parse, "in.jsonl", status=1).stdout) == sentences


def test_ids_that_came_with_the_input_are_kept(run, parse, tmp_path):
    folder_of(tmp_path, {f"in/{name}.conllu": conllu(tree(CONTROL)) for name in "ab"})
    result = run(*parse, "in", "--input", "conllu")
    assert "also has the sent_id 's1'" in result.stderr
    assert [sentence.sent_id for sentence in from_conllu(result.stdout)] == ["s1", "s1"]


def test_doubtful_input_is_named(run, parse, tmp_path):
    assert "<stdin>:2: U+FFFD" in run(*parse, stdin="Ann\nZo\ufffd\n").stderr
    folder_of(tmp_path, {"in/a.txt": '{"text": "Ann"}\n', "in/b.txt": "Zo\ufffd"})
    (tmp_path / "empty").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path / "empty")
    message = run(*parse, "in", "empty", "-o", "out/").stderr
    causes = "a.txt: this looks", "b.txt: U+FFFD", "link: this link", "empty: this folder has no"
    assert [cause for cause in causes if cause not in message] == []


def test_a_missing_input_is_refused_before_anything_is_written(run, parse, saved):
    result = run(*parse, saved("a.txt", "Ann sings."), "missing.txt", status=1)
    assert "missing.txt: no such file" in result.stderr
    assert "Ann" not in result.stdout


def test_a_folder_of_documents_gives_sentences_that_say_where_they_stand(
    run, saved, tmp_path, validate
):
    saved("in/a.pdf", pdf(drawn("Ann sings. Bob wants"), drawn("to dance. Jo hums.")))
    saved(
        "in/b.srt",
        "1\n00:00:01,000 --> 00:00:02,000\nIt rains\n\n"
        "2\n00:00:02,000 --> 00:00:03,000\ntoday. We stay in.",
    )
    saved("in/c.rtf", "")
    workbook(tmp_path / "in/d.xlsx", A=[["id", "text", "by"], ["r1", "Tom &amp; I sang.", "Ann"]])
    options = "-m", "en-fast", "--ranges", "--keep-fields", "by"
    result = run("parse", "in", *options, "-o", "out.conllu", status=1)
    assert "c.rtf: udgraph does not read .rtf files" in result.stderr
    sentences = list(udgraph.read(tmp_path / "out.conllu"))
    assert [(s.text, s.comment("page") or s.comment("time"), s.fields) for s in sentences] == [
        ("Ann sings.", "1", {"by": ""}),
        ("Bob wants to dance.", "1", {"by": ""}),
        ("Jo hums.", "2", {"by": ""}),
        ("It rains today.", "00:00:01.000", {"by": ""}),
        ("We stay in.", "00:00:02.000", {"by": ""}),
        ("Tom & I sang.", None, {"by": "Ann"}),
    ]
    assert validate(sentences) == []
    with pytest.warns(udgraph.UdgraphWarning):
        texts = dict(udgraph.read_documents(tmp_path / "in"))
    assert [texts[s.doc_id][s.start : s.end] for s in sentences] == [s.text for s in sentences]


def test_from_reviews_to_facts(run, examples, tmp_path):
    reviews = examples / "reviews.csv"
    run("parse", "-m", "en-fast", reviews, "--text-field", "review", "--ranges", "-o", "r.conllu")
    run("frames", "r.conllu", "-o", "facts.csv")
    run("frames", "r.conllu", "-o", "facts.parquet")
    facts = udgraph.to_pandas(map(udgraph.frames, udgraph.read(tmp_path / "r.conllu")))
    for saved in (
        pandas.read_csv(tmp_path / "facts.csv"),
        pandas.read_parquet(tmp_path / "facts.parquet"),
    ):
        assert list(saved.columns) == list(facts.columns)
        for column in ("doc_id", "sentence", "text", "start", "end"):
            assert list(saved[column].dropna()) == list(facts[column].dropna())
    joined = facts.merge(pandas.read_csv(reviews), left_on="doc_id", right_on="id")
    assert (len(joined), set(joined.doc_id)) == (len(facts), {"r1", "r2", "r4"})
    for row in joined.dropna(subset="text").itertuples():
        assert row.review[row.sentence_start : row.sentence_end] == row.sentence
        assert row.review[row.start : row.end] == row.text or "…" in row.text


def test_a_dead_worker_is_an_error(parse, corpus, tmp_path):
    with started([*parse, corpus, "-j", "2"], tmp_path / "out") as process:
        psutil.Process(process.pid).children()[0].kill()
        assert "a worker died" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_ctrl_c_stops_every_worker(parse, corpus, tmp_path):
    with started([*parse, corpus, "-j", "2"], tmp_path / "out", start_new_session=True) as process:
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert len(workers) == 2
    assert not psutil.wait_procs(workers, timeout=10)[1]
