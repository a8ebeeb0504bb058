import gzip

import pytest

from tests.documents import documents_of, records_of
from udgraph import InputError
from udgraph.corpus.read import csv

ROWS = [("a", 'Hello, "you".'), ("b", "One.\r\nTwo; three.")]
BODY = 'a,"Hello, ""you""."\nb,"One.\r\nTwo; three."'


@pytest.mark.parametrize(
    "content",
    [
        f"id,text\n{BODY}",
        '\ufeff"id","text"\r\n"a","Hello, ""you""."\r\n\r\n"b","One.\r\nTwo; three."\r\n',
        'sep=;\r\nid;text\r\na;"Hello, ""you""."\r\nb;"One.\r\nTwo; three."\r\n',
        'Reviews, by date;;\n;;\n ID ;Text;\na;Hello, "you".;\nb;"One.\r\nTwo; three.";;\n',
        'id, text\ra, "Hello, ""you""."\rb, "One.\r\nTwo; three."\r',
        'text\tid\nHello, "you".\ta\n"One.\r\nTwo; three."\tb\n',
        f"Reviews,March 2024\nid,text\n{BODY}",
        f"Text,Exported today\n\nid,text\n{BODY}",
        f'id,text,"Stars\n(1 to 5)"\n{BODY}',
        '"Stars\n(1 to 5)",id,text\n5,a,"Hello, ""you""."\n4,b,"One.\r\nTwo; three."',
    ],
    ids=[
        *("plain", "excel", "sep", "title", "typed", "tabs", "wide title", "title with the name"),
        *("break in the last name", "break in the first name"),
    ],
)
def test_a_table_as_people_save_it(saved, content):
    assert records_of(saved("t.csv", content)) == (ROWS, [])
    assert records_of(saved("T.CSV.gz", gzip.compress(content.encode()))) == (ROWS, [])


@pytest.mark.parametrize("row", ["{}\t1\n", "1\t{}\n", "{}\n"], ids=["first", "last", "alone"])
def test_unquoted_tsv_keeps_its_rows_and_its_quotation_marks(saved, row):
    texts = ['"Go," she said.', '"Never closed', "Plain", 'Five feet 3"', '"Wholly quoted."']
    documents, faults = records_of(saved("t.tsv", "".join(map(row.format, ["text", *texts]))))
    assert ([text for _, text in documents], faults) == (texts, [])


def test_two_stray_quotation_marks_do_not_merge_the_rows_between_them(saved):
    rows = [("a", '"It opens'), ("b", "Plain"), ("c", 'It closes"')]
    content = "id\ttext\n" + "".join(f"{name}\t{text}\n" for name, text in rows)
    assert records_of(saved("t.tsv", content)) == (rows, [])


def test_quoted_tsv_loses_its_quotation_marks(saved):
    content = 'id\ttext\na\t"Say ""no""."\nb\t"One.\nTwo."\nc\t"Yes, sir."\n'
    rows = [("a", 'Say "no".'), ("b", "One.\nTwo."), ("c", "Yes, sir.")]
    assert records_of(saved("t.tsv", content)) == (rows, [])


@pytest.mark.parametrize("title", ["", "Reviews\n"])
def test_one_column_keeps_its_commas_and_rows_are_numbered(saved, title):
    content = f'{title}text\nYes, text, too.\n""\n\n"No; never."\n'
    rows = [("t-1", "Yes, text, too."), ("t-2", ""), ("t-3", "No; never.")]
    assert records_of(saved("t.csv", content)) == (rows, [])


def test_a_bad_row_costs_only_itself(saved):
    content = b'id,text\na,"x\ny"\nb,one, two\nc,"say "hi""\nd\ne,caf\xe9\nf,fine\n'
    documents, faults = records_of(saved("t.csv", content))
    assert documents == [("a", "x\ny"), ("f", "fine")]
    causes = (
        "line 4: the header has 2",
        "line 5: a quoted",
        "line 6: the",
        "line 7: this is not UTF",
    )
    assert [cause in fault for cause, fault in zip(causes, faults, strict=True)] == [True] * 4


def test_a_row_that_never_ends_is_refused(saved, monkeypatch):
    monkeypatch.setattr(csv, "LONGEST_ROW", 100)
    documents, (fault,) = records_of(saved("t.csv", 'text,id\nfine,a\n"open\n' + "more\n" * 50))
    assert (documents, "t.csv:3: a row may have" in fault) == ([("a", "fine")], True)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("key;body\n1;Some text, text\n", {}, "--text-field one of: 'key', 'body'."),
        ("key,body\n1,text\n", {}, "--text-field one of: 'key', 'body'."),
        ("key,kind,body\na,text,Hi there\nb,photo,A cat\n", {}, "one of: 'key', 'kind', 'body'."),
        ("key,text\n", {"id_field": "id"}, "no column 'id'. Give --id-field"),
        ("id,text\n", {"kept_fields": ("by",)}, "no column 'by'. Give --keep-fields"),
        ("text,text\n", {}, "2 columns are named"),
        ("id,text\n".encode("utf-16"), {}, "not UTF-8 text. Name its encoding with --encoding"),
    ],
    ids=range(7),
)
def test_a_table_that_cannot_be_read_says_why(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        records_of(saved("t.csv", content), **options)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("Good.<br /><br />Tom &amp; Jo&#39;s<BR>best", "Good.\n\nTom & Jo's\nbest"),
        ("<p>One.</p> <p><a href='x'>Two</a> &amp;quot;2&amp;quot;</p>", '\n\nOne.\n\nTwo "2"\n\n'),
        (
            "I <3 AT&T; a <b and c> d, Vec<T>, ?a&copy=1",
            "I <3 AT&T; a <b and c> d, Vec<T>, ?a&copy=1",
        ),
        ("\x1b[32mGood.\x1b[0m", "Good."),
    ],
    ids=["breaks", "tags", "no markup", "colours"],
)
def test_markup_that_scraping_left_in_a_cell_is_no_words(saved, cell, text):
    assert records_of(saved("t.csv", f'text\n"{cell}"')) == ([("t-1", text)], [])


def test_kept_fields_are_one_line_each_and_may_be_empty(saved):
    path = saved("t.csv", 'text,Author,date\nHi,"Ann\nLee",2024\nHo\n')
    documents, _ = documents_of(path, kept_fields=("date", "author"))
    assert [document.comments for document in documents] == [
        ("# field::date = 2024", "# field::author = Ann Lee"),
        ("# field::date =", "# field::author ="),
    ]
