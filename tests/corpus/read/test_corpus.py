"""Which files a corpus has, in which format each is read, and which of them are refused."""

import gzip
import io
import sys

import pytest

import udgraph
from tests.documents import documents_of, drawn, pdf, records_of, workbook
from tests.notation import CONTROL, tree
from udgraph.corpus.read import html
from udgraph.outputs import Format, check_output
from udgraph.parse.text.passages import Input
from udgraph.report.tables.frames import write_frames


@pytest.fixture
def piped(monkeypatch):
    def piped(content, **options):
        data = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return records_of("-", **options)

    return piped


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "Ann sings."}\n',
        '[{"text": "Ann sings."}]',
        "n,text\n1,Ann sings.\n",
        "Report\t\ntext\tn\nAnn sings.\t1\n",
        "<!DOCTYPE html><p>Ann sings.",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nAnn sings.",
        pdf(drawn("Ann sings.")),
    ],
    ids=["lines", "array", "csv", "tsv", "html", "vtt", "pdf"],
)
def test_standard_input_is_read_as_what_it_is(piped, content):
    ((_, text),), faults = piped(content)
    assert (text, faults) == ("Ann sings.", [])


def test_a_piped_workbook_is_read_too(piped, tmp_path):
    data = workbook(tmp_path / "t.xlsx", A=[["text"], ["Ann sings."]]).read_bytes()
    assert piped(data) == ([("stdin-1", "Ann sings.")], [])


@pytest.mark.parametrize(
    "text",
    [
        "Hello, world\nGoodbye, moon\n",
        "Call, text, or write\nto us, to them, to all\n",
        "{sic} Ann sings.\n",
        "[1] Ann sings.\n",
        "It cost 1,000 euros\nand then 2,000 more\n",
        "Text\n\nAnn sings.\n",
        "word " * 20_000 + "\n\nEnd.",
    ],
    ids=range(7),
)
def test_prose_on_standard_input_stays_prose(piped, text):
    assert piped(text) == ([("stdin", text)], [])


def test_a_piped_table_without_the_column_is_refused(piped):
    table = "key,review\nr1,Ann sings.\nr2,Bob hums.\n"
    with pytest.raises(udgraph.InputError, match=r"<stdin>: .* one of: 'key', 'review'"):
        piped(table)
    assert piped(table, text_field="review", id_field="key")[0][0] == ("r1", "Ann sings.")


def test_a_folder_goes_on_past_files_that_cannot_be_read(saved, tmp_path):
    unread = {
        "a.rtf": "{\\rtf1 Hi}",
        "b.doc": b"\xd0\xcf\x11\xe0",
        "c.txt": "{\\rtf1 Hi}",
        "d.png": b"\x89PNG",
        "e.csv": "key,body\n1,Hi\n",
    }
    clutter = ["~$report.docx", "Thumbs.db", "page_files/app.js", "__MACOSX/x"]
    for name, content in {**unread, **dict.fromkeys(clutter, "x"), "f.csv": "text\nAnn"}.items():
        saved(name, content)
    saved("page.html.gz", gzip.compress(b"<p>Bob"))
    saved("page.html", "<p>Jo")
    documents, faults = records_of(tmp_path)
    assert documents == [("f-1", "Ann"), ("page.html", "Jo"), ("page.html~2", "Bob")]
    remedies = "as .docx", "as .docx", "as .docx", "OCR", "--text-field"
    for name, remedy, fault in zip(unread, remedies, faults, strict=True):
        assert f"{name}: " in fault and remedy in fault


def test_files_that_share_a_name_get_different_ones(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/t.csv", "a/t.txt", "b/t.txt"):
        saved(name, "text\nHi")
    assert [name for name, _ in records_of("a")[0]] == ["t-1", "t.txt"]
    assert [name for name, _ in records_of("a/t.txt", "b/t.txt")[0]] == ["a/t", "b/t"]


def test_with_conllu_as_input_a_file_is_never_a_table(saved):
    assert records_of(saved("t.csv", "text\nAnn\n"), mode=Input.CONLLU)[0] == [("t", "text\nAnn\n")]


def test_an_encoding_spares_the_utf_8_files_of_a_folder(saved, tmp_path):
    saved("new.txt", "Café")
    saved("old.txt", "Café".encode("cp1252"))
    assert "old.txt:1: this is not UTF-8 text. Name its encoding" in records_of(tmp_path)[1][0]
    assert records_of(tmp_path, encoding="cp1252") == ([("new", "Café"), ("old", "Café")], [])


def test_a_kept_field_that_no_document_has_is_named(saved):
    with pytest.warns(udgraph.UdgraphWarning, match="a value for 'autor'"):
        documents_of(saved("t.jsonl", '{"text": "Hi", "author": "Ann"}'), kept_fields=("autor",))


def test_a_limit_counts_the_unpacked_size(saved, monkeypatch):
    monkeypatch.setattr(html, "LARGEST_MARKUP", 10**6)
    with pytest.raises(udgraph.LimitError, match="1 MB, unpacked"):
        records_of(saved("t.html.gz", gzip.compress(b" " * (10**6 + 1))))


def test_a_missing_extra_is_named(saved, monkeypatch):
    monkeypatch.setattr("udgraph.errors.find_spec", lambda _: None)
    with pytest.raises(udgraph.UdgraphError, match=r"t.pdf: reading this needs .*\[documents\]"):
        records_of(saved("t.pdf", ""))


def test_the_public_functions(saved, tmp_path):
    page, table = saved("a.md", "# Hi\nAnn *sings*."), saved("b.csv", "text\nOne\nTwo")
    saved("c.rtf", "")
    assert udgraph.extract_text(page) == "Hi\n\nAnn sings."
    with pytest.warns(udgraph.UdgraphWarning, match=r"skipped .*c.rtf"):
        assert list(dict(udgraph.read_documents(tmp_path))) == ["a.md", "b-1", "b-2"]
    with pytest.raises(udgraph.InputError, match="several documents"):
        udgraph.extract_text(table)
    with pytest.raises(udgraph.InputError, match="no encoding 'hex'"):
        udgraph.extract_text(page, encoding="hex")
    with pytest.raises(udgraph.WrongTypeError):
        udgraph.read_documents(3)


def test_a_table_of_frames_is_no_document_of_its_folder(tmp_path):
    (tmp_path / "notes.csv").write_text("id,text\nn1,It rained.\n")
    frames = udgraph.iter_frames([tree(CONTROL)])
    write_frames(frames, check_output(tmp_path / "facts.csv", Format.CSV))
    with pytest.warns(udgraph.UdgraphWarning, match="facts.csv: this is left out"):
        assert records_of(tmp_path) == ([("n1", "It rained.")], [])
    assert records_of(tmp_path / "facts.csv")[0][0] == ("facts-1", "Ann")
