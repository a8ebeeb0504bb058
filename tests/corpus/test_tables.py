"""Tables in: CSV, TSV and Parquet as corpora. Tables out: frames for spreadsheets and pandas."""

import csv
import gzip
import json
from pathlib import Path

import pandas
import pytest

import udgraph
from tests.notation import CONTROL, conllu, flat, tree
from udgraph.corpus.journal import files_digest
from udgraph.corpus.read import delimited
from udgraph.corpus.read.documents import read_parts
from udgraph.corpus.read.inventory import Fields, list_files
from udgraph.parse.text.passages import Input

ROWS = [("a", 'Hello, "you".'), ("b", "One.\r\nTwo; three.")]
OLD_COLUMNS = """sent_id frame predicate copula negated passive elided role relation head head_form
marker text first last argument_frame"""


def read(path, text=None, key=None, mode=Input.TEXT):
    fields = Fields.of([str(path)], text, key, mode, False)
    parts = list(read_parts(list_files([str(path)], None, fields), fields))
    return [d[:2] for p in parts for d in p.documents], [f for p in parts for f in p.faults]


@pytest.fixture
def table(tmp_path):
    def table(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return table


@pytest.mark.parametrize(
    "content",
    [
        'id,text\na,"Hello, ""you""."\nb,"One.\r\nTwo; three."',
        '\ufeff"id","text"\r\n"a","Hello, ""you""."\r\n\r\n"b","One.\r\nTwo; three."\r\n',
        'sep=;\r\nid;text\r\na;"Hello, ""you""."\r\nb;"One.\r\nTwo; three."\r\n',
        'Reviews, by date;;\n;;\n ID ;Text;\na;Hello, "you".;\nb;"One.\r\nTwo; three.";;\n',
        'id, text\ra, "Hello, ""you""."\rb, "One.\r\nTwo; three."\r',
        'text\tid\nHello, "you".\ta\n"One.\r\nTwo; three."\tb\n',
    ],
    ids=["plain", "excel", "sep", "title", "typed", "tabs"],
)
def test_a_table_as_people_save_it(table, content):
    assert read(table(content)) == (ROWS, [])
    assert read(table(gzip.compress(content.encode()), "T.CSV.gz")) == (ROWS, [])


def test_unquoted_tsv_keeps_its_quotation_marks(table):
    texts = ['"Go," she said.', '"Never closed', "Plain", 'He said "no"']
    documents, faults = read(table("text\tn\n" + "".join(f"{t}\t1\n" for t in texts), "t.tsv"))
    assert ([text for _, text in documents], faults) == (texts, [])


def test_one_column_keeps_its_commas_and_rows_are_numbered(table):
    rows = [("t-1", "Yes, it does."), ("t-2", ""), ("t-3", "No; never.")]
    assert read(table('text\nYes, it does.\n""\n\n"No; never."\n')) == (rows, [])


def test_a_bad_row_costs_only_itself(table):
    content = b'id,text\na,"x\ny"\nb,one, two\nc,"say "hi""\nd\ne,caf\xe9\nf,fine\n'
    documents, faults = read(table(content))
    assert documents == [("a", "x\ny"), ("f", "fine")]
    causes = (
        "line 4: the header has 2",
        "line 5: a quoted",
        "line 6: the",
        "line 7: this is not UTF",
    )
    assert [cause in fault for cause, fault in zip(causes, faults, strict=True)] == [True] * 4


def test_a_row_that_never_ends_is_refused(table, monkeypatch):
    monkeypatch.setattr(delimited, "LONGEST_ROW", 100)
    documents, (fault,) = read(table('text,id\nfine,a\n"open\n' + "more\n" * 50))
    assert (documents, "t.csv:3: a row may have" in fault) == ([("a", "fine")], True)


@pytest.mark.parametrize(
    ("content", "key", "message"),
    [
        ("key;body\n1;Some text, text\n", None, "--text-field one of: 'key', 'body'."),
        ("key,body\n1,text\n", None, "--text-field one of: 'key', 'body'."),
        ("key,text\n", "id", "no column 'id'. Give --id-field"),
        ("text,text\n", None, "2 columns are named"),
        ("id,text\n".encode("utf-16"), None, "not UTF-8"),
    ],
    ids=range(5),
)
def test_a_table_that_cannot_be_read_says_why(table, content, key, message):
    assert message in read(table(content), key=key)[1][0]


def test_parquet(tmp_path, table):
    columns = {"id": [7, 8], "body": ["Ann sings.", None]}
    pandas.DataFrame(columns).to_parquet(path := tmp_path / "t.parquet")
    assert read(path, "body") == ([("7", "Ann sings."), ("8", "")], [])
    assert "one of: 'id', 'body'" in read(path)[1][0]
    assert "holds int" in read(path, "id")[1][0]
    assert "cannot be read as Parquet" in read(table("id,text\n", "bad.parquet"))[1][0]


def test_what_is_no_table(tmp_path, table):
    path = table("text\nAnn\n")
    assert (
        read(tmp_path) == read(path, "text", mode=Input.CONLLU) == ([("t.csv", "text\nAnn\n")], [])
    )
    assert read(tmp_path, "text") == ([("t-1", "Ann")], [])


def test_a_table_resumes_and_a_wrong_column_begins_nothing(run, format_1, table, tmp_path):
    table("key,body\n" + "".join(f"k{number},Ann sings.\n" for number in range(101)))
    parse = "parse", "-m", format_1 / "parser", "--no-enhance", "t.csv", "-o", "out"
    assert "'key', 'body'" in run(*parse, status=1).stderr
    assert not (tmp_path / "out").exists()
    run(*parse, "--text-field", "body", "--id-field", "key")
    first, second = sorted(tmp_path.glob("out/*.conllu"))
    written, content = first.stat().st_mtime_ns, second.read_text()
    second.unlink()
    journal = tmp_path / "out/.udgraph-journal.jsonl"
    journal.write_text(journal.read_text().replace(', "--ranges": false', "", 1))  # As 0.1.0's.
    run(*parse, "--text-field", "body", "--id-field", "key")
    assert (first.stat().st_mtime_ns, second.read_text()) == (written, content)
    assert content.startswith("# newdoc id = k100\n")


def test_words_for_frames_are_no_part_of_a_profiles_digest(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    before = files_digest(tmp_path)
    (tmp_path / "frames.json").write_text("{}")
    assert files_digest(tmp_path) == before


def test_from_reviews_to_facts(run, examples, tmp_path):
    reviews = examples / "reviews.csv"
    run("parse", "-m", "en-fast", reviews, "--text-field", "review", "--ranges", "-o", "r.conllu")
    run("frames", "r.conllu", "-o", "facts.csv")
    run("frames", "r.conllu", "-o", "facts.parquet")
    facts = udgraph.to_pandas(map(udgraph.frames, udgraph.read(tmp_path / "r.conllu")))
    assert list(facts.columns[:16]) == OLD_COLUMNS.split()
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


def test_cells_stay_text_and_unknown_offsets_are_empty(run, tmp_path):
    text = conllu(flat("adds", "=1+1", 'a,"b'))
    rows = list(csv.DictReader(run("frames", "--format", "csv", stdin=text).stdout.splitlines()))
    assert [(row["text"], row["start"]) for row in rows] == [("'=1+1", ""), ('a,"b', "")]
    record = json.loads(run("frames", "--format", "jsonl", stdin=text).stdout)
    assert (record["doc_id"], record["frames"][0]["arguments"][0]["start"]) == (None, None)
    run("frames", "-o", "none.parquet")
    assert pandas.read_parquet(Path(tmp_path, "none.parquet")).shape[0] == 0
    run("frames", "--format", "parquet", status=2)


def test_to_pandas_takes_frames():
    table = udgraph.to_pandas(udgraph.frames(tree(CONTROL)))
    assert list(table.text) == ["Ann", "sing", "Ann"]
    assert (str(table.start.dtype), str(table.negated.dtype)) == ("Int64", "boolean")
    with pytest.raises(udgraph.WrongTypeError):
        udgraph.to_pandas([[tree(CONTROL)]])
